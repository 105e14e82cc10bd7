//! Who may have each slot, whoever else is cast. It is worked out as it is asked about: the sets for 4,096 entities at a
//! time, and the other tests for 64.

use world_model::EntityId;
use world_model::base::ones;

use super::CastJoin;

use crate::candidates::{CandidateBlock, Note};

/// A sample ends once it has tested so many entities, or so many words.
const SAMPLE: (u32, usize) = (40, 6);

impl CastJoin<'_> {
    /// Those of word `n` who may have the slot.
    #[inline]
    pub(super) fn open(&mut self, slot: usize, n: usize) -> u64 {
        let block = self.scratch.block(slot, n / 64);
        if block.examined >> (n % 64) & 1 == 1 { block.open[n % 64] } else { self.examine(slot, n, u64::MAX) }
    }

    #[inline]
    pub(super) fn is_open_to(&mut self, slot: usize, entity: EntityId) -> bool {
        let (n, bit) = (entity.index() / 64, 1 << (entity.index() % 64));
        let block = self.scratch.block(slot, n / 64);
        bit & if block.examined >> (n % 64) & 1 == 1 { block.open[n % 64] } else { self.examine(slot, n, bit) } != 0
    }

    /// For an entity to whom the slot was open.
    #[inline]
    pub(super) fn shut(&mut self, slot: usize, entity: EntityId) {
        self.scratch.block(slot, entity.index() / 4096).open[entity.index() / 64 % 64] &= !(1 << (entity.index() % 64));
    }

    #[inline]
    fn filled(&mut self, slot: usize, block: usize) -> &mut CandidateBlock {
        if !self.scratch.block(slot, block).filled {
            self.fill(slot, block);
        }
        self.scratch.block(slot, block)
    }

    #[inline(never)]
    fn fill(&mut self, slot: usize, number: usize) {
        self.budget.spend(16);
        let block = self.scratch.block(slot, number);
        self.criteria[slot].block_in_sets(number, &mut block.open);

        block.filled = true;
    }

    /// As `open`, but it may spare itself the trouble, and give nobody, if it has none of those who are `asked` about.
    #[inline(never)]
    fn examine(&mut self, slot: usize, n: usize, asked: u64) -> u64 {
        let in_sets = self.filled(slot, n / 64).open[n % 64];
        if in_sets & asked == 0 {
            return 0;
        }
        self.budget.spend(3);
        let mut open = self.criteria[slot].in_bands(n, in_sets);
        let cheap = &self.plan.roles[self.slot_plan.slots[slot].role].cheap;
        if !cheap.is_empty() {
            let failing = ones(open).filter(|place| !self.reader.passes(cheap, EntityId::from_index(64 * n + place)));
            open = failing.fold(open, |open, place| open & !(1 << place));
        }
        let block = self.scratch.block(slot, n / 64);
        block.open[n % 64] = open;
        block.examined |= 1 << (n % 64);
        open
    }

    /// The rules and the costly tests, which are put off until the slot's member is in a whole cast.
    pub(super) fn passes_last_tests(&mut self, slot: usize) -> bool {
        let (role, entity) = (self.slot_plan.slots[slot].role, self.members[slot]);
        if self.scratch.has(slot, entity, Note::Suits) {
            return true;
        }
        let passes =
            !self.problem.bars(role, entity) && self.reader.passes_costly(role, entity, &mut self.scratch, slot);
        // Only the rules' answer is worth a note of its own.
        if passes && self.problem.live {
            self.scratch.set(slot, entity, Note::Suits, true);
        }
        passes
    }

    /// Adds to the scratch's `numbers` those of the words in which the slot may have candidates.
    pub(super) fn list_words(&mut self, slot: usize) {
        self.criteria[slot].word_numbers().for_each(|number| self.scratch.numbers.push(number as u32));
    }

    /// In how many words the slot may have candidates, and about how many it has.
    pub(super) fn estimate(&mut self, slot: usize) -> (usize, f64) {
        let words = self.criteria[slot].word_count();
        if words == 0 {
            return (0, 0.0);
        }
        // Near the focus lie the words that will be asked about anyway.
        let first = self.next_used(
            slot,
            self.focus.and_then(|(_, focus)| focus.iter().next()).map_or(0, |first| first.index() / 64),
        );
        let (block, mut seen, mut tested, mut passed) = (first / 64, 0, 0, 0);
        let in_sets = self.filled(slot, block).open.iter().map(|word| word.count_ones()).sum::<u32>();
        let in_sets = f64::from(in_sets) * words as f64 / f64::from(self.criteria[slot].used(block).count_ones());
        while seen < words.min(SAMPLE.1) && tested < SAMPLE.0 {
            let n = self.next_used(slot, first + seen * if self.focus.is_some() { 1 } else { 11 });
            let block = self.filled(slot, n / 64);
            if block.examined >> (n % 64) & 1 == 0 {
                tested += block.open[n % 64].count_ones();
                passed += self.open(slot, n).count_ones();
            }
            seen += 1;
        }
        (words, (in_sets + 0.5) * (f64::from(passed) + 1.0) / (f64::from(tested) + 2.0))
    }

    /// The first word from `n` on in which the slot may have candidates, going round. There must be one.
    fn next_used(&self, slot: usize, n: usize) -> usize {
        let (mut block, mut used) = (n / 64, self.criteria[slot].used(n / 64) & u64::MAX << (n % 64));
        while used == 0 {
            block = if block + 1 < self.criteria[slot].blocks { block + 1 } else { 0 };
            used = self.criteria[slot].used(block);
        }
        64 * block + used.trailing_zeros() as usize
    }
}
