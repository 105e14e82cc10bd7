//! What in an NPC's own life keeps scenes from taking it.

use world_model::{EntityId, Name, Reads, Time, World};

use super::Brains;

/// The reason for `World::protection`.
#[derive(Clone, Debug, PartialEq)]
pub enum ProtectionReason {
    LowDetail,
    /// One that is above scenes.
    SubBrain(Name),
    /// That of the strictest entry which counts, and when the entry ends.
    Schedule(Name, Time),
}

impl Brains {
    pub fn protector(&self, world: &World, npc: EntityId) -> Option<ProtectionReason> {
        let brain = self.brain(npc)?;
        if brain.layers.dormant.is_some() {
            return Some(ProtectionReason::LowDetail);
        }
        if let Some(waiting_sub_brain) =
            brain.layers.waiting_sub_brain.as_ref().filter(|waiting_sub_brain| waiting_sub_brain.above_scenes)
        {
            return Some(ProtectionReason::SubBrain(waiting_sub_brain.name.clone()));
        }
        // Its `active` entries may be up to a minute behind.
        let present = self.schedule_queries.counting(world, npc, world.now(), &mut Reads::default()).entries;
        let is_behind = brain.next_protection.is_some_and(|(from, _)| from <= world.now());
        let entries =
            if is_behind { &present } else { &brain.active }.iter().map(|active| self.schedule_queries.entry(*active));
        let (schedule, entry) = entries.max_by_key(|(_, entry)| entry.protection)?;
        let end = entry.window.next_edge(world.now()).min(self.schedule_queries.on_until(schedule, npc));
        (entry.protection != i64::MIN).then(|| ProtectionReason::Schedule(schedule.name.clone(), end))
    }
}
