//! A world as records: batches and snapshots for a database, and the hash.

mod save;
mod upgrade;

use std::collections::BTreeMap;
use std::sync::Arc;

use director::Director;
use npc_runtime::Brains;
use scenes::Scenes;
use serde::{Deserialize, Serialize};
use world_model::{Damaged, Json, Name, Records, Rows, Schema, Stored, World};

pub use save::{MAX_SAVE, SAVE_MAGIC};

use crate::content::{Authorship, Edition};
use crate::posted_content::PostedContent;
use crate::receipts::Receipts;
use crate::{ClientSync, Stage};

/// The version of the records and saves that this release writes.
pub const FORMAT: u32 = 2;

world_model::stored!(Stage: ..world, ..brains, ..scenes, ..director, ..posted_content, ..authorship, ..client_sync, ..receipts,);

#[derive(Serialize, Deserialize)]
struct StageHead {
    format: u32,
    edition: Name,
}

fn newer(format: u32) -> Damaged {
    Damaged(format!(
        "it is of format {format}, and this release reads up to format {FORMAT}; use a newer release of Callboard"
    ))
}

impl Stage {
    /// Every record.
    pub fn snapshot(&self) -> Records {
        self.records(&[self], Rows::All)
    }

    /// The records that writes have changed since the last batch. A snapshot with all later batches restores the world.
    pub fn take_batch(&mut self) -> Records {
        let mut records = self.upgrade.take().map(Arc::unwrap_or_clone).unwrap_or_default();
        if self.stored_edition.as_ref() != Some(self.edition.name()) {
            self.stored_edition = Some(self.edition.name().clone());
            self.store_editions(&mut records);
        }
        self.flush(&mut records);
        records
    }

    /// For a door that stores no batches: forgets what has changed, which would otherwise pile up.
    pub fn discard_batch(&mut self) {
        self.upgrade = None;
        self.mark_clean();
    }

    fn store_editions(&self, records: &mut Records) {
        records.put("stage", "", &StageHead { format: FORMAT, edition: self.edition.name().clone() });
        // One record for them all, so that a batch replaces those that are no longer in use.
        let sources: BTreeMap<_, _> =
            self.editions_in_use().map(|edition| (edition.name(), edition.source())).collect();
        records.put("editions", "", &sources);
    }

    /// The editions in use, and the records of these parts.
    fn records(&self, parts: &[&dyn Stored], rows: Rows) -> Records {
        let mut records = Records::default();
        self.store_editions(&mut records);
        parts.iter().for_each(|part| part.write(rows, &mut records));
        records.0.retain(|_, text| text.is_some());
        records
    }

    /// A digest of all simulated state. It reads the whole world.
    pub fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (key, text) in &self.records(&[&self.world, &self.brains, &self.scenes, &self.director], Rows::Saved).0 {
            for part in text.iter().flat_map(|text| [key, text]) {
                hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
            }
        }
        hasher.finalize().to_hex()[..32].into()
    }

    /// Rebuilds a world from its records. No game logic runs.
    pub fn restore(id: &str, records: &Records) -> Result<Self, Damaged> {
        let format = records.get::<Json>("stage", "")?.and_then(|head| head["format"].as_u64()).unwrap_or(0);
        if format > u64::from(FORMAT) {
            return Err(newer(format as u32));
        }
        if format == 1 {
            let (batch, mut upgraded) = (upgrade::from_format_1(records)?, records.clone());
            upgraded.apply(batch.clone());
            return Ok(Self {
                upgrade: Some(Arc::new(batch)),
                stored_edition: None,
                ..Self::restore_present(id, &upgraded)?
            });
        }
        Self::restore_present(id, records)
    }

    fn restore_present(id: &str, records: &Records) -> Result<Self, Damaged> {
        let missing = || Damaged("its content is missing".into());
        let head: StageHead = records.get("stage", "")?.ok_or_else(missing)?;
        let sources: BTreeMap<Name, Json> = records.get("editions", "")?.ok_or_else(missing)?;
        let edition =
            Edition::stored(&head.edition, sources.get(&head.edition).ok_or_else(missing)?, &Schema::default());
        let compile = |(name, source): (&Name, &Json)| {
            (
                name.clone(),
                if *name == head.edition { edition.clone() } else { Edition::stored(name, source, &edition.schema) },
            )
        };
        let editions: BTreeMap<Name, Arc<Edition>> = sources.iter().map(compile).collect();
        let mut world = World::restore(records, edition.schema.clone())?;
        let libraries = each(&editions, |edition| &edition.library);
        let trees =
            editions.values().flat_map(|edition| edition.situation_library.trees().chain(edition.plots.trees()));
        let brains = Brains::restore(records, &mut world, &libraries, edition.name(), trees)?;
        Ok(Self {
            id: id.into(),
            brains,
            scenes: Scenes::restore(
                records,
                &world,
                &each(&editions, |edition| &edition.situation_library),
                edition.situation_library.clone(),
            )?,
            director: Director::restore(records, edition.plots.clone(), &world)?,
            posted_content: PostedContent::restore(records, &world)?,
            authorship: Authorship::restore(records)?,
            client_sync: ClientSync::restore(records)?,
            receipts: Receipts::restore(records)?,
            stored_edition: Some(head.edition.clone()),
            upgrade: None,
            earlier: Arc::new(editions),
            edition,
            world,
        })
    }
}

fn each<T>(editions: &BTreeMap<Name, Arc<Edition>>, part: fn(&Edition) -> &Arc<T>) -> BTreeMap<Name, Arc<T>> {
    editions.iter().map(|(name, edition)| (name.clone(), part(edition).clone())).collect()
}
