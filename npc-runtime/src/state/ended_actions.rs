//! The actions that have ended, for clients that poll and were not looking while they ran.

use std::collections::VecDeque;
use std::sync::Arc;

use world_model::base::Items;
use world_model::{EntityId, EntitySet, Kind, Time, Value, World};

use super::{ActionDetails, Progress, RunningAction};
use crate::tree::ActionDef;

/// Only what a client is shown, since every action becomes one.
#[derive(Clone)]
pub struct EndedAction {
    pub npc: EntityId,
    pub(crate) time: Time,
    pub(crate) number: u64,
    pub(crate) def: Arc<ActionDef>,
    first_arg: Option<Value>,
    pub(crate) progress: Progress,
    pub(crate) started: Time,
    pub(crate) duration: Time,
    rest: Option<Box<EndedActionRest>>,
}

/// What few have: further arguments, and details.
#[derive(Clone)]
struct EndedActionRest {
    args: Items,
    details: Option<Box<ActionDetails>>,
}

impl EndedAction {
    #[inline]
    pub(crate) fn new(npc: EntityId, time: Time, action: RunningAction) -> Self {
        let RunningAction { number, def, mut args, progress, started, duration, details, .. } = action;
        let first_arg = (!args.is_empty()).then(|| args.remove(0));
        let rest = (!args.is_empty() || details.is_some()).then(|| Box::new(EndedActionRest { args, details }));
        Self { npc, time, number, def, first_arg, progress, started, duration, rest }
    }

    pub(crate) fn args(&self) -> impl Iterator<Item = &Value> {
        self.first_arg.iter().chain(self.rest.iter().flat_map(|rest| &rest.args))
    }

    pub(crate) fn details(&self) -> Option<&ActionDetails> {
        self.rest.as_ref()?.details.as_deref()
    }

    /// Adds the entities that its view shows.
    pub fn add_shown(&self, shown: &mut EntitySet) {
        shown.insert(self.npc);
        self.args().for_each(|value| value.add_entities(shown));
    }
}

/// Oldest first. It is not stored.
#[derive(Clone, Default)]
pub struct EndedActions {
    pub list: VecDeque<EndedAction>,
    /// Whether there were more than the world's `event_retention`, so that the oldest are missing.
    pub has_gap: bool,
    /// How many there were at the last `take`.
    expected: usize,
}

impl EndedActions {
    #[inline]
    pub(crate) fn add(&mut self, world: &World, npc: EntityId, action: RunningAction) {
        if world.kind(npc) != Kind::Npc {
            return;
        }
        if self.list.is_empty() {
            self.list.reserve_exact(self.expected + self.expected / 4);
        } else if self.list.len() >= world.schema().settings.event_retention {
            self.list.pop_front();
            self.has_gap = true;
        }
        self.list.push_back(EndedAction::new(npc, world.now(), action));
    }

    pub(crate) fn take(&mut self) -> Self {
        let mut taken = std::mem::replace(self, Self { expected: self.list.len(), ..Self::default() });
        taken.list.shrink_to_fit();
        taken
    }
}
