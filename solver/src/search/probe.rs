//! Forward checking through sums and quantifiers: seats each candidate for a moment, to see what could follow.

use super::Search;
use super::candidates::LONG;
use crate::merit::Merit;

impl Search<'_> {
    /// Drops the role's hopeless candidates, and puts first those who add most to a shared score or settle a clause.
    pub(super) fn probe(&mut self, role: usize) {
        let plan = self.plan;
        let scores = self.aim.ranks() && plan.roles[role].shares_score && self.breadth(role) <= LONG;
        if !scores && (!self.progress.stuck || plan.roles[role].whole.is_empty()) {
            return;
        }
        if !self.parts[role].domain.exact {
            self.refilter(role, None);
        }
        let clauses = || plan.roles[role].whole.iter().map(|&clause| &plan.clauses[clause]);
        let candidates: Vec<_> = self.open_entries(role).copied().collect();
        self.foresight.learn();
        clauses().for_each(|clause| _ = self.prospect(clause).is_true());
        if scores {
            self.shared_score();
        }
        self.foresight.reuse();
        let mut hopeful = Vec::new();
        for entry in candidates {
            if self.budget.is_spent() {
                break;
            }
            let mark = self.mark();
            self.seat(role, entry);
            let prospects = clauses().map(|clause| self.prospect(clause));
            let settled = prospects
                .map(|range| (!range.is_false()).then_some(usize::from(range.is_true())))
                .sum::<Option<usize>>();
            let shared = if scores && settled.is_some() { self.shared_score() } else { 0.0 };
            hopeful.extend(settled.map(|settled| (entry, entry.merit + Merit::of_score(shared.min(1e15)), settled)));
            self.undo(mark);
        }
        self.foresight.forget();
        let mut list = self.blank_list();
        list.arranged = true;
        list.ranked = !scores && self.lists[self.parts[role].domain.list].ranked;
        hopeful.sort_by(|(_, a, a_settles), (_, b, b_settles)| b.rank(a).then(b_settles.cmp(a_settles)));
        list.entries.extend(hopeful.into_iter().map(|(entry, ..)| entry));
        self.finish_list(role, list);
    }
}
