//! What one caller of `step` has been told, and what its next reply owes it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::{EntitySet, Time};

use crate::StepReply;

/// The last step, if it named its `seq`.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastStep {
    pub(crate) digest: u64,
    pub(crate) reply: StepReply,
}

/// Each step makes a new one, so there is no need to compare replies.
impl PartialEq for LastStep {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct KnownBodies {
    /// The NPCs that the client takes to be its own to play.
    pub(crate) all: EntitySet,
    /// Those among them that something else has moved since its last reply.
    pub(crate) moved: EntitySet,
}

impl KnownBodies {
    pub(crate) fn note_moved(&mut self, moved: &EntitySet) {
        self.moved = self.moved.union(&moved.intersection(&self.all));
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GameClient {
    pub(crate) seq: u64,
    /// The last event that a step's reply has covered.
    pub(crate) told: u64,
    pub(crate) last_step: Option<Arc<LastStep>>,
    /// NPCs whose assignments its next reply must give, if it plays them then.
    pub(crate) untold: EntitySet,
    pub(crate) bodies: KnownBodies,
    /// Whether it had an interest after its last step. This and `until` are kept only for a client with a name.
    pub(crate) had_interest: bool,
    /// When it is taken to have gone, unless it steps again.
    pub(crate) until: Time,
}
