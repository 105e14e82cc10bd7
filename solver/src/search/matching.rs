//! Whether there are enough different candidates to go round, which backtracking alone is very slow to see.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use world_model::EntityId;

use super::CastSearch;

impl CastSearch<'_> {
    /// False if the required seats cannot each have a candidate of their own.
    pub(super) fn can_match(&mut self) -> bool {
        let wanting = (0..self.roles.len()).filter(|&role| self.need(role) > 0 && self.listed(role).is_some());
        let mut roles: SmallVec<[usize; 16]> = wanting.collect();
        let seats: usize = roles.iter().map(|&role| self.need(role)).fold(0, usize::saturating_add);
        // A role with a candidate for every seat is served whatever the others take.
        roles.retain(|role| self.open_candidates(*role).take(seats).count() < seats);
        self.budget.spend((self.roles.len() * seats.min(64) / 8) as u64);
        let mut holders = FxHashMap::default();
        for &role in &roles {
            let mut need = self.need(role);
            for candidate in self.open_candidates(role) {
                if need > 0 && !holders.contains_key(&candidate.entity) {
                    holders.insert(candidate.entity, role);
                    need -= 1;
                }
            }
            self.budget.spend(self.most_candidates(role) as u64 / 2);
            if !(0..need).all(|_| self.augment(role, &mut holders)) {
                roles.iter().for_each(|&role| self.roles[role].failures += 1);
                return false;
            }
        }
        true
    }

    /// Finds `role` one more candidate, by passing others along a chain of roles if need be.
    fn augment(&self, role: usize, holders: &mut FxHashMap<EntityId, usize>) -> bool {
        // For each role reached: who wants one of its candidates, and which.
        let mut asked = vec![None; self.roles.len()];
        let mut queue = VecDeque::from([role]);
        while let Some(asker) = queue.pop_front().filter(|_| !self.budget.is_spent()) {
            self.budget.spend(self.most_candidates(asker) as u64 / 2);
            for candidate in self.open_candidates(asker) {
                let Some(&holder) = holders.get(&candidate.entity) else {
                    let mut gift = Some((asker, candidate.entity));
                    while let Some((taker, entity)) = gift {
                        holders.insert(entity, taker);
                        gift = asked[taker];
                    }
                    return true;
                };
                if holder != role && asked[holder].is_none() {
                    asked[holder] = Some((asker, candidate.entity));
                    queue.push_back(holder);
                }
            }
        }
        false
    }
}
