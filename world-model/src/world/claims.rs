//! Who may be taken: one table of claims for scenes and seats, and the protection that schedules give.

use serde::{Deserialize, Serialize};

use super::dirty::RecordPart;
use super::{Aspect, World};
use crate::base::{Column, EntityId, EntitySet, NarrowColumn, Shared};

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
pub(super) struct ClaimState {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) claim: Option<Claim>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) protection: Option<i64>,
}

#[derive(Clone, Default)]
pub(super) struct Claims {
    pub(super) states: NarrowColumn<ClaimState>,
    claimed: EntitySet,
    /// For those who may be taken at all: the lowest priority that may take them, and whether they are claimed.
    thresholds: Column<Option<(i64, bool)>>,
    /// One for each threshold in use, from the lowest up.
    tiers: Shared<Vec<Tier>>,
    nobody: Tier,
}

#[derive(Clone, Default)]
struct Tier {
    threshold: i64,
    /// How many have this very threshold.
    own: usize,
    /// Those who have it or a lower one, and how many of them are claimed.
    available: EntitySet,
    claimed: usize,
}

impl Claims {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.states.forget(departed, known);
        self.thresholds.forget(departed, known);
    }

    #[inline]
    fn tier(&self, priority: i64) -> &Tier {
        self.tiers[..self.tiers.partition_point(|tier| tier.threshold <= priority)].last().unwrap_or(&self.nobody)
    }

    fn enter(&mut self, entity: EntityId, (threshold, claimed): (i64, bool)) {
        let found = self.tiers.binary_search_by_key(&threshold, |tier| tier.threshold);
        if let Err(at) = found {
            let tier = Tier { threshold, own: 0, ..self.tier(threshold).clone() };
            Shared::make_mut(&mut self.tiers).insert(at, tier);
        }
        let tiers = &mut Shared::make_mut(&mut self.tiers)[found.unwrap_or_else(|at| at)..];
        tiers[0].own += 1;
        for tier in tiers {
            tier.available.insert(entity);
            tier.claimed += usize::from(claimed);
        }
    }

    fn leave(&mut self, entity: EntityId, (threshold, claimed): (i64, bool)) {
        let tiers = Shared::make_mut(&mut self.tiers);
        let at = tiers.partition_point(|tier| tier.threshold < threshold);
        for tier in &mut tiers[at..] {
            tier.available.remove(entity);
            tier.claimed -= usize::from(claimed);
        }
        tiers[at].own -= 1;
        if tiers[at].own == 0 {
            tiers.remove(at);
        }
    }
}

impl World {
    #[inline]
    pub fn claim_on(&self, entity: EntityId) -> Option<Claim> {
        self.claims.states.get(entity).claim
    }

    /// Every entity with a claim on it.
    pub fn claimed(&self) -> &EntitySet {
        &self.claims.claimed
    }

    /// Claims an entity, and returns the claim that this one displaces: the caller has checked that it may.
    pub fn claim(&mut self, entity: EntityId, claim: Claim) -> Option<Claim> {
        let before = *self.claims.states.get(entity);
        self.set_claim_state(entity, ClaimState { claim: Some(claim), ..before });
        before.claim
    }

    /// Drops the claim if it is still this holder's.
    pub fn release(&mut self, entity: EntityId, holder: Holder) {
        let before = *self.claims.states.get(entity);
        if before.claim.is_some_and(|claim| claim.holder == holder) {
            self.set_claim_state(entity, ClaimState { claim: None, ..before });
        }
    }

    /// The lowest scene priority that an NPC's own life lets take it: `i64::MIN` for any, `i64::MAX` for none.
    #[inline]
    pub fn protection(&self, npc: EntityId) -> i64 {
        self.claims.states.get(npc).protection.unwrap_or(i64::MIN)
    }

    pub fn protect(&mut self, npc: EntityId, lowest_priority: i64) {
        let protection = Some(lowest_priority).filter(|lowest| *lowest != i64::MIN);
        self.set_claim_state(npc, ClaimState { protection, ..*self.claims.states.get(npc) });
    }

    /// Whether a scene of this priority may reserve the entity, given holds, claims and protection.
    #[inline]
    pub fn is_available(&self, entity: EntityId, priority: i64) -> bool {
        self.claims.thresholds.get(entity).is_some_and(|(threshold, _)| threshold <= priority)
    }

    /// All for whom `is_available` holds, of every kind. Those among them who are `claimed` would be taken from someone.
    #[inline]
    pub fn available(&self, priority: i64) -> &EntitySet {
        &self.claims.tier(priority).available
    }

    /// Whether any of those who are `available` are `claimed`.
    pub fn any_available_is_claimed(&self, priority: i64) -> bool {
        self.claims.tier(priority).claimed > 0
    }

    pub(super) fn set_claim_state(&mut self, entity: EntityId, standing: ClaimState) {
        if *self.claims.states.get(entity) != standing && self.known().contains(entity) {
            self.unhold(entity);
            self.claims.states.set(entity, standing);
            self.claims.claimed.set(entity, standing.claim.is_some());
            self.index_availability(entity);
            self.dirty.mark(entity, RecordPart::Standing);
            self.touch(entity, Aspect::AVAILABILITY);
        }
    }

    pub(super) fn index_availability(&mut self, entity: EntityId) {
        let above_claim = self.claim_on(entity).map_or(i64::MIN, |claim| claim.priority.saturating_add(1));
        // The dead keep no schedule, and get no orders that a hold could forbid.
        let (protection, is_held) =
            if self.is_dead(entity) { (i64::MIN, false) } else { (self.protection(entity), self.is_held(entity)) };
        let threshold = Some((above_claim.max(protection), self.claim_on(entity).is_some()))
            .filter(|(threshold, _)| *threshold != i64::MAX && self.exists(entity) && !is_held);
        if *self.claims.thresholds.get(entity) == threshold {
            return;
        }
        if let Some(before) = self.claims.thresholds.set(entity, threshold) {
            self.claims.leave(entity, before);
        }
        if let Some(threshold) = threshold {
            self.claims.enter(entity, threshold);
        }
        self.revise(Aspect::AVAILABILITY);
    }
}
