//! How often and how lately things happened, by label: in the world, for each entity, and for each pair. It is exact.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Aspect, Expiry, World};
use crate::base::{
    Column, Damaged, EntityId, EntitySet, Marks, Name, OrdMap, OrdSet, RecordList, Records, Rows, Shared, Table, Time,
};

/// An occasion with more than this many on both sides is kept whole, since its pairs grow with the square.
const CROWD: usize = 16;

/// How often something happened, and when it last did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub times: u64,
    pub last: Time,
}

impl Tally {
    fn once(time: Time) -> Self {
        Self { times: 1, last: time }
    }

    fn plus(self, other: Self) -> Self {
        Self { times: self.times.saturating_add(other.times), last: self.last.max(other.last) }
    }

    /// With one more at `time`, or one fewer.
    fn counted(self, time: Time, more: bool) -> Self {
        if more { self.plus(Self::once(time)) } else { Self { times: self.times.saturating_sub(1), ..self } }
    }
}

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

/// Who, how often, and when last.
type Partner = (EntityId, u32, Time);

/// One entity's history under one label.
#[derive(Clone)]
struct LabelHistory {
    label: Name,
    tally: Tally,
    /// Where its partners end in the entity's list. They begin where those of the label before it end.
    end: usize,
}

/// It is copied whenever it changes in a world that has a clone, so it is two allocations however long it grows.
#[derive(Clone, Default)]
struct EntityHistory {
    /// In the order of their labels' digests.
    labels: Vec<LabelHistory>,
    /// Those of each label in turn, in creation order.
    partners: Vec<Partner>,
}

impl EntityHistory {
    fn start(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(0, |before| self.labels[before].end)
    }

    fn entries(&self) -> impl Iterator<Item = (&LabelHistory, &[Partner])> {
        self.labels.iter().enumerate().map(|(at, entry)| (entry, &self.partners[self.start(at)..entry.end]))
    }
}

/// One label's partners, open for changes.
struct Partners<'h> {
    all: &'h mut Vec<Partner>,
    /// How many of other labels come before them, and how many after.
    before: usize,
    after: usize,
}

#[derive(Clone, Default)]
pub(super) struct History {
    world: OrdMap<Name, Tally>,
    entries: Column<Option<Shared<EntityHistory>>>,
    /// By number, those that are crowds or are yet to be forgotten.
    pub(super) occasions: Table<u64, Arc<Occasion>>,
    /// Each entity of each of those, whether it is a crowd, and its number.
    attended: OrdSet<(EntityId, bool, u64)>,
}

/// The records of history that have changed.
#[derive(Clone, Default)]
pub(super) struct DirtyHistory {
    labels: BTreeSet<Name>,
    /// An entity and its partner, or nobody for its own tally.
    tallies: Marks<(EntityId, EntityId, Name)>,
}

impl DirtyHistory {
    fn mark(&mut self, entity: EntityId, partner: EntityId, label: &Name) {
        self.tallies.mark((entity, partner, label.clone()));
    }
}

fn find(entries: &[LabelHistory], label: &Name) -> Result<usize, usize> {
    entries.binary_search_by(|entry| entry.label.digest().cmp(&label.digest()).then_with(|| entry.label.cmp(label)))
}

impl History {
    fn entries(&self, entity: EntityId) -> impl Iterator<Item = (&LabelHistory, &[Partner])> {
        self.entries.get(entity).iter().flat_map(|history| history.entries())
    }

    pub(super) fn forget(&mut self, entity: EntityId, known: &EntitySet) {
        self.entries.forget(entity, known);
    }

    fn entry(&self, entity: EntityId, label: &Name) -> Option<&LabelHistory> {
        let labels = &self.entries.get(entity).as_ref()?.labels;
        find(labels, label).ok().map(|at| &labels[at])
    }

    fn partners(&self, entity: EntityId, label: &Name) -> &[Partner] {
        let Some(history) = self.entries.get(entity) else { return &[] };
        find(&history.labels, label).map_or(&[], |at| &history.partners[history.start(at)..history.labels[at].end])
    }

