//! Barriers and turns: nodes that wait for their scene to release them.

use world_model::Name;

use super::{Status, Tick};
use crate::state::{Cue, Phase};
use crate::tree::{CueKind, NodeId};

impl Tick<'_, '_> {
    /// A barrier succeeds once it is released. A turn then runs its child, and is over with it.
    pub(super) fn cue(&mut self, id: NodeId, kind: CueKind, name: &Name) -> Status {
        // A part has one cue at a time, so one in another branch waits for it.
        if self.frame(id).phase == Phase::Start && self.turn.cue.is_none() {
            (self.turn.cue, self.turn.cue_moved) = (Some(Cue { kind, name: name.clone(), released: false }), true);
            self.frame(id).phase = Phase::Waiting;
        }
        if self.frame(id).phase == Phase::Waiting && self.turn.cue.as_ref().is_some_and(|cue| cue.released) {
            self.frame(id).phase = Phase::Running;
        }
        if self.frame(id).phase != Phase::Running {
            return Status::Running;
        }
        let status = self.children(id).first().map_or(Status::Success, |child| self.tick(*child));
        if status != Status::Running {
            self.drop_cue();
        }
        status
    }

    pub(super) fn drop_cue(&mut self) {
        if self.turn.cue.take().is_some() {
            self.turn.cue_moved = true;
            self.turn.again();
        }
    }
}
