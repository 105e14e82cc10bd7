//! How often and how lately things happened, by label: in the world, for each entity, and for each pair. It is exact.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::dirty::DirtyHistory;
use super::tallies::{Tallies, Tally, TallyKey, TallyRow};
use super::{Aspect, Expiry, World};
use crate::base::{
    Damaged, EntityId, EntitySet, Name, NarrowColumn, OrdMap, OrdSet, RecordList, Records, Rows, Shared, SharedMap,
    Table, Time,
};

/// An occasion with more than this many on both sides is kept whole, since its pairs grow with the square.
const CROWD: usize = 16;

/// Whose own tallies an occasion adds to. Its pairs are counted in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counts {
    World,
    /// Each of those who took part.
    Each,
    /// Those who took part have been counted before, and now have new partners.
    PairsOnly,
}

/// Something that happened to each of `who`, together with each other one of `with`. Both are in creation order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Occasion {
    label: Name,
    counts: Counts,
    time: Time,
    expires: Time,
    who: Vec<EntityId>,
    with: Vec<EntityId>,
    /// Whether its pairs are read from here, and are not among anyone's partners.
    crowd: bool,
}

impl Occasion {
    fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.who.iter().chain(&self.with).copied()
    }
}

#[derive(Clone, Default)]
pub(super) struct History {
    world: OrdMap<Name, Tally>,
    tallies: NarrowColumn<Option<Shared<Tallies>>>,
    /// The numbers that labels have in those, both ways. They are not stored, so nothing may depend on their order.
    numbers: SharedMap<Name, u32>,
    labels: OrdMap<u32, Name>,
    /// By number, those that are crowds or are yet to be forgotten.
    pub(super) occasions: Table<u64, Arc<Occasion>>,
    /// Each entity of each of those, whether it is a crowd, and its number.
    attended: OrdSet<(EntityId, bool, u64)>,
}

impl History {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.tallies.forget(departed, known);
    }

    fn number_label(&mut self, label: &Name) -> u32 {
        self.numbers.get(label).copied().unwrap_or_else(|| {
            let number = self.labels.len() as u32;
            self.labels.insert(number, label.clone());
            self.numbers.insert(label.clone(), number);
            number
        })
    }

    fn tallies(&self, entity: EntityId) -> Option<&Tallies> {
        self.tallies.get(entity).as_deref()
    }

    fn tally(&self, entity: EntityId, label: &Name, partner: EntityId) -> Option<Tally> {
        self.tallies(entity)?.get((*self.numbers.get(label)?, partner))
    }

    fn numbers(&self, entity: EntityId, crowd: bool) -> impl Iterator<Item = u64> {
        self.attended.range((entity, crowd, 0)..=(entity, crowd, u64::MAX)).map(|(.., number)| *number)
    }

    /// The crowds in which an entity took part under a label.
    fn crowds(&self, entity: EntityId, label: &Name) -> impl Iterator<Item = &Occasion> {
        let numbers = (!self.attended.is_empty()).then(|| self.numbers(entity, true)).into_iter().flatten();
        let crowds = numbers.map(|number| &*self.occasions[&number]);
        crowds.filter(move |crowd| crowd.label == *label && crowd.who.binary_search(&entity).is_ok())
    }
}

impl World {
    /// Notes that something happens now, to each of `who` together with each other one of `with`. It counts for as long
    /// as it `lasts`.
    ///
    /// Two who are paired must be paired both ways under some label, so that removing either finds the other.
    pub fn record(&mut self, label: &Name, counts: Counts, who: &[EntityId], with: &[EntityId], lasts: Time) {
        let [who, with] = [who, with].map(|entities| {
            let mut present: Vec<_> = entities.iter().copied().filter(|entity| self.exists(*entity)).collect();
            present.sort_unstable();
            present
        });
        let crowd = who.len().min(with.len()) > CROWD;
        let (time, expires) = (self.now, self.now + lasts.max(Time::TICK));
        let occasion = Occasion { label: label.clone(), counts, time, expires, who, with, crowd };
        self.count(&occasion, true);
        if crowd || (expires != Time::NEVER && (counts == Counts::World || !occasion.who.is_empty())) {
            let number = self.history.occasions.next_key();
            self.keep_occasion(number, occasion);
        }
    }

    fn keep_occasion(&mut self, number: u64, occasion: Occasion) {
        self.history.attended.extend(occasion.entities().map(|entity| (entity, occasion.crowd, number)));
        self.expiries.shift(Expiry::Occasion(number), Time::NEVER, occasion.expires);
        self.history.occasions.insert(number, Arc::new(occasion));
    }

