//! Stopping a branch: cancel its actions, wait for the game's word, and run its cleanups from the innermost out.
//!
//! All of it can be asked for again at any point, so a branch that is being stopped needs no state of its own.

use super::{Status, Tick};
use crate::state::{Frame, Outcome, Phase};
use crate::tree::{NodeId, Op, Tree};

pub(super) const WHOLE: &[NodeId] = &[Tree::ROOT];

impl Tick<'_, '_> {
    /// Goes on stopping those of these nodes that are active. Returns whether they are all gone.
    pub(super) fn stop(&mut self, nodes: &[NodeId]) -> bool {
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
    pub(super) fn quiet(&mut self, nodes: &[NodeId]) -> bool {
        self.all_active(nodes, |tick, id, frame| match &tick.tree.node(id).op {
            _ if frame.phase == Phase::Done => true,
            op @ (Op::Do(_) | Op::Go(_)) if frame.phase == Phase::Running => {
                let Some(outcome) = tick.turn.cancel(frame.mark) else { return false };
                // A plain action that succeeded all the same is a finished step, should its task resume.
                let finished = outcome == Outcome::Succeeded && matches!(op, Op::Do(deed) if deed.into.is_none());
                *tick.frame(id) = if finished { Frame::done(id, true) } else { Frame::VACANT };
                true
            }
            Op::Use(_) | Op::Go(_) if tick.waits_since(id).is_some() => {
                tick.end_call(id);
                true
            }
            Op::WithCleanup if frame.phase != Phase::Running => tick.clean_up(id),
            Op::Uninterruptible(_) if frame.phase == Phase::Running => match tick.tick_child(id) {
                Status::Running if tick.turn.waits_for(frame.until) => false,
                Status::Running => {
                    tick.frame(id).phase = Phase::Stopping;
                    tick.quiet(tick.children(id))
                }
                status => {
                    *tick.frame(id) = Frame::done(id, status == Status::Success);
                    true
                }
            },
            _ => tick.quiet(tick.children(id)) & tick.in_call(id, |inner| inner.quiet(WHOLE)).unwrap_or(true),
        })
    }

    /// Clears quiet nodes from the leaves up, as far as the first cleanups, which it begins. Returns whether it met none.
    fn unwind(&mut self, nodes: &[NodeId]) -> bool {
        self.all_active(nodes, |tick, id, frame| {
            if !(tick.unwind(tick.children(id)) & tick.in_call(id, |inner| inner.unwind(WHOLE)).unwrap_or(true)) {
                return false;
            }
            if matches!(tick.tree.node(id).op, Op::WithCleanup) && frame.phase == Phase::Running {
                tick.begin_cleanup(id, false);
                return false;
            }
            tick.vacate(id, frame);
            true
        })
    }

    /// Drops these nodes at once, with no cleanup. Their actions are cancelled, and left to wait for the game's word.
    pub(super) fn discard(&mut self, nodes: &[NodeId]) {
        self.all_active(nodes, |tick, id, frame| {
            tick.discard(tick.children(id));
            tick.in_call(id, |inner| inner.discard(WHOLE));
            if matches!(tick.tree.node(id).op, Op::Do(_) | Op::Go(_)) && frame.phase == Phase::Running {
                tick.turn.disown(frame.mark);
            }
            tick.vacate(id, frame);
            true
        });
    }

    /// Gives up what a node holds.
    fn vacate(&mut self, id: NodeId, frame: Frame) {
        if matches!(self.tree.node(id).op, Op::Cue(..)) && matches!(frame.phase, Phase::Waiting | Phase::Running) {
            self.drop_cue();
        }
        self.end_call(id);
        *self.frame(id) = Frame::VACANT;
    }
}
