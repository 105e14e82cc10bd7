//! Fetching brains into the processor's cache ahead of their turns, which in a large world would otherwise spend most of
//! their time waiting for memory.

use world_model::base::prefetch;
use world_model::{EntityId, World};

use super::{Brains, Concern};

/// So many turns ahead a brain is fetched, and then what it points to.
const FAR: usize = 4;
const NEAR: usize = 2;

impl Brains {
    /// To be called before attending to `due[at]`.
    #[inline]
    pub(super) fn warm(&self, world: &World, concern: Concern, due: &[EntityId], at: usize) {
        let npc = |place: usize| match due.get(place) {
            Some(npc) => Some(*npc),
            None => self.alarms.timetables[concern as usize].upcoming(place - due.len()),
        };
        // The first few of those who are due together may not have been upcoming.
        for place in if at == 0 && due.len() > 1 { 1 } else { at + FAR }..at + FAR + 1 {
            npc(place).and_then(|npc| self.brain(npc)).into_iter().for_each(prefetch);
        }
        if let Some((npc, brain)) = npc(at + NEAR).and_then(|npc| Some((npc, self.brain(npc)?))) {
            world.prefetch_numbers(npc);
            brain.layers.parts.first().into_iter().for_each(prefetch);
            if let Some(work) = &brain.layers.work {
                let state = &work.run.state;
                prefetch(&state.frames[..state.frames.len().min(12)]);
                prefetch(&state.variables[..state.variables.len().min(8)]);
            }
        }
    }
}
