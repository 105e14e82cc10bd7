use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use world_model::{Damaged, Name, Records};

/// Stored records of one kind, which knows those that changed since the last flush. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Ledger<V: Entry> {
    kind: Name,
    entries: imbl::OrdMap<V::Key, Arc<V>>,
    dirty: imbl::OrdSet<V::Key>,
}

/// A record, and the kind that it is stored under.
pub(crate) trait Entry: Clone + PartialEq + Serialize + DeserializeOwned {
    const KIND: &'static str;
    type Key: RecordName;
}

/// What tells the records of one kind apart. It is stored as JSON, unless it is text already.
pub(crate) trait RecordName: Clone + Ord + Serialize + DeserializeOwned {
    fn write(&self) -> String {
        serde_json::json!(self).to_string()
    }

    fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}

impl RecordName for u64 {}

impl RecordName for Vec<solver::Members> {}

impl RecordName for Name {
    fn write(&self) -> String {
        self.to_string()
    }

    fn read(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

impl<V: Entry> Default for Ledger<V> {
    fn default() -> Self {
        Self { kind: Name::fixed(V::KIND), entries: imbl::OrdMap::new(), dirty: imbl::OrdSet::new() }
    }
}

impl<V: Entry> Ledger<V> {
    /// For the records that belong to one story or watch. Its name is quoted, so that none is the start of another.
    pub(crate) fn of(owner: &Name) -> Self {
        Self { kind: format!("{}/{}", V::KIND, serde_json::json!(owner)).into(), ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn get(&self, name: &V::Key) -> Option<&V> {
        self.entries.get(name).map(|entry| &**entry)
    }

    pub(crate) fn last_name(&self) -> Option<&V::Key> {
        self.entries.get_max().map(|(name, _)| name)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&V::Key, &V)> {
        self.entries.iter().map(|(name, entry)| (name, &**entry))
    }

    /// The names of the entries that pass a test, for a caller who will change them.
    pub(crate) fn names(&self, test: impl Fn(&V::Key, &V) -> bool) -> Vec<V::Key> {
        self.iter().filter(|(name, entry)| test(name, entry)).map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn set(&mut self, name: &V::Key, entry: Option<V>) {
        if self.get(name) != entry.as_ref() {
            self.dirty.insert(name.clone());
            match entry {
                Some(entry) => self.entries.insert(name.clone(), entry.into()),
                None => self.entries.remove(name),
            };
        }
    }

    pub(crate) fn clear(&mut self) {
        self.dirty.extend(std::mem::take(&mut self.entries).into_iter().map(|(name, _)| name));
    }

    pub(crate) fn store(&self, records: &mut Records) {
        self.iter().for_each(|(name, entry)| records.put(&self.kind, name.write(), entry));
    }

    /// Without `records`, only forgets what has changed.
    pub(crate) fn flush(&mut self, records: Option<&mut Records>) {
        if !self.dirty.is_empty()
            && let (dirty, Some(records)) = (std::mem::take(&mut self.dirty), records)
        {
            dirty.iter().for_each(|name| records.set(&self.kind, name.write(), self.get(name)));
        }
    }

    /// Fills an empty one.
    pub(crate) fn restored(mut self, records: &Records) -> Result<Self, Damaged> {
        for (name, entry) in records.all::<V>(&self.kind)? {
            let key = V::Key::read(name).ok_or_else(|| Damaged(format!("record {}/{name} is misnamed", self.kind)))?;
            self.entries.insert(key, entry.into());
        }
        Ok(self)
    }
}
