//! The entities that meet a role's criteria: a set that is only built once it has been asked about often enough to pay
//! for that.

use world_model::{EntityId, EntitySet};

use super::Criteria;
use crate::budget::Budget;

/// Sets that meet in so few words are counted exactly.
const COUNTED: usize = 4;
/// A sample takes a word from each of so many ranges of the pool.
const SAMPLES: usize = 3;

pub(crate) struct CandidatePool<'a> {
    pub criteria: Criteria<'a>,
    /// Those among whom the role must have a member.
    pub focus: Option<&'a EntitySet>,
    /// How many words of an `EntitySet` can have a member.
    words: usize,
    /// At least as many as it holds, and the share of those that it is thought to hold.
    pub most: usize,
    pub share: f64,
    asked: usize,
    /// Its words, once it is built.
    built: Option<Vec<u64>>,
}

impl<'a> CandidatePool<'a> {
    pub fn new(criteria: Criteria<'a>, focus: Option<&'a EntitySet>) -> Self {
        let (words, share) = (criteria.word_count(), 1.0 / f64::from(1u32 << criteria.bands.len().min(8)));
        // Two large sets may have little in common, as when nearly every NPC is asleep.
        let count = |number| criteria.in_sets(number).count_ones() as usize;
        let most =
            if words <= COUNTED { criteria.word_numbers().map(count).sum() } else { criteria.most().min(64 * words) };
        Self { criteria, focus, words, most, share, asked: 0, built: None }
    }

    #[inline]
    pub fn contains(&self, entity: EntityId) -> bool {
        match &self.built {
            Some(words) => words.get(entity.index() / 64).is_some_and(|word| word >> (entity.index() % 64) & 1 == 1),
            None => self.criteria.admit(entity),
        }
    }

    /// Says that `contains` is about to be asked so many times.
    #[inline]
    pub fn expect(&mut self, questions: usize, budget: &Budget) {
        self.asked = self.asked.saturating_add(questions);
        if self.built.is_none() && self.asked > 16 + 2 * self.words + 4 * self.criteria.blocks {
            self.build(budget);
        }
    }

    fn build(&mut self, budget: &Budget) {
        let (mut words, mut held) = (vec![0; 64 * self.criteria.blocks], 0);
        for number in self.criteria.word_numbers() {
            words[number] = self.word(number, u64::MAX, budget);
            held += words[number].count_ones() as usize;
        }
        (self.built, self.most, self.share) = (Some(words), held, 1.0);
    }

    /// Those of `among`, which is one word of an `EntitySet`, who are in the pool.
    #[inline]
    pub fn word(&self, number: usize, among: u64, budget: &Budget) -> u64 {
        budget.spend(1);
        if let Some(words) = &self.built {
            return among & words[number];
        }
        budget.spend(self.criteria.bands.len() as u64);
        self.criteria.in_bands(number, among & self.criteria.in_sets(number))
    }

    /// Improves `share` by a look at a few words.
    pub fn sample(&mut self, budget: &Budget) {
        if self.built.is_some() {
            return;
        }
        // A sparse pool takes more words to tell.
        let samples = SAMPLES * (16 * self.words / self.most.max(1)).clamp(1, 4);
        let (mut seen, mut held) = (0, 0);
        for number in self.criteria.word_numbers().step_by(self.words.div_ceil(samples).max(1)) {
            seen += 1;
            held += self.word(number, u64::MAX, budget).count_ones();
        }
        let expected = (f64::from(held) + 0.5) * self.words as f64 / f64::from(seen.max(1));
        self.share = (expected / self.most.max(1) as f64).min(1.0);
    }
}