    pub(super) fn forget_occasion(&mut self, number: u64) {
        let Some(occasion) = self.history.occasions.remove(&number) else { return };
        occasion.entities().for_each(|entity| _ = self.history.attended.remove(&(entity, occasion.crowd, number)));
        self.count(&occasion, false);
    }

    /// Adds an occasion to the tallies, or takes it out of them.
    fn count(&mut self, occasion: &Occasion, more: bool) {
        let Occasion { label, counts, time, .. } = occasion;
        if *counts == Counts::World {
            match self.tally(label).unwrap_or_default().counted(*time, more) {
                Tally { times: 0, .. } => self.history.world.remove(label),
                tally => self.history.world.insert(label.clone(), tally),
            };
            self.dirty.history.labels.insert(label.clone());
            self.revise(Aspect::HISTORY);
            self.touch_global(Aspect::label(label));
        }
        if occasion.who.is_empty() {
            return;
        }
        let (label, with) = (self.history.number_label(label), if occasion.crowd { &[][..] } else { &occasion.with });
        for &entity in &occasion.who {
            let partners = with.iter().copied().filter(|partner| *partner != entity);
            let keys = partners.chain((*counts == Counts::Each).then_some(EntityId::NOBODY)).map(|whom| (label, whom));
            self.change_tallies(entity, keys, |tally| tally.counted(*time, more));
        }
    }

    /// The keys must be in order.
    fn change_tallies(
        &mut self,
        entity: EntityId,
        keys: impl Iterator<Item = TallyKey>,
        change: impl Fn(Tally) -> Tally,
    ) {
        let tallies = Shared::make_mut(self.history.tallies.get_mut(entity).get_or_insert_default());
        tallies.change(keys.inspect(|key| self.dirty.history.tallies.mark((entity, *key))), change);
        self.touch(entity, Aspect::HISTORY);
    }

    pub(super) fn label_count(&self) -> usize {
        self.history.world.len()
    }

    pub fn tally(&self, label: &Name) -> Option<Tally> {
        self.history.world.get(label).copied()
    }

    pub fn tally_for(&self, entity: EntityId, label: &Name) -> Option<Tally> {
        self.history.tally(entity, label, EntityId::NOBODY)
    }

    pub fn tally_with(&self, entity: EntityId, label: &Name, partner: EntityId) -> Option<Tally> {
        let counted = self.history.tally(entity, label, partner).filter(|_| partner != EntityId::NOBODY);
        let crowds = self.history.crowds(entity, label);
        let shared = crowds.filter(|crowd| partner != entity && crowd.with.binary_search(&partner).is_ok());
        counted.into_iter().chain(shared.map(|crowd| Tally::once(crowd.time))).reduce(Tally::plus)
    }

    /// The latest first, and those of one time in creation order.
    pub fn partners(&self, entity: EntityId, label: &Name) -> Vec<EntityId> {
        let numbered = self.history.tallies(entity).zip(self.history.numbers.get(label)).into_iter();
        let rows = numbered.flat_map(|(all, &number)| {
            all.rows_from((number, EntityId::from_index(0))).take_while(move |row| row.0 < (number, EntityId::NOBODY))
        });
        let counted = rows.map(|((_, partner), tally)| (partner, tally.last));
        let crowds = self.history.crowds(entity, label);
        let mut latest = BTreeMap::new();
        for (partner, time) in counted.chain(crowds.flat_map(|crowd| crowd.with.iter().map(|e| (*e, crowd.time)))) {
            latest.entry(partner).and_modify(|last: &mut Time| *last = time.max(*last)).or_insert(time);
        }
        let mut partners: Vec<_> = latest.keys().copied().filter(|partner| *partner != entity).collect();
        partners.sort_by_cached_key(|partner| std::cmp::Reverse(latest[partner]));
        partners
    }

    /// Takes an entity out of all history but the world's own tallies.
    pub(super) fn clear_history(&mut self, entity: EntityId) {
        let mut others = BTreeSet::new();
        for (key @ (_, partner), _) in self.history.tallies.set(entity, None).iter().flat_map(|all| all.rows()) {
            self.dirty.history.tallies.mark((entity, key));
            others.extend((partner != EntityId::NOBODY).then_some(partner));
        }
        for crowd in [false, true] {
            for number in self.history.numbers(entity, crowd).collect::<Vec<_>>() {
                self.history.attended.remove(&(entity, crowd, number));
                let Some(occasion) = self.history.occasions.edit(&number).map(Arc::make_mut) else { continue };
                for all in [&mut occasion.who, &mut occasion.with] {
                    _ = all.binary_search(&entity).map(|at| all.remove(at));
                }
                if !crowd || self.journal.thinned_crowds.insert(number) {
                    others.extend(occasion.entities());
                }
            }
        }
        for other in others {
            let keys = self.history.tallies(other).map(|tallies| tallies.keys_with(entity)).unwrap_or_default();
            self.change_tallies(other, keys.into_iter(), |_| Tally::default());
        }
    }
}

