//! The entities that a role's kind, tags, rules and bands of numbers allow: an intersection that is only built once
//! it has been asked about often enough to pay for that.

use smallvec::SmallVec;
use world_model::{AttrId, EntityId, EntitySet, World};

use super::cursor::{Cursor, ones};
use crate::budget::Budget;
use crate::term::Range;

/// So few in a word are quicker to test one by one than all 64 are together.
const FEW: u32 = 12;
/// Sets that meet in so few words are counted exactly.
const COUNTED: usize = 4;
/// A sample takes a word from each of so many stretches of the pool.
const SAMPLES: usize = 3;

pub(super) struct Pool<'a> {
    world: &'a World,
    /// The smallest first.
    sets: SmallVec<[&'a EntitySet; 5]>,
    /// The entities of several kinds, where a role takes more than one.
    kinds: Option<EntitySet>,
    bands: SmallVec<[(AttrId, Range); 2]>,
    /// How many words and blocks of an `EntitySet` can have a member.
    words: usize,
    pub blocks: usize,
    /// At least as many as it holds, and the share of those that it is thought to hold.
    pub most: usize,
    pub share: f64,
    asked: usize,
    /// Its words, once it is built.
    built: Option<Vec<u64>>,
}

impl<'a> Pool<'a> {
    /// `sets` is not empty.
    pub fn new(
        world: &'a World,
        mut sets: SmallVec<[&'a EntitySet; 5]>,
        kinds: Option<EntitySet>,
        bands: SmallVec<[(AttrId, Range); 2]>,
    ) -> Self {
        let smallest = (0..sets.len()).min_by_key(|&index| sets[index].len()).unwrap_or(0);
        sets.swap(0, smallest);
        let (most, blocks) = (sets[0].len(), world.numbered().div_ceil(64 * 64));
        let share = 1.0 / f64::from(1u32 << bands.len().min(8));
        let mut pool = Self { world, sets, kinds, bands, words: 0, blocks, most, share, asked: 0, built: None };
        pool.words = (0..blocks).map(|block| pool.used(block).count_ones() as usize).sum();
        // Two large sets may have little in common, as when nearly every NPC is asleep.
        pool.most = match pool.words {
            ..=COUNTED => pool.numbers().map(|number| pool.in_sets(number).count_ones() as usize).sum(),
            words => most.min(64 * words),
        };
        pool
    }

    /// The words of a block that can have a member.
    #[inline]
    pub fn used(&self, block: usize) -> u64 {
        self.sets.iter().copied().chain(&self.kinds).fold(u64::MAX, |used, set| used & set.used_words(block))
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks).flat_map(|block| ones(self.used(block)).map(move |word| 64 * block + word))
    }

    #[inline]
    fn in_sets(&self, number: usize) -> u64 {
        self.sets.iter().copied().chain(&self.kinds).fold(u64::MAX, |bits, set| bits & set.word(number))
    }

    #[inline]
    pub fn contains(&self, entity: EntityId) -> bool {
        match &self.built {
            Some(words) => words.get(entity.index() / 64).is_some_and(|word| word >> (entity.index() % 64) & 1 == 1),
            None => self.test(entity),
        }
    }

    fn test(&self, entity: EntityId) -> bool {
        self.sets.iter().copied().chain(&self.kinds).all(|set| set.contains(entity))
            && self.bands.iter().all(|&(attr, range)| range.contains(self.world.attr_number(entity, attr)))
    }

    /// Says that `contains` is about to be asked so many times.
    #[inline]
    pub fn expect(&mut self, questions: usize, budget: &Budget) {
        self.asked = self.asked.saturating_add(questions);
        if self.built.is_none() && self.asked > 16 + 7 * self.words + 4 * self.blocks {
            self.build(budget);
        }
    }

    fn build(&mut self, budget: &Budget) {
        let (mut words, mut held) = (vec![0; 64 * self.blocks], 0);
        for number in self.numbers() {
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
        self.bands.iter().fold(among & self.in_sets(number), |bits, &(attr, range)| {
            budget.spend(u64::from(bits != 0));
            if bits.count_ones() > FEW {
                return bits & self.world.number_word(attr, number, range.low, range.high);
            }
            let value = |place: usize| self.world.attr_number(EntityId::from_index(64 * number + place), attr);
            ones(bits).map(|place| u64::from(range.contains(value(place))) << place).sum()
        })
    }

    /// Improves `share` by a look at a few words.
    pub fn sample(&mut self, budget: &Budget) {
        if self.built.is_some() {
            return;
        }
        // A sparse pool takes more words to tell.
        let samples = SAMPLES * (16 * self.words / self.most.max(1)).clamp(1, 4);
        let (mut seen, mut held) = (0, 0);
        for number in self.numbers().step_by(self.words.div_ceil(samples).max(1)) {
            seen += 1;
            held += self.word(number, u64::MAX, budget).count_ones();
        }
        let expected = (f64::from(held) + 0.5) * self.words as f64 / f64::from(seen.max(1));
        self.share = (expected / self.most.max(1) as f64).min(1.0);
    }

    /// Adds them all, in creation order.
    pub fn list(&self, found: &mut Vec<EntityId>, budget: &Budget) {
        let mut cursor = Cursor::new(self, None, None);
        found.extend(std::iter::from_fn(|| cursor.next(self, None, budget)));
    }
}
