//! Looking for a large world's casts a few at a time. An anchor is a cast's member in one required role.

use world_model::EntitySet;

use crate::budget::Budget;
use crate::candidates::Criteria;
use crate::join::{CastJoin, JoinGoal};
use crate::{CastProblem, Solution, engine};

/// Far more than choosing a role takes, unless its conditions are runaway ones.
const BUDGET: u64 = 100_000;
/// A role that reserves nobody needs so many candidates to anchor, or a few of them might be in every cast.
const FEWEST_SHARED: usize = 1000;

impl CastProblem<'_> {
    /// The roles that can anchor, each with about how many candidates it has.
    fn anchor_roles(&self) -> impl Iterator<Item = (usize, usize)> {
        let required = (0..self.seats.len()).filter(|role| self.seats[*role].min > 0);
        required
            .map(|role| (role, Criteria::new(self, role, None, |_| true).about_how_many()))
            .filter(|(role, most)| self.pattern.roles()[*role].reserve || *most >= FEWEST_SHARED)
    }

    /// About how many anchors a search of the whole world has to look at. `None` if no role can anchor.
    pub fn fewest_anchors(&self) -> Option<usize> {
        self.anchor_roles().map(|(_, most)| most).min()
    }

    /// The role from which casts are quickest to find, and if possible one that is `preferred`, with about how
    /// many candidates it has.
    pub fn anchor_role(&self, preferred: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        let mut roles: Vec<_> = self.anchor_roles().collect();
        if roles.iter().any(|(role, _)| preferred(*role)) {
            roles.retain(|(role, _)| preferred(*role));
        }
        let (budget, allowed) = (Budget::new(BUDGET), |role| roles.iter().any(|(other, _)| *other == role));
        let quickest = CastJoin::new(self, JoinGoal::Exists, &budget).and_then(|mut join| join.best_start(allowed));
        let reaches_most = || self.pattern.anchor().filter(|role| allowed(*role));
        let chosen = quickest.or_else(reaches_most);
        roles.into_iter().min_by_key(|(role, most)| (Some(*role) != chosen, *most))
    }

    /// Whether any of these few might have the role, by the tests that need no search.
    pub fn may_seat_any(&self, role: usize, among: &EntitySet) -> bool {
        let criteria = Criteria::new(self, role, Some(among), |_| true);
        criteria.word_numbers().any(|n| criteria.in_bands(n, criteria.in_sets(n)) != 0)
    }
}

/// Up to `most` casts of required members. They are not rechecked, and `Rules::closed` is not asked.
pub fn list_required(problem: &CastProblem, most: usize, budget: u64) -> Solution {
    engine::list_required(problem, most, &Budget::new(budget))
}
