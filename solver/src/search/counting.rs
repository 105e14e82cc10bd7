//! Counts casts by arithmetic where only one role is left to fill and any choice of its candidates will do.

use super::CastSearch;

impl CastSearch<'_> {
    /// Returns whether the branch is counted. The present members count too only if they are `fresh`.
    pub(super) fn count_in_bulk(&mut self, fresh: bool) -> bool {
        let mut open = (0..self.roles.len()).filter(|&role| self.room(role) > 0);
        let (Some(role), None) = (open.next(), open.next()) else { return false };
        let (need, room, plan, rules) = (self.need(role), self.room(role), &self.plan.roles[role], self.problem.rules);
        let ruled =
            rules.may_refuse() || self.problem.may_take() || rules.cooldowns().iter().any(|cooldown| !cooldown.each);
        if ruled || !self.plan.whole.is_empty() || room > 1 && plan.neighbours.contains(&role) {
            return false;
        }
        let mark = self.mark();
        self.ready(role);
        if self.listed(role).is_none() {
            self.list_all(role, u64::MAX);
        }
        if !self.roles[role].domain.exact {
            self.refilter(role, None);
        }
        let candidates: Vec<_> = self.open_candidates(role).map(|candidate| candidate.entity).collect();
        self.budget.spend(candidates.len() as u64 / 4);
        let candidates = candidates.into_iter().filter(|&entity| self.passes_costly(role, entity)).count();
        self.undo(mark);
        let fewest = need.max(usize::from(!fresh));
        let casts = (fewest..=room.min(candidates)).map(|size| choose(candidates, size)).fold(0, u64::saturating_add);
        if casts > 0 && !self.budget.is_spent() {
            self.counted = self.counted.saturating_add(casts);
            self.progress.yielded();
        }
        true
    }
}

/// How many sets of `size` there are among `all`, or `u64::MAX` if there are that many.
fn choose(all: usize, size: usize) -> u64 {
    let step =
        |ways: u64, taken: usize| u64::try_from(u128::from(ways) * (all - taken) as u128 / (taken as u128 + 1)).ok();
    (0..size.min(all - size)).try_fold(1, step).unwrap_or(u64::MAX)
}
