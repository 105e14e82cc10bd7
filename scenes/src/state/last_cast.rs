//! When each entity last entered a scene. Casting reads it for every candidate, so it is a column and not a `Table`.

use world_model::{Column, Damaged, EntityId, EntitySet, Records, Rows, Stored, Time, World};

const KIND: &str = "last-cast";

#[derive(Clone, Default)]
pub(crate) struct LastCast {
    times: Column<Option<Time>>,
    changed: EntitySet,
}

impl LastCast {
    pub fn get(&self, entity: EntityId) -> Option<Time> {
        *self.times.get(entity)
    }

    pub fn set(&mut self, entity: EntityId, time: Time) {
        self.times.set(entity, Some(time));
        self.changed.insert(entity);
    }

    pub(super) fn read(&mut self, records: &Records, world: &World) -> Result<(), Damaged> {
        records
            .all(KIND)?
            .into_iter()
            .try_for_each(|(name, time)| world.stored_entity(name).map(|entity| self.set(entity, time)))
    }
}

impl Stored for LastCast {
    fn write(&self, rows: Rows, records: &mut Records) {
        let write = |entity| self.get(entity).iter().for_each(|time| records.put(KIND, entity, time));
        match rows {
            Rows::Changed => self.changed.iter().for_each(write),
            _ => self.times.iter().map(|(entity, _)| entity).for_each(write),
        }
    }

    fn mark_clean(&mut self) {
        if !self.changed.is_empty() {
            self.changed = EntitySet::default();
        }
    }
}
