//! Who waits for a seat at which object. It is an index of the waits in running trees.

use serde::{Deserialize, Serialize};
use world_model::base::SharedMap;
use world_model::{Aspect, EntityId, Name, OrdMap, Time};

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

/// A place in a queue: from the longest wait on, and in creation order among those who came at one instant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Waiter {
    pub since: Time,
    pub npc: EntityId,
    pub variant: Name,
    pub scene: Option<u64>,
}

impl Waiter {
    fn new(npc: EntityId, wait: &QueueEntry) -> Self {
        Self { since: wait.since, npc, variant: wait.variant.clone(), scene: wait.scene }
    }
}

/// By object, each waiter with how many of its nodes wait so.
#[derive(Clone, Default)]
pub(crate) struct Queues(SharedMap<EntityId, OrdMap<Waiter, usize>>);

impl Queues {
    /// Of an NPC: it has come to the head of a queue.
    pub const HEAD: Aspect = Aspect::named("queue", 0);

    pub fn length(&self, object: EntityId) -> usize {
        self.0.get(&object).map_or(0, OrdMap::len)
    }

    fn at(&self, object: EntityId) -> impl Iterator<Item = &Waiter> {
        self.0.get(&object).into_iter().flat_map(OrdMap::keys)
    }

    /// The part of a queue that goes before an NPC who has waited `since` then.
    pub fn ahead(&self, object: EntityId, npc: EntityId, since: Time) -> impl Iterator<Item = &Waiter> {
        self.at(object).take_while(move |other| (other.since, other.npc) < (since, npc))
    }

    /// Who has waited longest for one variant.
    pub fn head(&self, object: EntityId, variant: &Name) -> Option<&Waiter> {
        self.at(object).find(|waiter| waiter.variant == *variant)
    }

    /// How many waits there are in all.
    pub fn len(&self) -> usize {
        self.0.values().flat_map(OrdMap::values).sum()
    }

    pub fn join(&mut self, npc: EntityId, wait: &QueueEntry) {
        *self.0.or_default(wait.object).or_default(Waiter::new(npc, wait)) += 1;
    }

    pub fn leave(&mut self, npc: EntityId, wait: &QueueEntry) {
        let (queue, waiter) = (self.0.or_default(wait.object), Waiter::new(npc, wait));
        if let Some(nodes @ 2..) = queue.remove(&waiter) {
            queue.insert(waiter, nodes - 1);
        }
        if queue.is_empty() {
            self.0.remove(&wait.object);
        }
    }
}
