//! The source of the present edition, and how each earlier one that is still in use differs from the one after it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::{Damaged, Definitions, Json, Name, Records, Rows, Single, Stored, Table};

/// A family of kinds, with one for each section.
const DEFINITION: &str = "definition";
const EARLIER: &str = "earlier-edition";
const PRESENT: &str = "edition/";

/// By section and name, a definition as it was, or `None` if there was none.
type Differences = BTreeMap<Name, BTreeMap<Name, Option<(Json,)>>>;

#[derive(Clone, Serialize, Deserialize)]
struct Earlier {
    name: Name,
    differences: Differences,
}

impl Earlier {
    fn new(name: Name, own: &Definitions, next: &Definitions) -> Arc<Self> {
        let mut differences = Differences::new();
        for (section, name) in own.differences(next) {
            let was = own.get(section, name).map(|node| (node.to_json(),));
            differences.entry(section.into()).or_default().insert(name.clone(), was);
        }
        Arc::new(Self { name, differences })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Editions {
    name: Single<Name>,
    definitions: Arc<Definitions>,
    /// As they were at `mark_clean`.
    clean: Arc<Definitions>,
    /// The oldest first.
    earlier: Table<u64, Arc<Earlier>>,
}

impl Editions {
    /// The one that was present becomes an earlier one.
    pub(crate) fn push(&mut self, name: &Name, definitions: &Arc<Definitions>) {
        let before = std::mem::replace(&mut *self.name, name.clone());
        self.earlier.insert(self.earlier.next_key(), Earlier::new(before, &self.definitions, definitions));
        self.definitions = definitions.clone();
    }

    /// Drops all earlier ones but these.
    pub(crate) fn retain(&mut self, in_use: &BTreeSet<Name>) {
        let (mut next, mut has_gap) = (Definitions::clone(&self.definitions), false);
        for (key, name, definitions) in self.clone().numbered() {
            if !in_use.contains(name) || *name == *self.name {
                has_gap = self.earlier.remove(&key).is_some();
                continue;
            }
            if std::mem::take(&mut has_gap) {
                self.earlier.insert(key, Earlier::new(name.clone(), &definitions, &next));
            }
            next = definitions;
        }
    }

    fn numbered(&self) -> impl Iterator<Item = (u64, &Name, Definitions)> {
        let mut definitions = Definitions::clone(&self.definitions);
        self.earlier.iter().rev().map(move |(key, earlier)| {
            for (section, all) in &earlier.differences {
                all.iter().for_each(|(name, was)| definitions.set_json(section, name, was.as_ref().map(|was| &was.0)));
            }
            (*key, &earlier.name, definitions.clone())
        })
    }

    pub(crate) fn present(&self) -> (&Name, &Arc<Definitions>) {
        (&self.name, &self.definitions)
    }

    /// The latest first.
    pub(crate) fn earlier(&self) -> impl Iterator<Item = (&Name, Definitions)> {
        self.numbered().map(|(_, name, definitions)| (name, definitions))
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let (mut restored, mut definitions) = (Self::default(), Definitions::default());
        restored.name.read(PRESENT, records)?;
        if restored.name.is_empty() {
            return Err(Damaged("its content is missing".into()));
        }
        for (kind, section) in records.family(DEFINITION) {
            for record in records.all::<Name, Json>(kind) {
                record.map(|(name, json)| definitions.set_json(section, &name, Some(&json)))?;
            }
        }
        restored.definitions = Arc::new(definitions);
        restored.earlier.read(EARLIER, records)?;
        restored.mark_clean();
        Ok(restored)
    }
}

impl Stored for Editions {
    fn write(&self, rows: Rows, records: &mut Records) {
        self.name.write(PRESENT, rows, records);
        self.earlier.write(EARLIER, rows, records);
        let (none, present) = (Arc::default(), &self.definitions);
        let stored = if rows == Rows::Changed { &self.clean } else { &none };
        if !Arc::ptr_eq(stored, present) {
            for (section, name) in present.differences(stored) {
                records.set(&format!("{DEFINITION}/{section}"), name, present.get(section, name).map(|n| n.to_json()));
            }
        }
    }

    fn mark_clean(&mut self) {
        self.name.mark_clean();
        self.earlier.mark_clean();
        self.clean = self.definitions.clone();
    }
}
