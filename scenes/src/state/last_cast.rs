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

    pub(super) fn forget(&mut self, departed: &EntitySet, world: &World) {
        let stored = departed.iter().filter(|entity| self.times.get(*entity).is_some());
        stored.for_each(|entity| _ = self.changed.insert(entity));
        self.times.forget(departed, world.known());
    }

    pub(super) fn read(&mut self, records: &Records, world: &World) -> Result<(), Damaged> {
        for record in records.all(KIND) {
            let (entity, time) = record?;
            self.times.set(world.stored_entity(entity)?, Some(time));
        }
        Ok(())
    }
}

impl Stored for LastCast {
    fn write(&self, rows: Rows, records: &mut Records) {
        let list = records.of(KIND);
        match rows {
            Rows::Changed => self.changed.iter().for_each(|entity| list.set(&entity, self.get(entity))),
            _ => {
                self.times.iter().filter(|(_, time)| time.is_some()).for_each(|(entity, time)| list.put(&entity, time))
            }
        }
    }

    fn mark_clean(&mut self) {
        if !self.changed.is_empty() {
            self.changed = EntitySet::default();
        }
    }
}
