//! What rank a branch can still reach.

use smallvec::SmallVec;

use super::lists::LONG;
use super::{CastSearch, SearchAim};
use crate::pattern::term::UNBOUND;
use crate::problem::CastRank;

impl CastSearch<'_> {
    /// Whether the branch may hold a cast better than the best so far. `others` remembers all of the bound but what
    /// this role's further members add.
    #[inline]
    pub(super) fn is_promising(&mut self, role: usize, others: &mut Option<CastRank>) -> bool {
        let Some(best) = self.best else { return true };
        // An infinite bound is worked out again, since the lists that would lower it may have been made meanwhile.
        let bound = others.filter(|bound| bound.score < f64::INFINITY).unwrap_or_else(|| {
            let shared = self.rank + CastRank::of_score(self.shared_score());
            (0..self.roles.len()).filter(|&other| other != role).fold(shared, |bound, other| bound + self.gain(other))
        });
        *others = Some(bound);
        (bound + self.gain(role)).beats(best)
    }

    /// The most that one member of a role can earn alone, going by what attributes are clamped to.
    pub(super) fn top_score(&mut self, role: usize) -> f64 {
        let top = self.roles[role].top.unwrap_or_else(|| {
            let plan = self.plan;
            let highest = |(var, term): &(usize, _)| {
                self.reader.vars[*var] = UNBOUND;
                self.interval(term, false).high
            };
            plan.roles[role].scores.iter().map(highest).sum()
        });
        *self.roles[role].top.insert(top)
    }

    /// False if no member of the role can add to a score.
    pub fn may_gain(&mut self, role: usize) -> bool {
        self.plan.roles[role].shares_score || CastRank::compare_scores(self.top_score(role), 0.0).is_gt()
    }

    /// Makes `top_score` exact for the role's pool, if that takes no more than `allowance`.
    pub(super) fn measure_top(&mut self, role: usize, allowance: u64) {
        let state = &self.roles[role];
        if !state.measured && state.pool.most as f64 * state.pool.share <= allowance as f64 {
            let mut found = Vec::new();
            state.pool.list(&mut found, self.budget);
            let budget = self.budget;
            let scores = found
                .into_iter()
                .take_while(|_| !budget.is_spent())
                .map(|entity| self.candidate(role, entity).rank.score);
            let top = scores.max_by(|a, b| CastRank::compare_scores(*a, *b));
            (self.roles[role].top, self.roles[role].measured) = (top.or(Some(0.0)), true);
        }
    }

    /// The most that those parts of the score can come to which no one member earns alone.
    pub(super) fn shared_score(&mut self) -> f64 {
        let plan = self.plan;
        if plan.shared_scores.is_empty() {
            return 0.0;
        }
        for (role, members) in self.reader.members.iter().enumerate() {
            self.reader.vars[role] = members.first().copied().unwrap_or(UNBOUND);
        }
        plan.shared_scores.iter().map(|term| self.interval(term, false).high).sum()
    }

    /// The highest rank that the role's further members can bring.
    fn gain(&mut self, role: usize) -> CastRank {
        let (need, room) = self.seats_left(role);
        if room == 0 || self.aim != SearchAim::BestRanked && self.plan.roles[role].scores.is_empty() {
            return CastRank::default();
        }
        let repeated = |top: CastRank| top.times(if top.compare(&CastRank::default()).is_gt() { room } else { need });
        if self.listed(role).is_none() {
            // Only a score can add to rank.
            return repeated(CastRank::of_score(self.top_score(role)));
        }
        // Without its order, roles that all want the same few would each be promised the best of them.
        if self.roles[role].domain.list == role && (room > 1 || self.progress.stuck) {
            self.arrange(role);
        }
        let list = &self.lists[self.roles[role].domain.list];
        let worthwhile =
            |(place, rank): &(usize, CastRank)| *place < need || rank.compare(&CastRank::default()).is_gt();
        let total = |ranks: &mut dyn Iterator<Item = CastRank>| {
            let taken = ranks.take(room).enumerate().take_while(worthwhile);
            taken.fold(CastRank::default(), |total, (_, rank)| total + rank)
        };
        self.budget.spend(room as u64 / 4);
        if list.ranked && room == 1 {
            repeated(self.open_candidates(role).next().map_or(CastRank::default(), |candidate| candidate.rank))
        } else if list.ranked {
            total(&mut self.open_candidates(role).map(|candidate| candidate.rank))
        } else if room > 1 && self.most_candidates(role) <= LONG {
            let mut ranks: SmallVec<[CastRank; 32]> =
                self.open_candidates(role).map(|candidate| candidate.rank).collect();
            ranks.sort_by(|a, b| b.compare(a));
            self.budget.spend(ranks.len() as u64);
            total(&mut ranks.into_iter())
        } else {
            repeated(list.top)
        }
    }
}
