//! How much merit a branch can still reach.

use smallvec::SmallVec;

use super::candidates::LONG;
use super::{Aim, Search};
use crate::merit::Merit;
use crate::term::UNBOUND;

impl Search<'_> {
    /// Whether the branch may hold a cast better than the best so far. `shared` is what `shared_bound` gave.
    #[inline]
    pub(super) fn is_promising(&mut self, shared: f64) -> bool {
        let Some(best) = self.best else { return true };
        let mut bound = self.merit + Merit::of_score(shared);
        for role in 0..self.parts.len() {
            if self.room(role) > 0 && (self.aim == Aim::Favourite || !self.plan.roles[role].scores.is_empty()) {
                bound += self.gain(role);
            }
        }
        bound.beats(best)
    }

    /// The most that those parts of the score can come to which no one member earns alone.
    pub(super) fn shared_bound(&mut self) -> f64 {
        if self.aim.optimises() { self.shared_score() } else { 0.0 }
    }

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
        if self.listed(role).is_none() {
            // Only a score can add to merit.
            let unbounded = room > 0 && !self.plan.roles[role].scores.is_empty();
            return Merit::of_score(if unbounded { f64::INFINITY } else { 0.0 });
        }
        if self.parts[role].domain.list == role || self.breadth(role) <= LONG && room > 1 {
            // Without its order, roles that all want the same few would each be promised the best of them.
            if room > 1 || self.progress.stuck {
                self.arrange(role);
            }
        }
        let list = &self.lists[self.parts[role].domain.list];
        let worthwhile = |(place, merit): &(usize, Merit)| *place < need || merit.rank(&Merit::default()).is_gt();
        let total = |merits: &mut dyn Iterator<Item = Merit>| {
            let taken = merits.take(room).enumerate().take_while(worthwhile);
            taken.fold(Merit::default(), |total, (_, merit)| total + merit)
        };
        self.budget.spend(room as u64 / 4);
        if list.ranked {
            total(&mut self.open_entries(role).map(|entry| entry.merit))
        } else if room > 1 && self.breadth(role) <= LONG {
            let mut merits: SmallVec<[Merit; 32]> = self.open_entries(role).map(|entry| entry.merit).collect();
            merits.sort_by(|a, b| b.rank(a));
            self.budget.spend(merits.len() as u64);
            total(&mut merits.into_iter())
        } else {
            list.top.times(if list.top.rank(&Merit::default()).is_gt() { room } else { need })
        }
    }
}
