//! A map that is stored as one record for each entry.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use world_model::{Damaged, Records};

/// Cheap to clone.
pub(crate) struct Table<K, V> {
    kind: &'static str,
    rows: imbl::OrdMap<K, Arc<V>>,
    dirty: imbl::OrdSet<K>,
}

impl<K: Clone, V> Clone for Table<K, V> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, rows: self.rows.clone(), dirty: self.dirty.clone() }
    }
}

impl<K: Clone + Ord + Display + FromStr, V: Serialize + DeserializeOwned> Table<K, V> {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, rows: imbl::OrdMap::new(), dirty: imbl::OrdSet::new() }
    }

    pub(crate) fn rows(&self) -> &imbl::OrdMap<K, Arc<V>> {
        &self.rows
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.rows.get(key).map(Arc::as_ref)
    }

    pub(crate) fn insert(&mut self, key: K, row: V) {
        self.dirty.insert(key.clone());
        self.rows.insert(key, Arc::new(row));
    }

    pub(crate) fn remove(&mut self, key: &K) -> Option<Arc<V>> {
        self.rows.remove(key).inspect(|_| _ = self.dirty.insert(key.clone()))
    }

    pub(crate) fn store(&self, records: &mut Records) {
        self.rows.iter().for_each(|(key, row)| records.put(self.kind, key, row));
    }

    pub(crate) fn flush(&mut self, records: &mut Records) {
        self.dirty.iter().for_each(|key| records.set(self.kind, key, self.rows.get(key)));
        self.mark_clean();
    }

    pub(crate) fn mark_clean(&mut self) {
        if !self.dirty.is_empty() {
            self.dirty.clear();
        }
    }

    pub(crate) fn restore(kind: &'static str, records: &Records) -> Result<Self, Damaged> {
        let mut table = Self::new(kind);
        for (name, row) in records.all(kind)? {
            let key = name.parse().map_err(|_| Damaged(format!("record \"{kind}/{name}\" has a bad name")))?;
            table.rows.insert(key, Arc::new(row));
        }
        Ok(table)
    }
}
