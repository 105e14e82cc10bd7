//! What a family of nodes must say about how its nodes run, and the calls that ask it.

use super::{NodeStatus, Tick};
use crate::state::{Frame, NodeStage};
use crate::tree::{Composite, Instant, NodeId, NodeOp, on_family};

pub(crate) trait Behaviour {
    /// Starts the node, or goes on with it.
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus;

    /// What it would do if it began now, where `Running` means that it would take time. Nothing changes but the variables
    /// that it binds for itself, and a `set` is taken to apply.
    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus;

    /// For a finished step of a reactive sequence: `Running` if it must be done again.
    fn still_holds(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        tick.foresee(id, Lookahead::Done)
    }

    /// The first stage of stopping: cancels its actions. Returns whether nothing is left running.
    fn quiet(&self, tick: &mut Tick, id: NodeId, _: Frame) -> bool {
        tick.quiet_within(id)
    }

    /// The second stage, once all under it has gone. Returns whether it has begun a cleanup, which must end first.
    fn begins_cleanup(&self, _: &mut Tick, _: NodeId, _: Frame) -> bool {
        false
    }

    /// The last stage: gives up whatever it holds besides a call and a seat.
    fn release(&self, _: &mut Tick, _: Frame) {}
}

/// How far to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookahead {
    /// Up to the first thing that takes time.
    Start,
    /// To the end, taking everything that takes time to succeed: whether it is possible.
    Whole,
    /// As `Start`, for a step that has succeeded: only its conditions count, since it no longer needs a seat or a message.
    Done,
}

impl Tick<'_, '_> {
    /// Starts a node, or goes on with it. One that is over leaves no state behind.
    pub fn tick(&mut self, id: NodeId) -> NodeStatus {
        self.tick_inline(id)
    }

    /// For `in_order`, through which most nodes are reached.
    #[inline(always)]
    pub fn tick_inline(&mut self, id: NodeId) -> NodeStatus {
        let node = self.tree.node(id);
        self.turn.spend(1);
        if self.state.frames[node.frame].node != id {
            if self.turn.is_exhausted() {
                return NodeStatus::Running;
            }
            let mut frame = Frame::new(id);
            if let Some((first, condition)) = self.tree.guard(node) {
                self.turn.spend(1);
                if self.check(first, condition) == NodeStatus::Failure {
                    return NodeStatus::Failure;
                }
                frame.step = 1;
            }
            self.state.frames[node.frame] = frame;
        }
        let frame = &self.state.frames[node.frame];
        let status = match &node.op {
            _ if frame.phase == NodeStage::Done => NodeStatus::of(frame.succeeded),
            NodeOp::Composite(Composite::InOrder(order)) => self.in_order(id, *order),
            NodeOp::Instant(Instant::Check(condition)) => self.check(id, condition),
            NodeOp::ActionCall(call) => call.tick(self, id),
            op => self.tick_any(id, op),
        };
        if status != NodeStatus::Running {
            self.state.frames[node.frame].node = Frame::VACANT.node;
        }
        status
    }

    /// Apart from `tick`, so that the commonest nodes do not pay for the room that others need on the stack.
    #[inline(never)]
    fn tick_any(&mut self, id: NodeId, op: &NodeOp) -> NodeStatus {
        on_family!(op, node => node.tick(self, id))
    }

    pub fn foresee(&mut self, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        self.turn.spend(1);
        if self.turn.is_exhausted() || self.is_too_deep() {
            return NodeStatus::Running;
        }
        on_family!(&self.tree.node(id).op, node => node.foresee(self, id, lookahead))
    }
}
