//! What is kept about content beside its meaning. None of it is in the hash.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use world_model::{Damaged, Records, Table};

use super::Conflict;
use super::files::Given;

/// The one row of `files`.
#[derive(Serialize, Deserialize)]
struct MergedFiles {
    version: Option<u64>,
    /// A `Given`, which is read only when the files have changed.
    #[serde(with = "world_model::base::json_text")]
    given: Box<RawValue>,
}

#[derive(Clone, Default)]
pub(crate) struct Authorship {
    /// The YAML of each situation that was written in it.
    sources: Table<String, String>,
    /// The same for the other definitions, by `SECTION/NAME`.
    other_sources: Table<String, String>,
    /// The YAML of an entity or of a type's links, with a digest of the postings that it was written for.
    posted_sources: Table<String, (u64, String)>,
    /// Empty in a world from the first release, which did not note what its files gave.
    files: Table<u8, Arc<MergedFiles>>,
    /// By id.
    pub(crate) conflicts: Table<u64, Conflict>,
    /// One row, so that an id is not given again once its conflict is closed.
    last_conflict: Table<u8, u64>,
}

world_model::stored! { Authorship:
    "source" => sources,
    "other-source" => other_sources,
    "posted-source" => posted_sources,
    "files" => files,
    "log-conflict" => conflicts,
    "log-last-conflict" => last_conflict,
}

impl Authorship {
    pub(crate) fn new() -> Self {
        let mut new = Self::default();
        new.set_given(None, &Given::default());
        new
    }

    /// The YAML in which a definition was written.
    pub(super) fn source(&self, section: &str, name: &str) -> Option<&str> {
        let found = match section {
            "situations" => self.sources.get(name),
            _ => self.other_sources.get(&format!("{section}/{name}")),
        };
        found.map(String::as_str)
    }

    pub(super) fn set_source(&mut self, section: &str, name: &str, text: Option<String>) {
        match section {
            "situations" => self.sources.set(&name.to_owned(), text),
            _ => self.other_sources.set(&format!("{section}/{name}"), text),
        }
    }

    pub(super) fn posted_source(&self, section: &str, name: &str) -> Option<&(u64, String)> {
        self.posted_sources.get(&format!("{section}/{name}"))
    }

    pub(super) fn set_posted_source(&mut self, section: &str, name: &str, source: Option<(u64, String)>) {
        self.posted_sources.set(&format!("{section}/{name}"), source);
    }

    /// A digest of the files that were last merged.
    pub(super) fn version(&self) -> Option<u64> {
        self.files.get(&0)?.version
    }

    pub(super) fn given(&self) -> Option<Given> {
        serde_json::from_str(self.files.get(&0)?.given.get()).ok()
    }

    pub(super) fn set_given(&mut self, version: Option<u64>, given: &Given) {
        self.files
            .insert(0, Arc::new(MergedFiles { version, given: to_raw_value(given).expect("it has text keys only") }));
    }

    pub(super) fn next_conflict(&mut self) -> u64 {
        let id = self.last_conflict.get(&0).map_or(1, |last| last + 1);
        self.last_conflict.insert(0, id);
        id
    }

    /// A load is an edit like any other: it changes neither what the files last gave, nor what was kept.
    pub(crate) fn carry_over(&mut self, before: &Self) {
        self.conflicts = before.conflicts.clone();
        self.last_conflict = before.last_conflict.clone();
        if before.version().is_some() {
            self.files = before.files.clone();
        }
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        restored.read_tables(records).map(|()| restored)
    }
}
