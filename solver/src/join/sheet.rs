//! The memory that one join works in. It is kept for the next, which then pays only for what it writes.

use std::cell::Cell;

use world_model::EntityId;

/// A sheet of more blocks is not worth keeping.
const LARGEST: usize = 4096;

thread_local! {
    static SPARE: Cell<Sheet> = Cell::default();
}

/// What is known of the 4,096 entities of one block of an `EntitySet`, for one slot.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Block {
    /// Whether `open` has been filled from the sets that the slot's members must be in.
    pub filled: bool,
    /// The words of `open` that have been through the slot's other tests too.
    pub examined: u64,
    /// Those who may still have the slot, and, in examined words, those who have passed its costly tests.
    pub open: [u64; 64],
    pub vetted: [u64; 64],
}

#[derive(Default)]
pub(super) struct Sheet {
    /// A row of `width` for each slot.
    blocks: Vec<Block>,
    pub width: usize,
    /// The candidates of every level so far, and the numbers of the words that are yet to be walked.
    pub candidates: Vec<EntityId>,
    pub numbers: Vec<u32>,
    /// One level's candidates while they are sorted by score.
    pub scored: Vec<(f64, EntityId)>,
}

impl Sheet {
    pub fn take(slots: usize, numbered: usize) -> Self {
        let (mut sheet, width) = (SPARE.take(), numbered.div_ceil(64 * 64));
        if sheet.blocks.len() < slots * width {
            sheet.blocks.resize(slots * width, Block { filled: false, examined: 0, open: [0; 64], vetted: [0; 64] });
        }
        sheet.blocks[..slots * width].iter_mut().for_each(|block| (block.filled, block.examined) = (false, 0));
        sheet.candidates.clear();
        sheet.numbers.clear();
        sheet.width = width;
        sheet
    }

    #[inline]
    pub fn block(&mut self, slot: usize, block: usize) -> &mut Block {
        &mut self.blocks[slot * self.width + block]
    }

    pub fn give_back(&mut self) {
        if self.blocks.len() <= LARGEST {
            SPARE.set(std::mem::take(self));
        }
    }
}
