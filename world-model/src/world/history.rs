//! How often and how lately things happened, by label: in the world, for each entity, and for each pair. It is exact.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::labels::Labels;
use super::tallies::{BlockKey, Tallies, rows_of};
use super::tally_rows::{Partner, Tally};
use super::{Aspect, Expiry, World};
use crate::base::{EntityId, EntitySet, Name, NarrowColumn, OrdMap, OrdSet, Shared, Table, Time};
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
    pub(super) fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.who.iter().chain(&self.with).copied()
    }
}

#[derive(Clone, Default)]
pub(super) struct History {
    pub(super) world: OrdMap<Name, Tally>,
    pub(super) tallies: NarrowColumn<Option<Shared<Tallies>>>,
    pub(super) labels: Labels,
    /// By number, those that are crowds or are yet to be forgotten.
    pub(super) occasions: Table<u64, Arc<Occasion>>,
    /// Each entity of each of those, whether it is a crowd, and its number.
    attended: OrdSet<(EntityId, bool, u64)>,
}

impl History {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.tallies.forget(departed, known);
    }

    pub(super) fn tallies(&self, entity: EntityId) -> Option<&Tallies> {
        self.tallies.get(entity).as_deref()
    }

    pub(super) fn tallies_mut(&mut self, entity: EntityId) -> &mut Tallies {
        Shared::make_mut(self.tallies.get_mut(entity).get_or_insert_default())
    }

    fn tally(&self, entity: EntityId, label: &Name, partner: EntityId) -> Option<Tally> {
        self.tallies(entity)?.get(self.labels.get(label)?, Partner::of(entity, partner))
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

    pub(super) fn keep_occasion(&mut self, number: u64, occasion: Occasion) {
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
        let (label, with) = (self.history.labels.number(label), if occasion.crowd { &[][..] } else { &occasion.with });
        for &entity in &occasion.who {
            let partners = with.iter().copied().filter(|partner| *partner != entity);
            let partners = (*counts == Counts::Each).then_some(EntityId::NOBODY).into_iter().chain(partners);
            let mut partners: SmallVec<[_; 16]> = partners.map(|partner| Partner::of(entity, partner)).collect();
            partners.sort_unstable();
            let mark = |key| self.dirty.history.tallies.mark((entity, key));
            self.history.tallies_mut(entity).change(label, partners, |tally| tally.counted(*time, more), mark);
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
        let numbered = self.history.tallies(entity).zip(self.history.labels.get(label)).into_iter();
        let rows = numbered.flat_map(|(all, label)| {
            let blocks =
                all.blocks_from((label.stem, Partner::default())).take_while(move |(key, _)| key.0 == label.stem);
            blocks.flat_map(rows_of).filter(move |row| row.ending == label.ending)
        });
        let counted = rows.filter_map(|row| Some((row.partner.entity(entity)?, row.tally.last)));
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
        for block in self.history.tallies.set(entity, None).iter().flat_map(|all| all.blocks_from(BlockKey::default()))
        {
            self.dirty.history.tallies.mark((entity, block.0));
            others.extend(rows_of(block).iter().filter_map(|row| row.partner.entity(entity)));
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
            let mark = |key| self.dirty.history.tallies.mark((other, key));
            self.history.tallies_mut(other).remove_partner(Partner::of(other, entity), mark);
            self.touch(other, Aspect::HISTORY);
        }
    }
}
