use world_model::{EntityId, Rng};

use super::pool::CandidatePool;
use crate::budget::Budget;

const EVEN_DRAWS: u32 = 64;

/// Walks a pool by the blocks and words of an `EntitySet`, in creation order or in a seeded one.
#[derive(Default)]
pub(crate) struct PoolCursor {
    /// Whether it walks only the pool's `focus`.
    focused: bool,
    block: usize,
    blocks_left: usize,
    /// The present block's words that are yet to come.
    words: u64,
    word: usize,
    /// The present word's members that are yet to come, and the one that came last.
    bits: u64,
    last: u64,
    /// How many more draws are to be even. Later ones favour whoever follows a gap, and are quicker.
    even_draws: u32,
}

impl PoolCursor {
    pub fn new(pool: &CandidatePool, focused: bool, rng: Option<&mut Rng>) -> Self {
        let blocks = pool.criteria.blocks;
        let mut cursor = Self {
            focused,
            block: blocks.saturating_sub(1),
            blocks_left: blocks,
            even_draws: EVEN_DRAWS,
            ..Self::default()
        };
        if let Some(rng) = rng.filter(|_| blocks > 1) {
            let sizes: smallvec::SmallVec<[f64; 32]> =
                (0..blocks).map(|block| cursor.used(pool, block).count_ones().into()).collect();
            cursor.block = (rng.weighted(&sizes).unwrap_or(0) + blocks - 1) % blocks;
        }
        cursor
    }

    fn used(&self, pool: &CandidatePool, block: usize) -> u64 {
        pool.criteria.used(block)
            & pool.focus.filter(|_| self.focused).map_or(u64::MAX, |focus| focus.used_words(block))
    }

    #[inline]
    pub fn next(&mut self, pool: &CandidatePool, mut rng: Option<&mut Rng>, budget: &Budget) -> Option<EntityId> {
        while self.bits == 0 {
            while self.words == 0 {
                self.blocks_left = self.blocks_left.checked_sub(1)?;
                self.block = (self.block + 1) % pool.criteria.blocks;
                self.words = self.used(pool, self.block);
            }
            self.word = 64 * self.block
                + take(&mut self.words, rng.as_deref_mut(), self.even_draws > 0).trailing_zeros() as usize;
            let among = pool.focus.filter(|_| self.focused).map_or(u64::MAX, |focus| focus.word(self.word));
            self.bits = pool.word(self.word, among, budget);
        }
        self.last = take(&mut self.bits, rng, self.even_draws > 0);
        self.even_draws = self.even_draws.saturating_sub(1);
        Some(EntityId::from_index(self.word * 64 + self.last.trailing_zeros() as usize))
    }

    pub fn is_focused(&self) -> bool {
        self.focused
    }

    /// Makes the last entity come again.
    pub fn repeat(&mut self) {
        self.bits |= self.last;
    }
}

/// Removes and returns one of the set bits: the lowest, or one at random.
#[inline]
fn take(bits: &mut u64, rng: Option<&mut Rng>, evenly: bool) -> u64 {
    let from = match rng {
        Some(rng) if evenly => (0..rng.below(bits.count_ones() as usize)).fold(*bits, |bits, _| bits & (bits - 1)),
        Some(rng) => Some(*bits & u64::MAX << rng.below(64)).filter(|from| *from != 0).unwrap_or(*bits),
        None => *bits,
    };
    let taken = from & from.wrapping_neg();
    *bits ^= taken;
    taken
}

impl CandidatePool<'_> {
    /// Adds them all, in creation order.
    pub fn list(&self, found: &mut Vec<EntityId>, budget: &Budget) {
        let mut cursor = PoolCursor::new(self, false, None);
        found.extend(std::iter::from_fn(|| cursor.next(self, None, budget)));
    }
}
