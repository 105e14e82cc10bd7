use std::fmt::Display;
use std::ops::Deref;

use serde::Serialize;
use world_model::Records;

/// Rows that know which of them have changed since the last flush.
#[derive(Clone)]
pub(crate) struct Table<K, V> {
    rows: imbl::OrdMap<K, V>,
    /// With whether the row was there at the last flush. One that came and went since leaves nothing behind.
    dirty: imbl::OrdMap<K, bool>,
}

/// Which rows to write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rows {
    All,
    Dirty,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { rows: imbl::OrdMap::new(), dirty: imbl::OrdMap::new() }
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = imbl::OrdMap<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

impl<K: Ord + Clone + Display, V: Clone> Table<K, V> {
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let before = self.rows.insert(key.clone(), value);
        self.dirty.entry(key).or_insert(before.is_some());
        before
    }

    pub fn edit(&mut self, key: &K) -> Option<&mut V> {
        let row = self.rows.get_mut(key)?;
        self.dirty.entry(key.clone()).or_insert(true);
        Some(row)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let before = self.rows.remove(key)?;
        if !*self.dirty.entry(key.clone()).or_insert(true) {
            self.dirty.remove(key);
        }
        Some(before)
    }

    pub fn write<'t, R: Serialize>(
        &'t self,
        rows: Rows,
        kind: &str,
        records: &mut Records,
        record: impl Fn(&'t V) -> R,
    ) {
        match rows {
            Rows::All => self.rows.iter().for_each(|(key, row)| records.put(kind, key, &record(row))),
            Rows::Dirty => self.dirty.keys().for_each(|key| records.set(kind, key, self.rows.get(key).map(&record))),
        }
    }

    pub fn mark_clean(&mut self) {
        if !self.dirty.is_empty() {
            self.dirty.clear();
        }
    }
}

impl<V: Clone> Table<u64, V> {
    /// Adds a last row. If there are then more than `most`, it drops and returns the first.
    pub fn push_bounded(&mut self, value: V, most: usize) -> Option<V> {
        self.insert(self.rows.get_max().map_or(0, |(last, _)| last.saturating_add(1)), value);
        let first = self.rows.get_min().filter(|_| self.rows.len() > most)?.0;
        self.remove(&first)
    }
}
