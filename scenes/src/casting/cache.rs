//! What saves work between tries. Nothing here is stored, and nothing here changes what is cast.

use std::sync::Arc;

use world_model::{EntityId, EntitySet, Name, Time, World};

use crate::spec::Situation;

/// How many available NPCs one try takes on.
pub(super) const DISTRICT: usize = 1000;
/// Entities go to the districts in runs of this many, so that any large part of the world is spread over them all.
const RUN: usize = 8;

/// Each district needs an instant of its own.
pub(crate) fn most_districts(every: Time) -> u32 {
    1 << every.millis().clamp(1, 1024).ilog2()
}

#[derive(Clone, Default)]
pub(crate) struct Cache {
    /// Grows whenever something in this crate changes who can be cast.
    revision: u64,
    /// By situation and district: the stamp of the world in which it was proved to have no cast.
    impossible: imbl::HashMap<(Name, u32), (u64, u64, u32)>,
    /// By their number: the districts, and how many entities have been dealt to them.
    districts: imbl::OrdMap<u32, (Arc<Vec<EntitySet>>, usize)>,
}

impl Cache {
    pub fn revise(&mut self) {
        self.revision += 1;
    }

    pub fn invalidate(&mut self) {
        self.impossible.clear();
    }

    fn stamp(&self, situation: &Situation, districts: u32, world: &World) -> Option<(u64, u64, u32)> {
        Some((situation.depends.stamp(world)?, self.revision, districts))
    }

    /// Whether nothing that the last failed try read has changed since.
    pub(super) fn is_impossible(&self, situation: &Situation, (district, of): (u32, u32), world: &World) -> bool {
        self.stamp(situation, of, world)
            .is_some_and(|stamp| self.impossible.get(&(situation.name.clone(), district)) == Some(&stamp))
    }

    pub(super) fn note_impossible(&mut self, situation: &Situation, (district, of): (u32, u32), world: &World) {
        if let Some(stamp) = self.stamp(situation, of, world) {
            self.impossible.insert((situation.name.clone(), district), stamp);
        }
    }

    pub(super) fn district(&mut self, (district, of): (u32, u32), world: &World) -> EntitySet {
        let (sets, dealt) =
            self.districts.entry(of).or_insert_with(|| (Arc::new(vec![EntitySet::default(); of as usize]), 0));
        for index in std::mem::replace(dealt, world.numbered())..world.numbered() {
            Arc::make_mut(sets)[index / RUN % of as usize].insert(EntityId::from_index(index));
        }
        sets[district as usize].clone()
    }
}
