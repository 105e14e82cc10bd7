//! History as records. Each block of an entity's tallies is one, of a kind that is named for its stem.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use smallvec::SmallVec;

use super::World;
use super::dirty::DirtyHistory;
use super::history::{History, Occasion};
use super::tallies::{BlockKey, Tallies, put_block, rows_of};
use super::tally_rows::{Partner, Tally, TallyRows, pack, unpack};
use crate::base::{Column, Damaged, EntityId, Key, Name, RecordList, Records, Rows};

const FAMILY: &str = "history";

/// Its labels' endings, and its rows, which number the endings as they are listed here.
#[derive(Serialize, Deserialize)]
struct StoredBlock<Ending, Bytes>(SmallVec<[Ending; 4]>, Bytes);

impl History {
    fn write_block(&self, entity: EntityId, block @ ((stem, first), packed): (BlockKey, &[u8]), list: &mut RecordList) {
        let (mut rows, mut endings) = (rows_of(block), SmallVec::<[u32; 4]>::new());
        for row in &mut rows {
            let place = endings.iter().position(|ending| *ending == row.ending).unwrap_or(endings.len());
            endings.extend((place == endings.len()).then_some(row.ending));
            row.ending = place as u32;
        }
        let (names, renumbered) = (&self.labels.stem(stem).endings, pack(&rows, first));
        let endings = endings.iter().map(|ending| &names[*ending as usize]).collect();
        let record = (!packed.is_empty()).then(|| StoredBlock(endings, serde_bytes::Bytes::new(&renumbered)));
        list.set(Key::Pair(entity.index() as u64, first.0.into()), record);
    }

    pub(super) fn write(&self, rows: Rows, dirty: &DirtyHistory, records: &mut Records) {
        self.occasions.write("occasion", rows, records);
        let mut lists = FxHashMap::<u32, RecordList>::default();
        let mut write =
            |entity, block: (BlockKey, &[u8])| self.write_block(entity, block, lists.entry(block.0.0).or_default());
        if rows == Rows::Changed {
            dirty.labels.iter().for_each(|label| records.set("tally", label, self.world.get(label)));
            for (entity, key) in dirty.tallies.sorted() {
                let block = self.tallies(entity).and_then(|all| all.blocks_from(key).next());
                write(entity, block.filter(|block| block.0 == key).unwrap_or((key, &[])));
            }
        } else {
            self.world.iter().for_each(|(label, tally)| records.put("tally", label, tally));
            for (entity, tallies) in self.tallies.iter() {
                tallies
                    .iter()
                    .flat_map(|all| all.blocks_from(BlockKey::default()))
                    .for_each(|block| write(entity, block));
            }
        }
        for (stem, list) in lists {
            records.append(&format!("{FAMILY}/{}", self.labels.stem(stem).name), list);
        }
    }
}

/// Writes the records of some tallies: each an entity's under a label, with a partner or with nobody.
pub fn write_tallies(tallies: impl IntoIterator<Item = (EntityId, Name, EntityId, Tally)>, records: &mut Records) {
    let mut history = History::default();
    for (entity, label, partner, tally) in
        tallies.into_iter().filter(|(entity, ..)| entity.index() < World::MOST_NUMBERS)
    {
        let label = history.labels.number(&label);
        history.tallies_mut(entity).change(label, [Partner::of(partner)], |_| tally, |_| ());
    }
    history.write(Rows::All, &DirtyHistory::default(), records);
}

impl World {
    /// Adds a stem's blocks to those of each entity. Its number is above theirs.
    fn read_blocks(
        &mut self,
        records: &Records,
        (kind, name): (&str, &str),
        blocks: &mut Column<Vec<u8>>,
    ) -> Result<(), Damaged> {
        let stem = self.history.labels.number_stem(name);
        let (mut numbers, mut rows, mut last) = (FxHashMap::default(), TallyRows::new(), None);
        for record in records.all::<(EntityId, EntityId), StoredBlock<Name, ByteBuf>>(kind) {
            let ((entity, first), StoredBlock(endings, packed)) = record?;
            let (first, misfit) = (Partner(first.index() as u32), || Damaged::misfit(kind, entity));
            let mut number = |ending: Name| {
                let new = |ending: &Name| self.history.labels.number(&format!("{name}{ending}").into());
                *numbers.entry(ending).or_insert_with_key(new)
            };
            let labels: SmallVec<[_; 4]> = endings.into_iter().map(&mut number).collect();
            unpack(&packed, first, &mut rows).filter(|()| last < Some((entity, first))).ok_or_else(misfit)?;
            for row in &mut rows {
                row.ending =
                    labels.get(row.ending as usize).filter(|label| label.stem == stem).ok_or_else(misfit)?.ending;
                row.partner.entity().map(|partner| self.living(partner)).transpose()?;
                last = Some((entity, row.partner));
            }
            put_block(blocks.get_mut(self.living(entity)?), (stem, first), &pack(&rows, first));
        }
        Ok(())
    }

    pub(super) fn restore_history(&mut self, records: &Records) -> Result<(), Damaged> {
        self.history.world = records.all::<Name, Tally>("tally").collect::<Result<_, _>>()?;
        let mut blocks = Column::default();
        records.family(FAMILY).try_for_each(|kind| self.read_blocks(records, kind, &mut blocks))?;
        for entity in self.everyone().clone().iter() {
            if !blocks.get(entity).is_empty() {
                *self.history.tallies_mut(entity) = Tallies::of(&blocks.set(entity, Vec::new()));
            }
        }
        for record in records.all::<u64, Occasion>("occasion") {
            let (number, occasion) = record?;
            occasion.entities().try_for_each(|entity| self.living(entity).map(drop))?;
            self.keep_occasion(number, occasion);
        }
        Ok(())
    }
}
