//! Nodes that change how their one child runs or ends.

use world_model::{Formula, Name, Time};

use super::{Status, Tick};
use crate::state::Phase;
use crate::tree::NodeId;

impl Tick<'_, '_> {
    pub(super) fn recast(&mut self, id: NodeId, success: bool, failure: bool) -> Status {
        match self.tick_child(id) {
            Status::Running => Status::Running,
            Status::Success if !success => self.fail(id, "turned a success into a failure"),
            Status::Success => Status::Success,
            Status::Failure => Status::of(failure),
        }
    }

    /// Stops its child and fails when the time is up. A child that ends at that very instant is in time.
    pub(super) fn timeout(&mut self, id: NodeId, span: &Formula) -> Status {
        if self.frame(id).phase != Phase::Stopping {
            let has_time = self.has_time(id, |tick| tick.span(span));
            match self.tick_child(id) {
                Status::Running if has_time => return self.until_deadline(id),
                Status::Running => self.frame(id).phase = Phase::Stopping,
                status => return status,
            }
        }
        if self.stop(self.children(id)) { self.fail(id, "ran out of time") } else { Status::Running }
    }

    /// Fails without running its child for a while after that has succeeded.
    pub(super) fn cooldown(&mut self, id: NodeId, span: &Formula, name: &Name) -> Status {
        if self.begins(id) && self.cooling(name).is_some() {
            return self.fail(id, "is cooling down");
        }
        let status = self.tick_child(id);
        if status == Status::Success {
            let (now, span) = (self.turn.now, self.span(span));
            self.turn.body.cooldowns.retain(|(other, until)| *until > now && other != name);
            self.turn.body.cooldowns.push((name.clone(), now + span));
        }
        status
    }

    pub(super) fn cooling(&self, name: &Name) -> Option<Time> {
        let cooldowns = self.turn.body.cooldowns.iter();
        cooldowns.filter(|(other, _)| other == name).map(|(_, until)| *until).find(|until| *until > self.turn.now)
    }

    /// Simply runs its child. `stop` is what treats it differently, until its deadline.
    pub(super) fn uninterruptible(&mut self, id: NodeId, span: Option<&Formula>) -> Status {
        self.has_time(id, |tick| {
            let usual = || tick.turn.world.schema().settings.cleanup_timeout + tick.tree.literal_waits_under(id);
            span.map_or_else(usual, |span| tick.span(span))
        });
        self.tick_child(id)
    }

    /// The result is that of `run`, once `cleanup` is over too.
    pub(super) fn with_cleanup(&mut self, id: NodeId) -> Status {
        self.begins(id);
        if self.frame(id).phase == Phase::Running {
            match self.tick_child(id) {
                Status::Running => return Status::Running,
                status => self.begin_cleanup(id, status == Status::Success),
            }
        }
        if self.clean_up(id) { Status::of(self.frame(id).succeeded) } else { Status::Running }
    }

    pub(super) fn begin_cleanup(&mut self, id: NodeId, succeeded: bool) {
        let until = self.turn.now + self.turn.world.schema().settings.cleanup_timeout;
        let frame = self.frame(id);
        (frame.phase, frame.succeeded, frame.until) = (Phase::Cleaning, succeeded, until);
    }

    /// Goes on with a cleanup that has begun. Returns whether it is over.
    pub(super) fn clean_up(&mut self, id: NodeId) -> bool {
        let (cleanup, frame) = (&self.children(id)[1..], *self.frame(id));
        // If `run` failed, that stays the reason.
        let failed = self.state.failed.take();
        let mut over = frame.phase == Phase::Cleaning && self.tick(cleanup[0]) != Status::Running;
        if !over && (frame.phase != Phase::Cleaning || !self.turn.waits_for(frame.until)) {
            self.frame(id).phase = Phase::Stopping;
            over = self.stop(cleanup);
        }
        self.state.failed = failed;
        if over {
            self.frame(id).phase = Phase::Done;
        }
        over
    }
}
