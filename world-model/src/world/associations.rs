//! What each NPC associates with what. An association is directed, grows with use, and fades.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::undo::Undo;
use super::{Aspect, World};
use crate::base::{EntityId, Time};

/// How many an NPC keeps that has no `memory`.
const USUAL_MEMORY: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Association {
    pub cue: EntityId,
    pub thing: EntityId,
    /// From 0 to 1, as it was at `since`.
    pub strength: f64,
    since: Time,
}

impl World {
    /// The share of the way to 1 by which perceiving two things together strengthens their association.
    pub const ASSOCIATION_STEP: f64 = 0.3;

    /// How many associations an NPC keeps, and how many rules it learns about.
    pub fn memory(&self, npc: EntityId) -> usize {
        Some(self.profile(npc).memory.unwrap_or(self.schema.settings.memory))
            .filter(|most| *most != usize::MAX)
            .unwrap_or(USUAL_MEMORY)
    }

    /// An NPC's associations as they are now, by cue and then by thing.
    pub fn associations(&self, npc: EntityId) -> impl Iterator<Item = Association> {
        let all = self.extras.associations.get(&npc).into_iter().flat_map(|all| all.iter());
        all.filter(|one| self.exists(one.cue) && self.exists(one.thing)).map(|one| {
            let left = (self.now - one.since).decay(self.schema.settings.association_half_life);
            Association { strength: one.strength * left, since: self.now, ..*one }
        })
    }

    /// Moves a strength that share of the way to 1, or with a negative share, to 0. Past its memory, the NPC drops its weakest.
    pub fn associate(&mut self, npc: EntityId, cue: EntityId, thing: EntityId, share: f64) {
        if cue == thing || !self.exists(npc) {
            return;
        }
        let mut all: Vec<_> = self.associations(npc).collect();
        let at = all.binary_search_by_key(&(cue, thing), |one| (one.cue, one.thing)).unwrap_or_else(|at| {
            all.insert(at, Association { cue, thing, strength: 0.0, since: self.now });
            at
        });
        let (share, strength) = (share.clamp(-1.0, 1.0), &mut all[at].strength);
        *strength += share * if share < 0.0 { *strength } else { 1.0 - *strength };
        all.retain(|one| one.strength > 0.0);
        while all.len() > self.memory(npc) {
            all.remove((0..all.len()).min_by(|a, b| all[*a].strength.total_cmp(&all[*b].strength)).unwrap_or(0));
        }
        self.set_associations(npc, (!all.is_empty()).then(|| Arc::new(all)));
    }

    pub(super) fn set_associations(&mut self, npc: EntityId, all: Option<Arc<Vec<Association>>>) {
        let before = self.extras.associations.get(&npc).cloned();
        if before != all {
            self.extras.associations.set(&npc, all);
            self.touch(npc, Aspect::ASSOCIATIONS);
            self.remember(|| Undo::Associations(npc, before));
        }
    }
}
