//! A world as records: batches and snapshots for a database, and the hash.

mod save;
mod table;
mod upgrade;

use std::collections::BTreeMap;
use std::sync::Arc;

use director::Director;
use npc_runtime::Brains;
use scenes::Scenes;
use serde::{Deserialize, Serialize};
use world_model::{Damaged, Json, Name, Records, Schema, World};

pub use save::{MAX_SAVE, SAVE_MAGIC};
pub(crate) use table::Table;

use crate::content::{Authorship, Edition};
use crate::ledger::{self, Ledger};
use crate::receipts::Receipts;
use crate::{Stage, Telling};

/// The version of the records and saves that this release writes.
pub const FORMAT: u32 = 2;

/// Records whose kinds start so are logs and the like, which neither a save nor the hash has.
const LOGS: &str = "log-";

#[derive(Serialize, Deserialize)]
struct Head {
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
        let mut records = self.simulated();
        self.world.store_log(&mut records);
        self.ledger.store(&mut records);
        self.authorship.store(&mut records);
        self.telling.store(&mut records);
        self.receipts.store(&mut records);
        records.0.retain(|_, text| text.is_some());
        records
    }

    /// The records that writes have changed since the last batch. A snapshot with all later batches restores the world.
    pub fn take_batch(&mut self) -> Records {
        let mut records = self.upgrade.take().map(Arc::unwrap_or_clone).unwrap_or_default();
        if self.stored_edition.as_ref() != Some(self.edition.name()) {
            self.stored_edition = Some(self.edition.name().clone());
            self.store_editions(&mut records);
        }
        self.world.flush(&mut records);
        self.brains.flush(&mut records);
        self.scenes.flush(&self.world, &mut records);
        self.director.flush(&mut records);
        self.ledger.flush(&mut records);
        self.authorship.flush(&mut records);
        self.telling.flush(&mut records);
        self.receipts.flush(&mut records);
        records
    }

    /// For a door that stores no batches: forgets what has changed, which would otherwise pile up.
    pub fn discard_batch(&mut self) {
        self.upgrade = None;
        self.world.mark_clean();
        self.brains.mark_clean();
        self.scenes.mark_clean();
        self.director.mark_clean();
        self.authorship.mark_clean();
        self.receipts.mark_clean();
    }

    fn store_editions(&self, records: &mut Records) {
        records.put("stage", "", &Head { format: FORMAT, edition: self.edition.name().clone() });
        // One record for them all, so that a batch replaces those that are no longer in use.
        let sources: BTreeMap<_, _> =
            self.editions_in_use().map(|edition| (edition.name(), edition.source())).collect();
        records.put("editions", "", &sources);
    }

    fn simulated(&self) -> Records {
        let mut records = Records::default();
        self.store_editions(&mut records);
        self.world.store(&mut records);
        self.brains.store(&mut records);
        self.scenes.store(&self.world, &mut records);
        self.director.store(&mut records);
        records
    }

    /// A digest of all simulated state. It reads the whole world.
    pub fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (key, text) in
            self.simulated().0.iter().filter(|(key, _)| !key.starts_with(LOGS) && !key.starts_with(ledger::KIND))
        {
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
        let head: Head = records.get("stage", "")?.ok_or_else(missing)?;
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
        let trees = editions.values().flat_map(|edition| edition.playbook.trees().chain(edition.plots.trees()));
        let brains = Brains::restore(records, &mut world, &libraries, edition.name(), trees)?;
        Ok(Self {
            id: id.into(),
            brains,
            scenes: Scenes::restore(
                records,
                &world,
                &each(&editions, |edition| &edition.playbook),
                edition.playbook.clone(),
            )?,
            director: Director::restore(records, edition.plots.clone(), &world)?,
            ledger: Ledger::restore(records, &world)?,
            authorship: Authorship::restore(records)?,
            telling: Telling::restore(records)?,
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
