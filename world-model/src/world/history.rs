//! How often and how lately things happened, by label. Its size is bounded, however long the game runs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::store::Part;
use super::{Aspect, World};
use crate::base::{Column, EntityId, Name, Time};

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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    label: Name,
    #[serde(flatten)]
    tally: Tally,
    /// The latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    partners: Vec<(EntityId, Tally)>,
}

#[derive(Clone, Default)]
pub(super) struct History {
    pub(super) world: imbl::OrdMap<Name, Tally>,
    /// The latest last.
    pub(super) entities: Column<Option<Arc<Vec<Memory>>>>,
}

impl Tally {
    fn again(self, now: Time) -> Self {
        Self { times: self.times.saturating_add(1), last: now }
    }
}

impl World {
    /// Notes that something happened in the world now.
    pub fn record(&mut self, label: &Name) {
        let before = self.tally(label);
        if before.is_some() || self.history.world.len() < LABELS {
            self.history.world.insert(label.clone(), before.unwrap_or_default().again(self.now));
            self.dirty.labels.insert(label.clone());
            self.revise(Aspect::HISTORY);
            self.touch_global(Aspect::label(label));
        }
    }

    /// Notes that an entity took part in something now, with these others. It is skipped among them.
    pub fn record_for(&mut self, entity: EntityId, label: &Name, partners: &[EntityId]) {
        if !self.exists(entity) {
            return;
        }
        let spare = (self.schema.settings.history / self.everyone().len()).max(SPARE_LABELS);
        let memories = Arc::make_mut(self.history.entities.get_mut(entity).get_or_insert_default());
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
        for &partner in partners.iter().filter(|partner| **partner != entity).take(PARTNERS) {
            let known = memory.partners.iter().position(|(other, _)| *other == partner);
            let before = known.map(|at| memory.partners.remove(at).1).unwrap_or_default();
            if memory.partners.len() == PARTNERS {
                memory.partners.remove(0);
            }
            memory.partners.reserve_exact(1);
            memory.partners.push((partner, before.again(self.now)));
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
    pub fn partners(&self, entity: EntityId, label: &Name) -> &[(EntityId, Tally)] {
        self.memory(entity, label).map_or(&[], |memory| &memory.partners)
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
