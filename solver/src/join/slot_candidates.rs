//! Who may have each slot, whoever else is cast. It is worked out as it is asked about: the sets for 4,096 entities at a
//! time, and the other tests for 64.

use world_model::EntityId;
use world_model::base::ones;

use super::Join;
use super::sheet::Block;
use crate::Access;
use crate::problem::IdRange;

/// A sample ends once it has tested so many entities, or so many words.
const SAMPLE: (u32, usize) = (40, 6);

impl Join<'_> {
    /// Those of word `n` who may have the slot.
    #[inline]
    pub(super) fn open(&mut self, slot: usize, n: usize) -> u64 {
        let block = self.sheet.block(slot, n / 64);
        if block.examined >> (n % 64) & 1 == 1 { block.open[n % 64] } else { self.examine(slot, n, u64::MAX) }
    }

    #[inline]
    pub(super) fn is_open_to(&mut self, slot: usize, entity: EntityId) -> bool {
        let (n, bit) = (entity.index() / 64, 1 << (entity.index() % 64));
        let block = self.sheet.block(slot, n / 64);
        bit & if block.examined >> (n % 64) & 1 == 1 { block.open[n % 64] } else { self.examine(slot, n, bit) } != 0
    }

    /// For an entity to whom the slot was open.
    #[inline]
    pub(super) fn shut(&mut self, slot: usize, entity: EntityId) {
        self.sheet.block(slot, entity.index() / 4096).open[entity.index() / 64 % 64] &= !(1 << (entity.index() % 64));
    }

    #[inline]
    fn range(&self, slot: usize) -> IdRange {
        self.focus.filter(|(focused, _)| *focused == slot).map_or(IdRange::ALL, |(_, range)| range)
    }

    #[inline]
    fn filled(&mut self, slot: usize, block: usize) -> &mut Block {
        if !self.sheet.block(slot, block).filled {
            self.fill(slot, block);
        }
        self.sheet.block(slot, block)
    }

    #[inline(never)]
    fn fill(&mut self, slot: usize, number: usize) {
        self.budget.spend(16);
        let (range, block) = (self.range(slot), self.sheet.block(slot, number));
        self.criteria[slot].block_in_sets(number, &mut block.open);
        if range != IdRange::ALL {
            block.open.iter_mut().enumerate().for_each(|(n, word)| *word &= range.word(64 * number + n));
        }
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
            let failing = ones(open).filter(|place| !self.passes(cheap, EntityId::from_index(64 * n + place)));
            open = failing.fold(open, |open, place| open & !(1 << place));
        }
        let block = self.sheet.block(slot, n / 64);
        (block.open[n % 64], block.vetted[n % 64]) = (open, 0);
        block.examined |= 1 << (n % 64);
        open
    }

    fn passes(&mut self, clauses: &[usize], entity: EntityId) -> bool {
        let (plan, problem) = (self.plan, self.problem);
        let mut clauses = clauses.iter().map(|&clause| &plan.clauses[clause]);
        clauses.all(|clause| problem.waives(clause.condition) || self.reader.holds_for(clause, entity))
    }

    /// The rules and the costly tests, which are put off until the slot's member is in a whole cast.
    pub(super) fn vet(&mut self, slot: usize) -> bool {
        let (role, entity) = (self.slot_plan.slots[slot].role, self.members[slot]);
        let (n, bit) = (entity.index() / 64, 1 << (entity.index() % 64));
        let passes = self.sheet.block(slot, n / 64).vetted[n % 64] & bit != 0
            || (!self.problem.live || self.problem.rules.access(role, entity) != Access::Barred)
                && self.passes(&self.plan.roles[role].costly, entity);
        self.sheet.block(slot, n / 64).vetted[n % 64] |= if passes { bit } else { 0 };
        passes
    }

    /// Adds to the sheet's `numbers` those of the words in which the slot may have candidates.
    pub(super) fn list_words(&mut self, slot: usize) {
        let (criteria, range) = (&self.criteria[slot], self.range(slot));
        for block in range.blocks(criteria.blocks) {
            let (mut used, first) = (criteria.used(block) & range.used_words(block), 64 * block as u32);
            self.sheet.numbers.extend((0..used.count_ones()).map(|_| {
                let word = used.trailing_zeros();
                used &= used - 1;
                first + word
            }));
        }
    }

    #[inline]
    fn used(&self, slot: usize, block: usize) -> u64 {
        self.criteria[slot].used(block) & self.range(slot).used_words(block)
    }

    /// In how many words the slot may have candidates, and about how many it has.
    pub(super) fn estimate(&mut self, slot: usize) -> (usize, f64) {
        let blocks = self.range(slot).blocks(self.criteria[slot].blocks);
        let words = blocks.map(|block| self.used(slot, block).count_ones() as usize).sum::<usize>();
        if words == 0 {
            return (0, 0.0);
        }
        // Near the focus lie the words that will be asked about anyway.
        let first = self.next_used(slot, self.focus.map_or(0, |(_, focus)| focus.first / 64));
        let (block, mut seen, mut tested, mut passed) = (first / 64, 0, 0, 0);
        let in_sets = self.filled(slot, block).open.iter().map(|word| word.count_ones()).sum::<u32>();
        let in_sets = f64::from(in_sets) * words as f64 / f64::from(self.used(slot, block).count_ones());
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
        let (mut block, mut used) = (n / 64, self.used(slot, n / 64) & u64::MAX << (n % 64));
        while used == 0 {
            block = if block + 1 < self.criteria[slot].blocks { block + 1 } else { 0 };
            used = self.used(slot, block);
        }
        64 * block + used.trailing_zeros() as usize
    }
}