    /// An entry that is left empty is dropped.
    fn change_entry(&mut self, entity: EntityId, label: &Name, change: impl FnOnce(&mut Tally, Partners)) {
        let history = Shared::make_mut(self.entries.get_mut(entity).get_or_insert_default());
        let at = find(&history.labels, label).unwrap_or_else(|at| {
            let entry = LabelHistory { label: label.clone(), tally: Tally::default(), end: history.start(at) };
            insert_sparingly(&mut history.labels, at, entry);
            at
        });
        let (before, length) = (history.start(at), history.partners.len());
        let after = length - history.labels[at].end;
        change(&mut history.labels[at].tally, Partners { all: &mut history.partners, before, after });
        history.labels[at..].iter_mut().for_each(|entry| entry.end = entry.end + history.partners.len() - length);
        if history.labels[at].tally.times == 0 && history.labels[at].end == before {
            history.labels.remove(at);
        }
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
        // One copy of each label serves everyone.
        let label = self.history.world.get_key_value(label).map_or(label, |(shared, _)| shared).clone();
        let [who, with] = [who, with].map(|entities| {
            let mut present: Vec<_> = entities.iter().copied().filter(|entity| self.exists(*entity)).collect();
            present.sort_unstable();
            present
        });
        let crowd = who.len().min(with.len()) > CROWD;
        let (time, expires) = (self.now, self.now + lasts.max(Time::TICK));
        let occasion = Occasion { label, counts, time, expires, who, with, crowd };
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
        for &entity in &occasion.who {
            self.history.change_entry(entity, label, |tally, mut partners| {
                if *counts == Counts::Each {
                    *tally = tally.counted(*time, more);
                    self.dirty.history.mark(entity, EntityId::NOBODY, label);
                }
                for &partner in occasion.with.iter().filter(|partner| **partner != entity && !occasion.crowd) {
                    partners.count(partner, *time, more);
                    self.dirty.history.mark(entity, partner, label);
                }
            });
            self.touch(entity, Aspect::HISTORY);
        }
    }

    pub(super) fn label_count(&self) -> usize {
        self.history.world.len()
    }

    pub fn tally(&self, label: &Name) -> Option<Tally> {
        self.history.world.get(label).copied()
    }

    pub fn tally_for(&self, entity: EntityId, label: &Name) -> Option<Tally> {
        self.history.entry(entity, label).map(|entry| entry.tally).filter(|tally| tally.times > 0)
    }

    pub fn tally_with(&self, entity: EntityId, label: &Name, partner: EntityId) -> Option<Tally> {
        let partners = self.history.partners(entity, label);
        let counted = partners.binary_search_by_key(&partner, |(other, ..)| *other).ok().map(|at| partners[at]);
        let crowds = self.history.crowds(entity, label);
        let shared = crowds.filter(|crowd| partner != entity && crowd.with.binary_search(&partner).is_ok());
        let counted = counted.map(|(_, times, last)| Tally { times: times.into(), last });
        counted.into_iter().chain(shared.map(|crowd| Tally::once(crowd.time))).reduce(Tally::plus)
    }

    /// The latest first, and those of one time in creation order.
    pub fn partners(&self, entity: EntityId, label: &Name) -> Vec<EntityId> {
        let counted = self.history.partners(entity, label).iter().map(|&(partner, _, last)| (partner, last));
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
        for (entry, partners) in self.history.entries(entity) {
            self.dirty.history.mark(entity, EntityId::NOBODY, &entry.label);
            for (partner, ..) in partners {
                self.dirty.history.mark(entity, *partner, &entry.label);
                others.insert(*partner);
            }
        }
        self.history.entries.set(entity, None);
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
            let has = |partners: &[Partner]| partners.binary_search_by_key(&entity, |(partner, ..)| *partner).is_ok();
            let shared = self.history.entries(other).filter(|(_, partners)| has(partners));
            let labels: Vec<_> = shared.map(|(entry, _)| entry.label.clone()).collect();
            for label in labels {
                self.history.change_entry(other, &label, |_, partners| {
                    _ = partners.find(entity).map(|at| partners.all.remove(at))
                });
                self.dirty.history.mark(other, entity, &label);
            }
            self.touch(other, Aspect::HISTORY);
        }
    }
}

/// Most lists stay short, and doubling would waste a third of all history.
fn insert_sparingly<T>(list: &mut Vec<T>, at: usize, item: T) {
    list.reserve_exact(usize::from(list.len() == list.capacity()) * (2 + list.len() / 8));
    list.insert(at, item);
}

