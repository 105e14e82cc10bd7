//! The memory that one join or search works in. It is kept for the next, which then pays only for what it writes and
//! not for the world's size.

use std::cell::RefCell;

use world_model::EntityId;

/// So many are kept for each thread, if they have no more notes than this.
const MOST_KEPT: usize = 4;
const MOST_NOTES: usize = 1 << 24;

thread_local! {
    static SPARE: RefCell<Vec<CandidateScratch>> = const { RefCell::new(Vec::new()) };
}

/// What is known of one entity in one row. The join notes `Suits` once the rules and every test have passed it.
#[derive(Clone, Copy)]
pub(crate) enum Note {
    /// It passes the role's cheap tests, or it does not.
    Suits = 1,
    Unsuited = 2,
    /// It passes the costly ones.
    PassedCostly = 4,
    /// It must not be tried: it failed those, or an earlier branch has tried it.
    Shut = 8,
    /// It has some role already. Noted in the first row only.
    Seated = 16,
}

/// What is known of the 4,096 entities of one block of an `EntitySet`, in one row.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct CandidateBlock {
    /// Whether `open` has been filled from the sets that the row's members must be in.
    pub filled: bool,
    /// The words of `open` that have been through the row's other cheap tests too.
    pub examined: u64,
    /// Those who are still candidates.
    pub open: [u64; 64],
}

/// A row is a role of a search, or a slot of a join. It takes entities that exist.
#[derive(Default)]
pub(crate) struct CandidateScratch {
    /// A row of `numbered` bytes each, and the places that are not blank.
    notes: Vec<u8>,
    numbered: usize,
    written: Vec<usize>,
    /// A row of `width` each.
    blocks: Vec<CandidateBlock>,
    pub width: usize,
    /// Stacks: candidates, and the numbers of the words that are yet to be walked.
    pub candidates: Vec<EntityId>,
    pub numbers: Vec<u32>,
    /// Candidates while they are sorted by score.
    pub scored: Vec<(f64, EntityId)>,
}

impl CandidateScratch {
    /// With blank notes, and no blocks.
    #[inline]
    pub fn take(rows: usize, numbered: usize) -> Self {
        let mut scratch = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        if scratch.notes.len() < rows * numbered {
            scratch.notes = vec![0; (rows * numbered).next_power_of_two()];
        }
        scratch.candidates.clear();
        scratch.numbers.clear();
        (scratch.numbered, scratch.width) = (numbered, numbered.div_ceil(64 * 64));
        scratch
    }

    #[inline]
    pub fn with_blocks(mut self, rows: usize) -> Self {
        let blocks = rows * self.width;
        if self.blocks.len() < blocks {
            self.blocks.resize(blocks, CandidateBlock { filled: false, examined: 0, open: [0; 64] });
        }
        self.blocks[..blocks].iter_mut().for_each(|block| (block.filled, block.examined) = (false, 0));
        self
    }

    pub fn give_back(&mut self) {
        SPARE.with_borrow_mut(|spare| {
            if spare.len() < MOST_KEPT && self.notes.len() <= MOST_NOTES {
                self.written.drain(..).for_each(|place| self.notes[place] = 0);
                spare.push(std::mem::take(self));
            }
        });
    }

    #[inline]
    pub fn block(&mut self, row: usize, block: usize) -> &mut CandidateBlock {
        &mut self.blocks[row * self.width + block]
    }

    #[inline]
    pub fn has(&self, row: usize, entity: EntityId, note: Note) -> bool {
        self.notes[row * self.numbered + entity.index()] & note as u8 != 0
    }

    /// Returns whether that is a change.
    #[inline]
    pub fn set(&mut self, row: usize, entity: EntityId, note: Note, present: bool) -> bool {
        /// Stays once set, so that a place is listed as written only once.
        const WRITTEN: u8 = 128;
        let place = row * self.numbered + entity.index();
        let before = self.notes[place];
        if before == 0 {
            self.written.push(place);
        }
        self.notes[place] = WRITTEN | if present { before | note as u8 } else { before & !(note as u8) };
        (before & note as u8 != 0) != present
    }
}
