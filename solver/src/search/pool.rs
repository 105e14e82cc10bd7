//! The entities that a role's kind, tags and rules allow, as an intersection that is never built.

use smallvec::SmallVec;
use world_model::{EntityId, EntitySet, Rng};

use super::bits::Bits;

pub(super) struct Pool<'a> {
    /// From the smallest up.
    sets: SmallVec<[&'a EntitySet; 4]>,
    /// The entities of several kinds, where a role takes more than one.
    kinds: Option<EntitySet>,
}

impl<'a> Pool<'a> {
    /// `sets` is not empty.
    pub fn new(mut sets: SmallVec<[&'a EntitySet; 4]>, kinds: Option<EntitySet>) -> Self {
        sets.sort_by_key(|set| set.len());
        Self { sets, kinds }
    }

    /// At least as many as it holds.
    pub fn most(&self) -> usize {
        self.sets[0].len().min(self.kinds.as_ref().map_or(usize::MAX, EntitySet::len))
    }

    #[inline]
    pub fn contains(&self, entity: EntityId) -> bool {
        self.sets.iter().copied().chain(&self.kinds).all(|set| set.contains(entity))
    }

    #[inline]
    fn word(&self, number: usize) -> u64 {
        let mut bits = u64::MAX;
        for set in self.sets.iter().copied().chain(&self.kinds) {
            bits &= set.word(number);
            if bits == 0 {
                break;
            }
        }
        bits
    }

    /// In creation order.
    pub fn iter(&self) -> impl Iterator<Item = EntityId> + '_ {
        self.sets[0]
            .iter()
            .filter(|&entity| self.sets[1..].iter().copied().chain(&self.kinds).all(|set| set.contains(entity)))
    }
}

/// Walks a pool 64 numbers at a time, in creation order or in a seeded one.
pub(super) struct Cursor<'a> {
    /// Only those in this set too.
    within: Option<&'a EntitySet>,
    words: usize,
    word: usize,
    stride: usize,
    words_left: usize,
    /// The present word's members that are yet to come, the last first.
    places: [u8; 64],
    places_left: usize,
    shuffled: bool,
}

impl<'a> Cursor<'a> {
    /// `numbered` is how many numbers the world has given out.
    pub fn new(numbered: usize, within: Option<&'a EntitySet>, rng: Option<&mut Rng>) -> Self {
        let (words, shuffled) = (numbered.div_ceil(64).max(1), rng.is_some());
        // A stride with no factor in common with the number of words visits each once.
        let (word, stride) = rng.map_or((words - 1, 1), |rng| {
            (rng.below(words), (1 + rng.below(words)..).find(|&stride| coprime(stride, words)).unwrap_or(1) % words)
        });
        Self { within, words, word, stride, words_left: words, places: [0; 64], places_left: 0, shuffled }
    }

    #[inline]
    pub fn next(&mut self, pool: &Pool, shut: &Bits, rng: &mut Rng) -> Option<EntityId> {
        while self.places_left == 0 {
            self.words_left = self.words_left.checked_sub(1)?;
            self.word += self.stride;
            if self.word >= self.words {
                self.word -= self.words;
            }
            let mut bits = self.within.map_or(u64::MAX, |set| set.word(self.word));
            if bits != 0 {
                bits &= pool.word(self.word) & !shut.word(self.word);
            }
            while let Some(place) = bits.checked_ilog2() {
                bits ^= 1 << place;
                self.places[self.places_left] = place as u8;
                self.places_left += 1;
            }
        }
        if self.shuffled {
            self.places.swap(rng.below(self.places_left), self.places_left - 1);
        }
        self.places_left -= 1;
        Some(EntityId::from_index(self.word * 64 + usize::from(self.places[self.places_left])))
    }

    /// Makes the last entity come again.
    pub fn repeat(&mut self) {
        self.places_left += 1;
    }
}

fn coprime(a: usize, b: usize) -> bool {
    if b == 0 { a == 1 } else { coprime(b, a % b) }
}
