use std::cell::Cell;

use world_model::base::job;

/// The work that a preview may do unless it says otherwise: a few seconds' worth.
pub const DEFAULT_BUDGET: u64 = 100_000_000;

const BETWEEN_CHECKPOINTS: u64 = 100_000;

/// Counts work, so that the same question always gets the same answer. A unit is about one test of one candidate.
pub(crate) struct Budget {
    limit: u64,
    spent: Cell<u64>,
    /// The limit, or before that the next checkpoint, so that `is_spent` has one number to test.
    pause_at: Cell<u64>,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        job::checkpoint();
        Self { limit, spent: Cell::new(0), pause_at: Cell::new(limit.min(BETWEEN_CHECKPOINTS)) }
    }

    #[inline]
    pub fn spend(&self, work: u64) {
        self.spent.set(self.spent.get().saturating_add(work));
    }

    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent() >= self.pause_at.get() && self.pause()
    }

    #[cold]
    fn pause(&self) -> bool {
        job::checkpoint();
        self.pause_at.set(self.limit.min(self.spent().saturating_add(BETWEEN_CHECKPOINTS)));
        self.spent() >= self.limit
    }

    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent())
    }

    /// Makes whatever is being worked on end without an answer.
    pub fn forfeit(&self) {
        self.spend(self.left());
    }

    /// Lets `work` spend at most `most` of what is left.
    pub fn portion<T>(&self, most: u64, work: impl FnOnce(&Self) -> T) -> T {
        let portion = Self::new(most.min(self.left()));
        let result = work(&portion);
        self.spend(portion.spent());
        result
    }
}
