//! Sequences and fallbacks that keep testing the children before the running one.
//!
//! A test has no effects, so the running branch is stopped, cleanups included, before another one starts.

use world_model::Node;

use crate::state::NodeStage;
use crate::tree::{
    ChildWaits, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Order, Reactive, Syntax, Traits, TreeForm, on_family,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

/// A reactive node keeps one bit for each child.
const MOST_CHILDREN: usize = 64;
/// In place of the child to go back to: the sequence has failed.
const GIVE_UP: u32 = u32::MAX;

impl Syntax for Reactive {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<TreeForm>(
            "reactive_sequence",
            "A sequence that keeps testing the children before the running one.",
            |reader, node, draft| read(reader, node, draft, Order::Sequence),
        ),
        NodeKind::new::<TreeForm>(
            "reactive_fallback",
            "A fallback that keeps testing the children before the running one.",
            |reader, node, draft| read(reader, node, draft, Order::Fallback),
        ),
    ];

    fn traits(&self, children: ChildWaits) -> Traits {
        Traits { watches: true, ..Traits::with_children(children.sum) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft, order: Order) -> Option<NodeOp> {
    if node.items().len() > MOST_CHILDREN {
        let message = format!("a reactive node has at most {MOST_CHILDREN} children");
        reader.diags.error(node, "too_large", message).hint("put some of them in a node of their own");
        return None;
    }
    reader.children(node, order, draft, NodeOp::Reactive(Reactive(order)))
}

impl Behaviour for Reactive {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        tick.reactive(id, self.0)
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        tick.foresee_in_order(tick.children(id), self.0, lookahead)
    }
}

impl Tick<'_, '_> {
    fn reactive(&mut self, id: NodeId, order: Order) -> NodeStatus {
        let children = self.children(id);
        loop {
            let frame = *self.frame(id);
            if frame.phase == NodeStage::Stopping {
                if !self.stop(children) {
                    return NodeStatus::Running;
                }
                if frame.count == GIVE_UP {
                    return NodeStatus::Failure;
                }
                let frame = self.frame(id);
                (frame.phase, frame.step) = (NodeStage::Running, frame.count);
            }
            let tested = self.frame(id).step;
            if let Some(target) = self.retest(id, order, 0..tested, false) {
                self.go_back(id, target);
                continue;
            }
            let status = self.in_order(id, order);
            let step = self.frame(id).step;
            if status != NodeStatus::Running {
                return status;
            }
            // The children just passed must be watched from now on.
            match self.retest(id, order, tested..step, true) {
                Some(target) => self.go_back(id, target),
                None => return NodeStatus::Running,
            }
        }
    }

    fn go_back(&mut self, id: NodeId, target: u32) {
        let frame = self.frame(id);
        (frame.phase, frame.count) = (NodeStage::Stopping, target);
    }

    /// The first of these children that calls for a change, if any does.
    ///
    /// A child that would run again, as it already would when it was passed, has nothing new to say. Otherwise a
    /// finished step would be redone, and a failed one tried again, at every recheck.
    #[inline(always)]
    fn retest(&mut self, id: NodeId, order: Order, passed: std::ops::Range<u32>, just_passed: bool) -> Option<u32> {
        for index in passed {
            let &child = self.children(id).get(index as usize)?;
            if !self.tree.node(child).tests {
                continue;
            }
            let verdict = self.test(child, order);
            if self.turn.is_exhausted() {
                break;
            }
            if order == Order::Sequence && verdict == NodeStatus::Failure {
                return Some(GIVE_UP);
            }
            let (bit, calls) = (1 << index, verdict != order.onward());
            let marks = &mut self.frame(id).mark;
            let called_before = std::mem::replace(marks, if calls { *marks | bit } else { *marks & !bit }) & bit != 0;
            let worth_retrying = order == Order::Fallback && self.turn.nudged;
            if calls && !just_passed && (!called_before || worth_retrying) {
                self.turn.nudged = false;
                return Some(index);
            }
        }
        None
    }

    fn test(&mut self, child: NodeId, order: Order) -> NodeStatus {
        match order {
            Order::Fallback if let Some((first, condition)) = self.tree.guard(self.tree.node(child)) => {
                self.turn.spend(2);
                if self.watch().holds(condition) {
                    self.foresee_in_order(&self.children(child)[1..], Order::Sequence, Lookahead::Start)
                } else {
                    self.fail(first, "does not hold")
                }
            }
            Order::Fallback => self.foresee(child, Lookahead::Start),
            Order::Sequence => on_family!(&self.tree.node(child).op, node => node.still_holds(self, child)),
        }
    }
}