impl History {
    /// Under each label there is a kind of record for the entities' own tallies, and one for their partners.
    pub(super) fn write(&self, rows: Rows, dirty: &DirtyHistory, records: &mut Records) {
        self.occasions.write("occasion", rows, records);
        let mut lists = FxHashMap::<u32, [RecordList; 2]>::default();
        let mut set = |entity: EntityId, (label, partner): TallyKey, tally: Option<Tally>| {
            let ([own, pairs], record) =
                (lists.entry(label).or_default(), tally.map(|tally| (tally.times, tally.last)));
            if partner == EntityId::NOBODY { own.set(&entity, record) } else { pairs.set(&(entity, partner), record) }
        };
        if rows == Rows::Changed {
            dirty.labels.iter().for_each(|label| records.set("tally", label, self.world.get(label)));
            for (entity, key) in dirty.tallies.sorted() {
                set(entity, key, self.tallies(entity).and_then(|tallies| tallies.get(key)));
            }
        } else {
            self.world.iter().for_each(|(label, tally)| records.put("tally", label, tally));
            for (entity, tallies) in self.tallies.iter() {
                tallies.iter().flat_map(|all| all.rows()).for_each(|(key, tally)| set(entity, key, Some(tally)));
            }
        }
        for (label, [own, pairs]) in lists {
            records.append(&format!("history/{}", self.labels[&label]), own);
            records.append(&format!("partners/{}", self.labels[&label]), pairs);
        }
    }
}

/// An entity and its partner or nobody, with how often and when last.
type TallyRecord = Result<((EntityId, EntityId), (u64, Time)), Damaged>;

impl World {
    /// The records are by label and the tallies by entity, so they are sorted out for a few thousand entities at a time.
    fn restore_tallies(&mut self, records: &Records) -> Result<(), Damaged> {
        const AT_A_TIME: usize = 2048;
        let labels: BTreeSet<_> = records.family("history").chain(records.family("partners")).map(|(_, l)| l).collect();
        let kinds: Vec<_> =
            labels.iter().map(|label| [format!("partners/{label}"), format!("history/{label}")]).collect();
        // Each label's records wait under the first entities that they have any for.
        let (mut readers, mut waiting) = (Vec::new(), BTreeMap::<usize, Vec<usize>>::new());
        for (label, [pairs, own]) in labels.into_iter().zip(&kinds) {
            let number = self.history.number_label(&label.into());
            let own = records.all(own).map(|record| record.map(|(entity, tally)| ((entity, EntityId::NOBODY), tally)));
            let both: [Box<dyn Iterator<Item = TallyRecord>>; 2] = [Box::new(records.all(pairs)), Box::new(own)];
            readers.extend(both.map(|reader| (number, reader.peekable())));
        }
        waiting.insert(0, (0..readers.len()).collect());
        let mut rows = vec![Vec::<TallyRow>::new(); AT_A_TIME];
        while let Some((batch, mut due)) = waiting.pop_first() {
            due.sort_unstable();
            for at in due {
                let (label, reader) = &mut readers[at];
                let batch_of = |record: &TallyRecord| record.as_ref().map_or(batch, |r| r.0.0.index() / AT_A_TIME);
                while let Some(record) = reader.next_if(|record| batch_of(record) == batch) {
                    let ((entity, partner), (times, last)) = record?;
                    // Each label's partners come before its own tallies.
                    let key = (*label, if at % 2 == 0 { self.living(partner)? } else { partner });
                    rows[self.living(entity)?.index() % AT_A_TIME]
                        .extend((times > 0).then_some((key, Tally { times, last })));
                }
                reader.peek().into_iter().for_each(|record| waiting.entry(batch_of(record)).or_default().push(at));
            }
            for (index, rows) in (batch * AT_A_TIME..).zip(&mut rows).filter(|(_, rows)| !rows.is_empty()) {
                self.history.tallies.set(EntityId::from_index(index), Some(Shared::new(Tallies::of(rows))));
                rows.clear();
            }
        }
        Ok(())
    }

    pub(super) fn restore_history(&mut self, records: &Records) -> Result<(), Damaged> {
        self.history.world = records.all::<Name, Tally>("tally").collect::<Result<_, _>>()?;
        self.restore_tallies(records)?;
        for record in records.all::<u64, Occasion>("occasion") {
            let (number, occasion) = record?;
            occasion.entities().try_for_each(|entity| self.living(entity).map(drop))?;
            self.keep_occasion(number, occasion);
        }
        Ok(())
    }
}
