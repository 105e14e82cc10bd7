//! How much merit a branch can still reach.

use smallvec::SmallVec;

use super::candidates::LONG;
use super::{Aim, Search};
use crate::merit::Merit;
use crate::term::UNBOUND;

impl Search<'_> {
    /// Whether the branch may hold a cast better than the best so far. `others` remembers all of the bound but what
    /// this role's further members add.
    #[inline]
    pub(super) fn is_promising(&mut self, role: usize, others: &mut Option<Merit>) -> bool {
        let Some(best) = self.best else { return true };
        // An infinite bound is worked out again, since the lists that would lower it may have been made meanwhile.
        let bound = others.filter(|bound| bound.score < f64::INFINITY).unwrap_or_else(|| {
            let shared = self.merit + Merit::of_score(self.shared_score());
            (0..self.parts.len()).filter(|&other| other != role).fold(shared, |bound, other| bound + self.gain(other))
        });
        *others = Some(bound);
        (bound + self.gain(role)).beats(best)
    }

    /// The most that one member of a role can earn alone, going by what attributes are clamped to.
    pub(super) fn top_score(&mut self, role: usize) -> f64 {
        let top = self.parts[role].top.unwrap_or_else(|| {
            let plan = self.plan;
            let highest = |(var, term): &(usize, _)| {
                self.reader.vars[*var] = UNBOUND;
                self.foresee(term, false).high
            };
            plan.roles[role].scores.iter().map(highest).sum()
        });
        *self.parts[role].top.insert(top)
    }

    /// False if no member of the role can add to a score.
    pub fn may_gain(&mut self, role: usize) -> bool {
        self.plan.roles[role].shares_score || Merit::rank_scores(self.top_score(role), 0.0).is_gt()
    }

    /// Makes `top_score` exact for the role's pool, if that takes no more than `allowance`.
    pub(super) fn measure_top(&mut self, role: usize, allowance: u64) {
        let part = &self.parts[role];
        if !part.measured && part.pool.most as f64 * part.pool.share <= allowance as f64 {
            let mut found = Vec::new();
            part.pool.list(&mut found, self.budget);
            let budget = self.budget;
            let scores =
                found.into_iter().take_while(|_| !budget.is_spent()).map(|entity| self.entry(role, entity).merit.score);
            let top = scores.max_by(|a, b| Merit::rank_scores(*a, *b));
            (self.parts[role].top, self.parts[role].measured) = (top.or(Some(0.0)), true);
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
        plan.shared_scores.iter().map(|term| self.foresee(term, false).high).sum()
    }

    /// The most merit that the role's further members can bring.
    fn gain(&mut self, role: usize) -> Merit {
        let (need, room) = self.seats_left(role);
        if room == 0 || self.aim != Aim::Favourite && self.plan.roles[role].scores.is_empty() {
            return Merit::default();
        }
        let repeated = |top: Merit| top.times(if top.rank(&Merit::default()).is_gt() { room } else { need });
        if self.listed(role).is_none() {
            // Only a score can add to merit.
            return repeated(Merit::of_score(self.top_score(role)));
        }
        // Without its order, roles that all want the same few would each be promised the best of them.
        if self.parts[role].domain.list == role && (room > 1 || self.progress.stuck) {
            self.arrange(role);
        }
        let list = &self.lists[self.parts[role].domain.list];
        let worthwhile = |(place, merit): &(usize, Merit)| *place < need || merit.rank(&Merit::default()).is_gt();
        let total = |merits: &mut dyn Iterator<Item = Merit>| {
            let taken = merits.take(room).enumerate().take_while(worthwhile);
            taken.fold(Merit::default(), |total, (_, merit)| total + merit)
        };
        self.budget.spend(room as u64 / 4);
        if list.ranked && room == 1 {
            repeated(self.open_entries(role).next().map_or(Merit::default(), |entry| entry.merit))
        } else if list.ranked {
            total(&mut self.open_entries(role).map(|entry| entry.merit))
        } else if room > 1 && self.breadth(role) <= LONG {
            let mut merits: SmallVec<[Merit; 32]> = self.open_entries(role).map(|entry| entry.merit).collect();
            merits.sort_by(|a, b| b.rank(a));
            self.budget.spend(merits.len() as u64);
            total(&mut merits.into_iter())
        } else {
            repeated(list.top)
        }
    }
}
