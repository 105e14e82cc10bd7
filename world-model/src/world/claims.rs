//! Who may be taken: one table of claims for scenes and seats, and the protection that schedules give.

use serde::{Deserialize, Serialize};

use super::store::Part;
use super::{Aspect, World};
use crate::base::{Column, EntityId, EntitySet};

/// Who has claimed an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    /// A scene, by its number.
    Scene(u64),
    /// An NPC that uses it as a seat or for a behaviour that it offers, or a sub-brain of the NPC itself.
    User(EntityId),
}

/// A reservation. Only a scene of higher `priority` may take the entity from its holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub holder: Holder,
    pub priority: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Standing {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) claim: Option<Claim>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) protection: Option<i64>,
}

#[derive(Clone, Default)]
pub(super) struct Claims {
    pub(super) standings: Column<Standing>,
    claimed: EntitySet,
    /// Those who may be taken at all, by the lowest priority that may take them.
    tiers: imbl::OrdMap<i64, EntitySet>,
    thresholds: Column<Option<i64>>,
}

impl World {
    #[inline]
    pub fn claim_on(&self, entity: EntityId) -> Option<Claim> {
        self.claims.standings.get(entity).claim
    }

    /// Every entity with a claim on it.
    pub fn claimed(&self) -> &EntitySet {
        &self.claims.claimed
    }

    /// Claims an entity, and returns the claim that this one displaces: the caller has checked that it may.
    pub fn claim(&mut self, entity: EntityId, claim: Claim) -> Option<Claim> {
        let before = *self.claims.standings.get(entity);
        self.set_standing(entity, Standing { claim: Some(claim), ..before });
        before.claim
    }

    /// Drops the claim if it is still this holder's.
    pub fn release(&mut self, entity: EntityId, holder: Holder) {
        let before = *self.claims.standings.get(entity);
        if before.claim.is_some_and(|claim| claim.holder == holder) {
            self.set_standing(entity, Standing { claim: None, ..before });
        }
    }

    /// The lowest scene priority that an NPC's own life lets take it: `i64::MIN` for any, `i64::MAX` for none.
    #[inline]
    pub fn protection(&self, npc: EntityId) -> i64 {
        self.claims.standings.get(npc).protection.unwrap_or(i64::MIN)
    }

    pub fn protect(&mut self, npc: EntityId, lowest_priority: i64) {
        let protection = Some(lowest_priority).filter(|lowest| *lowest != i64::MIN);
        self.set_standing(npc, Standing { protection, ..*self.claims.standings.get(npc) });
    }

    /// Whether a scene of this priority may reserve the entity, given holds, claims and protection.
    #[inline]
    pub fn is_available(&self, entity: EntityId, priority: i64) -> bool {
        self.claims.thresholds.get(entity).is_some_and(|threshold| threshold <= priority)
    }

    /// All for whom `is_available` holds, of every kind. Those among them who are `claimed` would be taken from someone.
    pub fn available(&self, priority: i64) -> EntitySet {
        let mut tiers = self.claims.tiers.range(..=priority).map(|(_, tier)| tier);
        let first = tiers.next().cloned().unwrap_or_default();
        tiers.fold(first, |all, tier| all.union(tier))
    }

    pub(super) fn set_standing(&mut self, entity: EntityId, standing: Standing) {
        if *self.claims.standings.get(entity) != standing && entity.index() < self.numbered() {
            self.claims.standings.set(entity, standing);
            self.claims.claimed.set(entity, standing.claim.is_some());
            self.index_availability(entity);
            self.dirty.mark(entity, Part::Standing);
            self.touch(entity, Aspect::AVAILABILITY);
        }
    }

    pub(super) fn index_availability(&mut self, entity: EntityId) {
        let above_claim = self.claim_on(entity).map_or(i64::MIN, |claim| claim.priority.saturating_add(1));
        let threshold = Some(above_claim.max(self.protection(entity)))
            .filter(|threshold| *threshold != i64::MAX && self.exists(entity) && !self.is_held(entity));
        if *self.claims.thresholds.get(entity) == threshold {
            return;
        }
        if let Some(before) = self.claims.thresholds.set(entity, threshold)
            && self.claims.tiers.get_mut(&before).is_some_and(|tier| tier.remove(entity) && tier.is_empty())
        {
            self.claims.tiers.remove(&before);
        }
        if let Some(threshold) = threshold {
            self.claims.tiers.entry(threshold).or_default().insert(entity);
        }
        self.revise(Aspect::AVAILABILITY);
    }
}
