//! Fetching brains into the processor's cache ahead of their turns, which in a large world would otherwise spend most of
//! their time waiting for memory.

use world_model::base::prefetch;
use world_model::{EntityId, World};

use super::{Brains, WakeReason};

/// So many turns ahead a brain is fetched, and then what it points to.
const FAR: usize = 4;
const NEAR: usize = 2;

impl Brains {
    /// To be called before attending to `due[at]`.
    #[inline]
    pub(super) fn prefetch(&self, world: &World, wake_reason: WakeReason, due: &[EntityId], at: usize) {
        let npc = |place: usize| match due.get(place) {
            Some(npc) => Some(*npc),
            None => self.alarms.timetables[wake_reason as usize].upcoming(place - due.len()),
        };
        // The first few of those who are due together may not have been upcoming.
        if at == 0 {
            due.iter().take(FAR).skip(1).filter_map(|npc| self.brain(*npc)).for_each(prefetch);
        }
        if let Some(brain) = npc(at + FAR).and_then(|npc| self.brain(npc)) {
            prefetch(brain);
        }
        let Some((npc, brain)) = npc(at + NEAR).and_then(|npc| Some((npc, self.brain(npc)?))) else { return };
        world.prefetch_numbers(npc);
        if let Some(playing) = brain.layers.parts.first() {
            prefetch(playing);
        }
        if let Some(work) = &brain.layers.work {
            let state = &work.run.state;
            state.frames.iter().step_by(2).take(5).for_each(|frame| prefetch(&frame.node));
            state.variables.iter().take(1).for_each(prefetch);
        }
    }
}
