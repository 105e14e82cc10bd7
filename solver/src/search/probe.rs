//! Forward checking through sums and quantifiers: seats each candidate for a moment, to see what could follow.

use super::CastSearch;
use super::aggregate_bounds::CacheMode;
use super::lists::LONG;
use crate::problem::CastRank;

impl CastSearch<'_> {
    /// Drops the role's hopeless candidates, and puts first those who add most to a shared score or settle a clause.
    pub(super) fn probe(&mut self, role: usize) {
        let plan = self.plan;
        let scores = self.aim.ranks() && plan.roles[role].shares_score && self.most_candidates(role) <= LONG;
        if !scores && (!self.progress.stuck || plan.roles[role].whole.is_empty()) {
            return;
        }
        if !self.roles[role].domain.exact {
            self.refilter(role, None);
        }
        let clauses = || plan.roles[role].whole.iter().map(|&clause| &plan.clauses[clause]);
        let candidates: Vec<_> = self.open_candidates(role).copied().collect();
        self.intervals.mode = CacheMode::Learn;
        clauses().for_each(|clause| _ = self.clause_interval(clause).is_true());
        if scores {
            self.shared_score();
        }
        self.intervals.mode = CacheMode::Reuse;
        let mut hopeful = Vec::new();
        for candidate in candidates {
            if self.budget.is_spent() {
                break;
            }
            let mark = self.mark();
            self.seat(role, candidate);
            let intervals = clauses().map(|clause| self.clause_interval(clause));
            let settled = intervals
                .map(|range| (!range.is_false()).then_some(usize::from(range.is_true())))
                .sum::<Option<usize>>();
            let shared = if scores && settled.is_some() { self.shared_score() } else { 0.0 };
            hopeful.extend(
                settled.map(|settled| (candidate, candidate.rank + CastRank::of_score(shared.min(1e15)), settled)),
            );
            self.undo(mark);
        }
        self.intervals.mode = CacheMode::Afresh;
        self.intervals.aggregates.clear();
        let mut list = self.blank_list();
        list.arranged = true;
        list.ranked = !scores && self.lists[self.roles[role].domain.list].ranked;
        hopeful.sort_by(|(_, a, a_settles), (_, b, b_settles)| b.compare(a).then(b_settles.cmp(a_settles)));
        list.entries.extend(hopeful.into_iter().map(|(candidate, ..)| candidate));
        self.finish_list(role, list);
    }
}