impl Partners<'_> {
    /// Its place in `all`, or where it belongs.
    fn find(&self, partner: EntityId) -> Result<usize, usize> {
        let found =
            self.all[self.before..self.all.len() - self.after].binary_search_by_key(&partner, |(other, ..)| *other);
        found.map(|at| self.before + at).map_err(|at| self.before + at)
    }

    fn count(&mut self, partner: EntityId, time: Time, more: bool) {
        match (self.find(partner), more) {
            (Ok(at), true) => self.all[at] = (partner, self.all[at].1.saturating_add(1), time),
            (Ok(at), false) if self.all[at].1 > 1 => self.all[at].1 -= 1,
            (Ok(at), false) => _ = self.all.remove(at),
            (Err(at), true) => insert_sparingly(self.all, at, (partner, 1, time)),
            (Err(_), false) => {}
        }
    }
}

impl History {
    /// Under each label there is a kind of record for the entities' own tallies, and one for their partners.
    pub(super) fn write(&self, rows: Rows, dirty: &DirtyHistory, records: &mut Records) {
        self.occasions.write("occasion", rows, records);
        let marks = if rows == Rows::Changed { dirty.tallies.sorted() } else { Vec::new() };
        let mut lists = FxHashMap::<&Name, [RecordList; 2]>::default();
        if rows == Rows::Changed {
            dirty.labels.iter().for_each(|label| records.set("tally", label, self.world.get(label)));
            for (entity, partner, label) in &marks {
                let [own, pairs] = lists.entry(label).or_default();
                if *partner == EntityId::NOBODY {
                    let tally = self.entry(*entity, label).map(|entry| (entry.tally.times, entry.tally.last));
                    own.set(entity, tally.filter(|(times, _)| *times > 0));
                } else {
                    let partners = self.partners(*entity, label);
                    let at = partners.binary_search_by_key(partner, |(other, ..)| *other).ok();
                    pairs.set(&(*entity, *partner), at.map(|at| (partners[at].1, partners[at].2)));
                }
            }
        } else {
            self.world.iter().for_each(|(label, tally)| records.put("tally", label, tally));
            for (entity, entries) in self.entries.iter().filter_map(|(entity, all)| Some((entity, all.as_ref()?))) {
                for (LabelHistory { label, tally, .. }, partners) in entries.entries() {
                    let [own, pairs] = lists.entry(label).or_default();
                    if tally.times > 0 {
                        own.put(&entity, &(tally.times, tally.last));
                    }
                    partners.iter().for_each(|(partner, times, last)| pairs.put(&(entity, *partner), &(times, last)));
                }
            }
        }
        for (label, [own, pairs]) in lists {
            records.append(&format!("history/{label}"), own);
            records.append(&format!("partners/{label}"), pairs);
        }
    }
}

impl World {
    pub(super) fn restore_history(&mut self, records: &Records) -> Result<(), Damaged> {
        self.history.world = records.all::<Name, Tally>("tally").collect::<Result<_, _>>()?;
        let labels: BTreeSet<_> = records.family("history").chain(records.family("partners")).map(|(_, l)| l).collect();
        let mut labels: Vec<_> = labels.into_iter().map(Name::new).collect();
        // Each entity's lists then grow at their ends.
        labels.sort_by_key(Name::digest);
        for label in labels {
            // One copy of each label serves everyone.
            let label = self.history.world.get_key_value(&label).map_or(&label, |(shared, _)| shared).clone();
            for record in records.all(&format!("history/{label}")) {
                let (entity, (times, last)) = record?;
                self.history.change_entry(self.living(entity)?, &label, |tally, _| *tally = Tally { times, last });
            }
            let mut pairs = records.all::<(EntityId, EntityId), (u32, Time)>(&format!("partners/{label}")).peekable();
            let mut partners = Vec::new();
            while let Some(((entity, partner), (times, last))) = pairs.next().transpose()? {
                partners.push((self.living(partner)?, times, last));
                if !matches!(pairs.peek(), Some(Ok(((next, _), _))) if *next == entity) {
                    self.history.change_entry(self.living(entity)?, &label, |_, Partners { all, before, .. }| {
                        all.reserve_exact(partners.len());
                        all.splice(before..before, partners.drain(..));
                    });
                }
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
