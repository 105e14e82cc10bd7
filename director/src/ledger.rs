use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use world_model::{Damaged, Name, Records};

/// Stored records of one kind, by name, which knows those that changed since the last flush. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Ledger<V> {
    entries: imbl::OrdMap<Name, Arc<V>>,
    dirty: BTreeSet<Name>,
}

/// A record, and the kind that it is stored under.
pub(crate) trait Entry: Clone + PartialEq + Serialize + DeserializeOwned {
    const KIND: &'static str;
}

impl<V> Default for Ledger<V> {
    fn default() -> Self {
        Self { entries: imbl::OrdMap::new(), dirty: BTreeSet::new() }
    }
}

impl<V: Entry> Ledger<V> {
    pub(crate) fn get(&self, name: &Name) -> Option<&V> {
        self.entries.get(name).map(|entry| &**entry)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Name, &V)> {
        self.entries.iter().map(|(name, entry)| (name, &**entry))
    }

    /// The names of the entries that pass a test, for a caller who will change them.
    pub(crate) fn names(&self, test: impl Fn(&Name, &V) -> bool) -> Vec<Name> {
        self.iter().filter(|(name, entry)| test(name, entry)).map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn set(&mut self, name: &Name, entry: Option<V>) {
        if self.get(name) != entry.as_ref() {
            self.dirty.insert(name.clone());
            match entry {
                Some(entry) => self.entries.insert(name.clone(), Arc::new(entry)),
                None => self.entries.remove(name),
            };
        }
    }

    pub(crate) fn store(&self, records: &mut Records) {
        self.iter().for_each(|(name, entry)| records.put(V::KIND, name, entry));
    }

    pub(crate) fn flush(&mut self, records: &mut Records) {
        std::mem::take(&mut self.dirty).iter().for_each(|name| records.set(V::KIND, name, self.get(name)));
    }

    pub(crate) fn mark_clean(&mut self) {
        self.dirty.clear();
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let entries = records.all::<V>(V::KIND)?.into_iter().map(|(name, entry)| (Name::new(name), Arc::new(entry)));
        Ok(Self { entries: entries.collect(), dirty: BTreeSet::new() })
    }
}
