//! Nodes that go through their children, run them together, or pick one.

use smallvec::SmallVec;
use world_model::Formula;

use super::foresee::Sight;
use super::{Status, Tick};
use crate::state::{Frame, Phase};
use crate::tree::{NodeId, Order};
use crate::utility::{self, Appeal};

impl Order {
    /// The result of a child that leads to the next one. It is also the node's, after the last.
    pub(super) fn onward(self) -> Status {
        Status::of(self == Self::Sequence)
    }
}

impl Tick<'_, '_> {
    /// Resumes at the running child.
    #[inline(never)]
    pub(super) fn in_order(&mut self, id: NodeId, order: Order) -> Status {
        let (children, mut step) = (self.children(id), self.frame(id).step);
        while let Some(child) = children.get(step as usize) {
            let status = self.tick_inline(*child);
            if status != order.onward() {
                self.frame(id).step = step;
                return status;
            }
            step += 1;
        }
        order.onward()
    }

    /// Once enough children have succeeded or failed, it stops the rest.
    pub(super) fn parallel(&mut self, id: NodeId, mut successes: usize, mut failures: usize) -> Status {
        let children = self.children(id);
        if self.frame(id).phase != Phase::Stopping {
            for &child in children {
                if successes == 0 || failures == 0 {
                    break;
                }
                let status = self.tick(child);
                if status != Status::Running {
                    *self.frame(child) = Frame::done(child, status == Status::Success);
                    *(if status == Status::Success { &mut successes } else { &mut failures }) -= 1;
                }
            }
            if successes > 0 && failures > 0 {
                return Status::Running;
            }
            let frame = self.frame(id);
            (frame.phase, frame.succeeded) = (Phase::Stopping, successes == 0);
        }
        if self.stop(children) { Status::of(self.frame(id).succeeded) } else { Status::Running }
    }

    /// A sequence that starts only if all its steps are possible.
    pub(super) fn do_all(&mut self, id: NodeId) -> Status {
        if self.begins(id) && !self.is_possible(id) {
            let reason = self.failure().reason;
            return self.fail(id, format!("is not possible: {reason}"));
        }
        self.in_order(id, Order::Sequence)
    }

    /// The first child that is possible. If that one fails halfway, no other is tried.
    pub(super) fn do_any(&mut self, id: NodeId) -> Status {
        self.one_of(id, |tick| tick.children(id).iter().position(|child| tick.is_possible(*child)))
            .unwrap_or_else(|| self.fail(id, "has no step that is possible"))
    }

    fn is_possible(&mut self, id: NodeId) -> bool {
        self.unwatched(|tick| tick.foresee(id, Sight::Whole)) != Status::Failure
    }

    /// With no `else`, a condition that does not hold is a success.
    pub(super) fn branch(&mut self, id: NodeId, condition: &Formula) -> Status {
        self.one_of(id, |tick| Some(usize::from(!tick.eval().holds(condition)))).unwrap_or(Status::Success)
    }

    pub(super) fn choose(&mut self, id: NodeId, appeals: &[Appeal], cutoff: f64) -> Status {
        let pick = |tick: &mut Self| {
            let scores: SmallVec<[_; 8]> = appeals.iter().map(|appeal| appeal.score(&mut tick.eval())).collect();
            utility::pick(&scores, cutoff, || tick.turn.rng())
        };
        self.one_of(id, pick).unwrap_or_else(|| self.fail(id, "has nothing to choose"))
    }

    /// Runs the child that `pick` gave at the start, if it gave one.
    fn one_of(&mut self, id: NodeId, pick: impl FnOnce(&mut Self) -> Option<usize>) -> Option<Status> {
        if self.begins(id) {
            self.frame(id).step = pick(self)? as u32;
        }
        let child = *self.children(id).get(self.frame(id).step as usize)?;
        Some(self.tick(child))
    }
}
