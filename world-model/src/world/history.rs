//! How often and how lately things happened, by label. Its size is bounded, however long the game runs.

use serde::{Deserialize, Serialize, Serializer};
use thin_vec::ThinVec;

use super::store::Part;
use super::{Aspect, World};
use crate::base::{Column, EntityId, Name, Shared, Time};

/// How many of the latest partners an entity keeps under one label.
const PARTNERS: usize = 16;
/// The fewest labels that an entity keeps beside those that content names, however large the world.
const SPARE_LABELS: usize = 6;
/// How many labels the world keeps. Only events with ever new names come near it.
const LABELS: usize = 20_000;

/// How often something happened, and when it last did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub times: u64,
    pub last: Time,
}

/// Stored as a list, since every scene rewrites all the memories of all its members.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "StoredMemory")]
pub(super) struct Memory {
    label: Name,
    tally: Tally,
    /// The latest last.
    partners: ThinVec<Partner>,
}

/// The label, how often, when last, and with whom.
type StoredMemory = (Name, u64, Time, Vec<Partner>);
/// Who, how often, and when last.
type Partner = (EntityId, u32, Time);

impl Serialize for Memory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.label, self.tally.times, self.tally.last, &self.partners).serialize(serializer)
    }
}

impl From<StoredMemory> for Memory {
    fn from((label, times, last, stored): StoredMemory) -> Self {
        let mut partners = ThinVec::with_capacity(stored.len());
        partners.extend(stored);
        Self { label, tally: Tally { times, last }, partners }
    }
}

#[derive(Clone, Default)]
pub(super) struct History {
    pub(super) world: imbl::OrdMap<Name, Tally>,
    /// The latest last.
    pub(super) entities: Column<Option<Shared<Vec<Memory>>>>,
}

impl Tally {
    fn again(self, now: Time) -> Self {
        Self { times: self.times.saturating_add(1), last: now }
    }
}

impl World {
    /// Notes that something happened in the world now. Returns the copy of the label that all may share.
    pub fn record(&mut self, label: &Name) -> Name {
        let known = self.history.world.get_key_value(label).map(|(label, tally)| (label.clone(), *tally));
        if known.is_none() && self.history.world.len() >= LABELS {
            return label.clone();
        }
        let (label, before) = known.unwrap_or_else(|| (label.clone(), Tally::default()));
        self.history.world.insert(label.clone(), before.again(self.now));
        self.dirty.labels.insert(label.clone());
        self.revise(Aspect::HISTORY);
        self.touch_global(Aspect::label(&label));
        label
    }

    /// Notes that an entity took part in something now, with these others. It is skipped among them.
    pub fn record_for(&mut self, entity: EntityId, label: &Name, partners: &[EntityId]) {
        if !self.exists(entity) {
            return;
        }
        let spare = (self.schema.settings.history / self.everyone().len()).max(SPARE_LABELS);
        let memories = Shared::make_mut(self.history.entities.get_mut(entity).get_or_insert_default());
        let known = memories.iter().position(|memory| memory.label == *label).map(|at| memories.remove(at));
        if known.is_none() && memories.len() >= spare {
            let is_spare = |memory: &Memory| !self.schema.labels.contains(&memory.label);
            let mut excess = (memories.iter().filter(|memory| is_spare(memory)).count() + 1).saturating_sub(spare);
            memories.retain(|memory| {
                let dropped = excess > 0 && is_spare(memory);
                excess -= usize::from(dropped);
                !dropped
            });
        }
        memories.reserve_exact(1);
        let memory = memories.push_mut(known.unwrap_or_else(|| Memory { label: label.clone(), ..Memory::default() }));
        memory.tally = memory.tally.again(self.now);
        let others = || partners.iter().filter(|partner| **partner != entity).take(PARTNERS);
        if memory.partners.is_empty() {
            memory.partners.reserve_exact(others().count());
        }
        for &partner in others() {
            let known = memory.partners.iter().position(|(other, ..)| *other == partner);
            let before = known.map(|at| memory.partners.remove(at).1).unwrap_or(0);
            if memory.partners.len() == PARTNERS {
                memory.partners.remove(0);
            }
            memory.partners.reserve_exact(1);
            memory.partners.push((partner, before.saturating_add(1), self.now));
        }
        self.dirty.mark(entity, Part::History);
        self.touch(entity, Aspect::HISTORY);
    }

    pub fn tally(&self, label: &Name) -> Option<Tally> {
        self.history.world.get(label).copied()
    }

    pub fn tally_for(&self, entity: EntityId, label: &Name) -> Option<Tally> {
        self.memory(entity, label).map(|memory| memory.tally)
    }

    /// The latest partners under a label, the very latest last.
    pub fn partners(
        &self,
        entity: EntityId,
        label: &Name,
    ) -> impl DoubleEndedIterator<Item = (EntityId, Tally)> + Clone + use<'_> {
        let partners = self.memory(entity, label).into_iter().flat_map(|memory| &memory.partners);
        partners.map(|&(partner, times, last)| (partner, Tally { times: times.into(), last }))
    }

    /// Every label of an entity.
    pub fn history(&self, entity: EntityId) -> impl Iterator<Item = (&Name, Tally)> {
        self.memories(entity).iter().map(|memory| (&memory.label, memory.tally))
    }

    pub(super) fn memories(&self, entity: EntityId) -> &[Memory] {
        self.history.entities.get(entity).as_ref().map_or(&[], |memories| memories)
    }

    fn memory(&self, entity: EntityId, label: &Name) -> Option<&Memory> {
        self.memories(entity).iter().find(|memory| memory.label == *label)
    }

    pub(super) fn clear_history(&mut self, entity: EntityId) {
        self.history.entities.set(entity, None);
        self.dirty.mark(entity, Part::History);
    }
}
