use std::ops::Range;

use world_model::EntityId;

/// The entities whose creation numbers lie in a range, in the terms of an `EntitySet`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IdRange {
    pub first: usize,
    end: usize,
}

/// Of the 64 numbers from `base` on, those from `first` up to `end`.
#[inline]
fn bits(base: usize, first: usize, end: usize) -> u64 {
    let from = |number: usize| u64::MAX.unbounded_shl(number.saturating_sub(base).min(64) as u32);
    from(first) & !from(end)
}

impl IdRange {
    pub const ALL: Self = Self { first: 0, end: usize::MAX };

    pub fn new(Range { start, end }: Range<EntityId>) -> Self {
        Self { first: start.index(), end: end.index() }
    }

    #[inline]
    pub fn contains(self, entity: EntityId) -> bool {
        (self.first..self.end).contains(&entity.index())
    }

    #[inline]
    pub fn word(self, n: usize) -> u64 {
        bits(64 * n, self.first, self.end)
    }

    #[inline]
    pub fn used_words(self, block: usize) -> u64 {
        bits(64 * block, self.first / 64, self.end.div_ceil(64))
    }

    /// Those of the first so many blocks that it touches.
    pub fn blocks(self, blocks: usize) -> Range<usize> {
        self.first / (64 * 64)..self.end.div_ceil(64 * 64).min(blocks)
    }
}
