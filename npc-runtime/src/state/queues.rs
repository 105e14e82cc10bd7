//! Who waits for a seat at which object. It is an index of the waits in running trees.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::SharedMap;
use world_model::{EntityId, Name, Time};

/// One NPC's wait for one offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct QueueEntry {
    pub object: EntityId,
    /// As a `Seat`'s.
    pub variant: Name,
    pub since: Time,
    /// The scene whose tree waits.
    pub scene: Option<u64>,
}

/// An NPC that was turned away and did not wait, or that has just had its turn among such NPCs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ReturningAsker {
    pub object: EntityId,
    pub since: Time,
    /// It has lost its place if it has not asked again by then.
    pub until: Time,
}

#[derive(Clone, Default)]
pub(crate) struct Queues(SharedMap<EntityId, Arc<Vec<(EntityId, QueueEntry)>>>);

impl Queues {
    /// From the longest wait on. Those who came at one instant are in creation order.
    pub fn at(&self, object: EntityId) -> &[(EntityId, QueueEntry)] {
        self.0.get(&object).map_or(&[], |queue| queue)
    }

    /// The part of a queue that goes before an NPC who has waited `since` then.
    pub fn ahead(&self, object: EntityId, npc: EntityId, since: Time) -> &[(EntityId, QueueEntry)] {
        let queue = self.at(object);
        &queue[..queue.partition_point(|(other, wait)| (wait.since, *other) < (since, npc))]
    }

    /// How many waits there are in all.
    pub fn len(&self) -> usize {
        self.0.values().map(|queue| queue.len()).sum()
    }

    pub fn join(&mut self, npc: EntityId, wait: &QueueEntry) {
        let queue = Arc::make_mut(self.0.or_default(wait.object));
        let at =
            queue.partition_point(|(other, its)| (its.since, *other, &its.variant) < (wait.since, npc, &wait.variant));
        queue.insert(at, (npc, wait.clone()));
    }

    pub fn leave(&mut self, npc: EntityId, wait: &QueueEntry) {
        let queue = Arc::make_mut(self.0.or_default(wait.object));
        queue.iter().position(|(other, its)| *other == npc && its == wait).map(|at| queue.remove(at));
        if queue.is_empty() {
            self.0.remove(&wait.object);
        }
    }
}
