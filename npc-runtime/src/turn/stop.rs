//! Stopping a branch: cancel its actions, wait for the game's word, and run its cleanups from the innermost out.
//!
//! All of it can be asked for again at any point, so a branch that is being stopped needs no state of its own.

use super::{Behaviour, Tick};
use crate::state::{ActionResult, Frame, NodeStage};
use crate::tree::{EndsWhen, NodeId, Tree, on_family};

pub(crate) const WHOLE: &[NodeId] = &[Tree::ROOT];

impl Tick<'_, '_> {
    /// Goes on stopping those of these nodes that are active. Returns whether they are all gone.
    pub fn stop(&mut self, nodes: &[NodeId]) -> bool {
        while self.quiet(nodes) {
            if self.unwind(nodes) {
                return true;
            }
        }
        false
    }

    /// Asks `ask` of each active node, without stopping early, and returns whether all said yes.
    fn all_active(&mut self, nodes: &[NodeId], ask: impl Fn(&mut Self, NodeId, Frame) -> bool) -> bool {
        let mut all = true;
        for &id in nodes {
            if let Some(frame) = self.state.frame(self.tree, id).copied() {
                all &= ask(self, id, frame);
            }
        }
        all
    }

    /// Cancels the actions under these nodes, and goes on with what may not be cut short: cleanups that have begun,
    /// and uninterruptible stretches. Returns whether nothing is left running.
    pub fn quiet(&mut self, nodes: &[NodeId]) -> bool {
        self.all_active(nodes, |tick, id, frame| {
            frame.phase == NodeStage::Done || on_family!(&tick.tree.node(id).op, node => node.quiet(tick, id, frame))
        })
    }

    /// As `quiet`, for a node's children and the tree that it runs.
    pub fn quiet_within(&mut self, id: NodeId) -> bool {
        self.quiet(self.children(id)) & self.in_call(id, |inner| inner.quiet(WHOLE)).unwrap_or(true)
    }

    /// As `quiet`, for a node that may have an action. With `keeps_success`, one that succeeds all the same counts as done.
    pub fn quiet_action(&mut self, id: NodeId, frame: Frame, keeps_success: bool) -> bool {
        if frame.phase != NodeStage::Running {
            return self.quiet_within(id);
        }
        let Some(outcome) = self.turn.cancel(frame.mark) else { return false };
        *self.frame(id) =
            if keeps_success && outcome == ActionResult::Succeeded { Frame::done(id, true) } else { Frame::VACANT };
        true
    }

    /// Clears quiet nodes from the leaves up, as far as the first cleanups, which it begins. Returns whether it met none.
    fn unwind(&mut self, nodes: &[NodeId]) -> bool {
        self.all_active(nodes, |tick, id, frame| {
            if !(tick.unwind(tick.children(id)) & tick.in_call(id, |inner| inner.unwind(WHOLE)).unwrap_or(true)) {
                return false;
            }
            if on_family!(&tick.tree.node(id).op, node => node.begins_cleanup(tick, id, frame)) {
                return false;
            }
            tick.vacate(id, frame);
            true
        })
    }

    /// Drops these nodes at once, with no cleanup. Their actions are cancelled, and left to wait for the game's word.
    pub fn discard(&mut self, nodes: &[NodeId]) {
        self.all_active(nodes, |tick, id, frame| {
            tick.discard(tick.children(id));
            tick.in_call(id, |inner| inner.discard(WHOLE));
            if tick.tree.traits(id).ends == EndsWhen::WithAction && frame.phase == NodeStage::Running {
                tick.turn.disown(frame.mark);
            }
            tick.vacate(id, frame);
            true
        });
    }

    /// Gives up what a node holds.
    fn vacate(&mut self, id: NodeId, frame: Frame) {
        on_family!(&self.tree.node(id).op, node => node.release(self, frame));
        self.end_call(id);
        *self.frame(id) = Frame::VACANT;
    }
}
