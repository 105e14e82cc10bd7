//! In a large world, off-screen NPCs switch schedule entries up to a minute late, so that no step gets them all. Their
//! protection changes on time.

use world_model::{EntityId, Time, World};

use super::{Brains, OpenBrain};
use crate::state::Wake;

/// NPCs that were created one after another lie together in memory, so this many switch together.
const TOGETHER: usize = 32;
/// The golden share of a minute, so that any number of them is spread evenly.
const STRIDE: i64 = 37_081;

fn lateness(world: &World, npc: EntityId) -> i64 {
    let is_late = world.is_large() && !world.is_embodied(npc);
    if is_late { (npc.index() / TOGETHER) as i64 * STRIDE % Time::MINUTE.millis() } else { 0 }
}

impl OpenBrain<'_> {
    /// `wake` is due when the NPC's entries next change.
    pub(super) fn put_off_switch(&mut self, world: &World, wake: &mut Wake) {
        let (edge, lateness) = (wake.due, lateness(world, self.npc));
        if lateness == 0 || edge == Time::NEVER || self.brain.layers.dormant.is_some() {
            return;
        }
        let mut reads = wake.reads.clone();
        let next = self.schedule_queries.counting(world, self.npc, edge, &mut reads);
        // Conditions that change with time alone cannot be told in advance.
        if reads.clock {
            return;
        }
        // The switch comes before the one after it.
        *wake = Wake { due: edge + Time::from_millis(lateness % (next.until - edge).millis()), reads };
        let protection = self.schedule_queries.protection(&next.entries);
        if protection != self.schedule_queries.protection(&self.brain.active) {
            self.set_next_protection(world, Some((edge, protection)));
        }
    }

    pub(super) fn set_next_protection(&mut self, world: &World, next: Option<(Time, i64)>) {
        let before = std::mem::replace(&mut self.brain.next_protection, next);
        let [from, to] = [before, next]
            .map(|next| next.map(|(time, _)| time).filter(|time| *time > world.now()).unwrap_or(Time::NEVER));
        if from != to {
            self.alarms.protections.shift(self.npc, from, to, world.now());
        }
    }
}

impl Brains {
    /// Protects those whose entries change now, though they switch later. No brain changes, which keeps it cheap.
    pub(super) fn change_protections(&mut self, world: &mut World) {
        for npc in self.alarms.protections.take_due(world.now()).into_iter().flatten() {
            self.brain(npc).into_iter().for_each(|brain| brain.protect(world, npc, &self.schedule_queries));
        }
    }
}
