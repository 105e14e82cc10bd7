//! History as records. Each block of an entity's tallies is one, as it is packed in memory.

use rustc_hash::FxHashMap;
use serde_bytes::Bytes;

use super::World;
use super::dirty::DirtyHistory;
use super::history::{History, Occasion};
use super::labels::Labels;
use super::tallies::{BlockKey, Tallies, put_block};
use super::tally_rows::{Partner, Tally, TallyRows, unpack};
use crate::base::{Damaged, EntityId, Key, Name, RecordList, Records, Rows, Stored};

/// A family of kinds, with one for each stem's number. The blocks of one stem are alike, and so compress well together.
const FAMILY: &str = "history";

/// The second of a pair packs best if it is near the first.
fn record_key(entity: EntityId, first: Partner) -> Key<'static> {
    Key::Pair(entity.index() as u64, entity.index() as u64 + u64::from(first.0))
}

impl History {
    pub(super) fn write(&self, rows: Rows, dirty: &DirtyHistory, records: &mut Records) {
        self.occasions.write("occasion", rows, records);
        self.labels.write(rows, records);
        let mut lists = FxHashMap::<u32, RecordList>::default();
        let mut write = |entity, (stem, first): BlockKey, packed: Option<&[u8]>| {
            lists.entry(stem).or_default().set(record_key(entity, first), packed.map(Bytes::new));
        };
        if rows == Rows::Changed {
            dirty.labels.iter().for_each(|label| records.set("tally", label, self.world.get(label)));
            for (entity, key) in dirty.tallies.sorted() {
                let block = self.tallies(entity).and_then(|all| all.blocks_from(key).next());
                write(entity, key, block.filter(|block| block.0 == key).map(|block| block.1));
            }
        } else {
            self.world.iter().for_each(|(label, tally)| records.put("tally", label, tally));
            for (entity, tallies) in self.tallies.iter() {
                let blocks = tallies.iter().flat_map(|all| all.blocks_from(BlockKey::default()));
                blocks.for_each(|(key, packed)| write(entity, key, Some(packed)));
            }
        }
        lists.into_iter().for_each(|(stem, list)| records.append(&format!("{FAMILY}/{stem}"), list));
    }
}

/// Writes the records of some tallies: each an entity's under a label, with a partner or with nobody.
pub fn write_tallies(tallies: impl IntoIterator<Item = (EntityId, Name, EntityId, Tally)>, records: &mut Records) {
    let (mut history, is_number) = (History::default(), |entity: EntityId| entity.index() < World::MOST_NUMBERS);
    for (entity, label, partner, tally) in tallies
        .into_iter()
        .filter(|(entity, _, partner, _)| is_number(*entity) && (is_number(*partner) || *partner == EntityId::NOBODY))
    {
        let label = history.labels.number(&label);
        history.tallies_mut(entity).change(label, [Partner::of(entity, partner)], |_| tally, |_| ());
    }
    history.write(Rows::All, &DirtyHistory::default(), records);
}

impl World {
    fn restore_tallies(&mut self, records: &Records) -> Result<(), Damaged> {
        let (mut blocks, mut rows) = (Vec::new(), TallyRows::new());
        for (stem, endings) in (0..).zip(self.history.labels.counts()) {
            let (kind, mut last) = (format!("{FAMILY}/{stem}"), None);
            for record in records.all::<(EntityId, EntityId), &Bytes>(&kind) {
                let ((entity, second), packed) = record?;
                let misfit = || Damaged::misfit(&kind, entity);
                let first = Partner(second.index().checked_sub(entity.index()).ok_or_else(misfit)? as u32);
                unpack(packed, first, &mut rows).filter(|()| last < Some((entity, first))).ok_or_else(misfit)?;
                for row in &rows {
                    ((row.ending as usize) < endings).then_some(()).ok_or_else(misfit)?;
                    row.partner.entity(entity).map(|partner| self.living(partner)).transpose()?;
                }
                last = Some((entity, rows.last().ok_or_else(misfit)?.partner));
                blocks.push((self.living(entity)?, (stem, first), packed));
            }
        }
        blocks.sort_by_key(|(entity, ..)| *entity);
        let mut bytes = Vec::new();
        for own in blocks.chunk_by(|a, b| a.0 == b.0) {
            bytes.clear();
            own.iter().for_each(|(_, key, packed)| put_block(&mut bytes, *key, packed));
            *self.history.tallies_mut(own[0].0) = Tallies::of(&bytes);
        }
        Ok(())
    }

    pub(super) fn restore_history(&mut self, records: &Records) -> Result<(), Damaged> {
        self.history.world = records.all::<Name, Tally>("tally").collect::<Result<_, _>>()?;
        self.history.labels = Labels::restore(records)?;
        self.restore_tallies(records)?;
        for record in records.all::<u64, Occasion>("occasion") {
            let (number, occasion) = record?;
            occasion.entities().try_for_each(|entity| self.living(entity).map(drop))?;
            self.keep_occasion(number, occasion);
        }
        Ok(())
    }
}
