use super::Shared;

const PAGE: usize = 1024;

/// The keys of the records that have changed, where a `Table` would cost too much. Cheap to add to, and to clone.
#[derive(Clone)]
pub struct Marks<K> {
    full: Vec<Shared<Vec<K>>>,
    open: Vec<K>,
    /// How many pages were left when repeats were last taken out.
    distinct: usize,
}

impl<K> Default for Marks<K> {
    fn default() -> Self {
        Self { full: Vec::new(), open: Vec::new(), distinct: 0 }
    }
}

impl<K: Clone + Ord> Marks<K> {
    #[inline]
    pub fn mark(&mut self, key: K) {
        self.open.push(key);
        if self.open.len() == PAGE {
            self.turn_page();
        }
    }

    #[cold]
    fn turn_page(&mut self) {
        self.full.push(Shared::new(std::mem::take(&mut self.open)));
        // A long step comes by the same keys again and again.
        if self.full.len() > 2 * self.distinct + 64 {
            self.full = self.sorted().chunks(PAGE).map(|page| Shared::new(page.to_vec())).collect();
            self.distinct = self.full.len();
        }
    }

    /// Each once.
    pub fn sorted(&self) -> Vec<K> {
        let mut keys: Vec<_> = self.full.iter().flat_map(|page| page.iter()).chain(&self.open).cloned().collect();
        keys.sort();
        keys.dedup();
        keys
    }

    #[inline]
    pub fn clear(&mut self) {
        self.full.clear();
        self.open.clear();
        self.distinct = 0;
    }
}
