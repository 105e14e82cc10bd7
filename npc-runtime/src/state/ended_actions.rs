//! The actions that have ended, for clients that poll and were not looking while they ran.

use std::collections::VecDeque;

use world_model::{EntityId, EntitySet, Kind, Time, World};

use super::RunningAction;

#[derive(Clone)]
pub struct EndedAction {
    pub npc: EntityId,
    pub(crate) time: Time,
    pub(crate) action: RunningAction,
}

impl EndedAction {
    /// Adds the entities that its view shows.
    pub fn add_shown(&self, shown: &mut EntitySet) {
        shown.insert(self.npc);
        self.action.args.iter().for_each(|value| value.add_entities(shown));
    }
}

/// Oldest first. It is not stored.
#[derive(Clone, Default)]
pub struct EndedActions {
    pub list: VecDeque<EndedAction>,
    /// Whether there were more than the world's `event_retention`, so that the oldest are missing.
    pub has_gap: bool,
}

impl EndedActions {
    #[inline]
    pub(crate) fn add(&mut self, world: &World, npc: EntityId, action: RunningAction) {
        if world.kind(npc) != Kind::Npc {
            return;
        }
        if self.list.len() >= world.schema().settings.event_retention {
            self.list.pop_front();
            self.has_gap = true;
        }
        self.list.push_back(EndedAction { npc, time: world.now(), action });
    }
}
