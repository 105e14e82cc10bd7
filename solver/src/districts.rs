//! Divides a large world into districts, so that its casts can be looked for a few at a time.

use world_model::EntityId;
use world_model::base::ones;

use crate::Problem;
use crate::budget::Budget;
use crate::candidates::Criteria;
use crate::join::{CastJoin, JoinGoal};
use crate::problem::IdRange;

/// Far more than choosing a role takes, unless its conditions are runaway ones.
const BUDGET: u64 = 100_000;

/// A required role, and all who might have it. Every cast has one of them there.
pub struct DistrictSplit {
    pub role: usize,
    /// The words of an `EntitySet` that have any, with their numbers.
    words: Vec<(usize, u64)>,
}

impl DistrictSplit {
    /// By the role from which casts are quickest to find. One that reserves nobody must have at least `fewest`
    /// candidates, or a single one might be in every cast. `None` if no role is required.
    pub fn new(problem: &Problem, fewest: usize) -> Option<Self> {
        let criteria = |role| Criteria::new(problem, role, IdRange::ALL, |_| true);
        let allowed = |role: usize| problem.pattern.roles()[role].reserve || criteria(role).most() >= fewest;
        let budget = Budget::new(BUDGET);
        let quickest = CastJoin::new(problem, JoinGoal::Exists, &budget).and_then(|mut join| join.best_start(allowed));
        let role = quickest.or_else(|| problem.pattern.anchor())?;
        let criteria = criteria(role);

        Some(Self { role, words: criteria.word_numbers().map(|n| (n, criteria.in_sets(n))).collect() })
    }

    pub fn candidates(&self) -> usize {
        self.words.iter().map(|(_, word)| word.count_ones() as usize).sum()
    }

    /// Where each district but the first begins, if they are to have equally many candidates.
    pub fn cuts(&self, districts: usize) -> Vec<EntityId> {
        let (all, mut before, mut cuts) = (self.candidates(), 0, Vec::with_capacity(districts));
        for &(n, word) in &self.words {
            let next = |cuts: &Vec<_>| (all * (cuts.len() + 1) / districts).saturating_sub(before);
            while cuts.len() + 1 < districts
                && next(&cuts) < word.count_ones() as usize
                && let Some(place) = ones(word).nth(next(&cuts))
            {
                cuts.push(EntityId::from_index(64 * n + place));
            }
            before += word.count_ones() as usize;
        }
        cuts.resize(districts.saturating_sub(1), EntityId::NOBODY);
        cuts
    }
}
