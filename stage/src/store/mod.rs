//! A world as records: batches and snapshots for a database, and the hash.

mod save;
mod upgrade;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use director::Director;
use npc_runtime::Brains;
use scenes::Scenes;
use world_model::{Damaged, Name, Records, Rows, Schema, Stored, World};

pub use save::{MAX_SAVE, SAVE_MAGIC};

use crate::content::{Authorship, Edition, Editions};
use crate::posted_content::PostedContent;
use crate::receipts::Receipts;
use crate::{ClientSync, Stage, Streaming};

/// The version of the records and saves that this release writes.
pub const FORMAT: u32 = 2;

world_model::stored! { Stage:
    ..world, ..brains, ..scenes, ..director, ..streaming, ..editions, ..posted_content, ..authorship,
    ..client_sync, ..receipts,
}

/// The records in a database's snapshot and later batches, laid end to end, in this format or an earlier one.
pub fn read_records(format: u32, bytes: &[u8]) -> Result<Records, Damaged> {
    if format < FORMAT { upgrade::from_rows(bytes) } else { Records::from_bytes(bytes) }
}

fn write(parts: &[&dyn Stored], rows: Rows) -> Records {
    let mut records = Records::default();
    parts.iter().for_each(|part| part.write(rows, &mut records));
    records
}

impl Stage {
    /// Every record.
    pub fn snapshot(&self) -> Records {
        write(&[self], Rows::All)
    }

    /// The records that writes have changed since the last batch. A snapshot with all later batches restores the world.
    pub fn take_batch(&mut self) -> Records {
        let mut records = Records::default();
        self.flush(&mut records);
        records
    }

    /// For a door that stores no batches: forgets what has changed, which would otherwise pile up.
    pub fn discard_batch(&mut self) {
        self.mark_clean();
    }

    /// The present edition, and those on which something still runs.
    fn editions_in_use(&self) -> BTreeSet<Name> {
        self.brains.editions().into_iter().chain(self.scenes.editions()).chain([self.edition.name().clone()]).collect()
    }

    /// All but the logs, and the editions that have gone out of use since the last edit.
    fn saved(&self) -> Records {
        let mut saved = self.clone();
        if self.editions.earlier().next().is_some() {
            saved.editions.retain(&self.editions_in_use());
        }
        write(&[&saved], Rows::Saved)
    }

    /// A digest of all simulated state. It reads the whole world.
    pub fn hash(&self) -> String {
        let mut records =
            write(&[&self.world, &self.brains, &self.scenes, &self.director, &self.streaming], Rows::Saved);
        // An edition's name is a digest of its source, and whatever runs on an earlier one names that.
        records.put("edition", "", self.edition.name());
        records.digest().to_hex()[..32].into()
    }

    /// Rebuilds a world from its records. No game logic runs.
    pub fn restore(id: &str, records: &Records) -> Result<Self, Damaged> {
        let editions = Editions::restore(records)?;
        let (name, definitions) = editions.present();
        let edition = Edition::stored(name, definitions.clone(), &Schema::default());
        let compile = |(name, definitions)| Edition::stored(name, Arc::new(definitions), &edition.schema);
        let compiled: Vec<_> = editions.earlier().map(compile).chain([edition.clone()]).collect();
        let mut world = World::restore(records, edition.schema.clone())?;
        let libraries = each(&compiled, |edition| &edition.library);
        let trees = compiled.iter().flat_map(|edition| edition.situation_library.trees().chain(edition.plots.trees()));
        let brains = Brains::restore(records, &mut world, &libraries, edition.name(), trees)?;
        Ok(Self {
            id: id.into(),
            brains,
            scenes: Scenes::restore(
                records,
                &world,
                &each(&compiled, |edition| &edition.situation_library),
                edition.situation_library.clone(),
            )?,
            director: Director::restore(records, edition.plots.clone(), &world)?,
            streaming: Streaming::restore(records)?,
            posted_content: PostedContent::restore(records, &world)?,
            authorship: Authorship::restore(records)?,
            client_sync: ClientSync::restore(records)?,
            receipts: Receipts::restore(records)?,
            editions,
            edition,
            world,
        })
    }
}

fn each<T>(editions: &[Arc<Edition>], part: fn(&Edition) -> &Arc<T>) -> BTreeMap<Name, Arc<T>> {
    editions.iter().map(|edition| (edition.name().clone(), part(edition).clone())).collect()
}
