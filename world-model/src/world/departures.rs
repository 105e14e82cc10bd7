//! Letting go of the ids of removed entities, so that a game which makes ever new ones levels off.
//!
//! A number is never given again, so whatever still holds one reads nobody, and an id that returns gets a new one.

use super::dirty::RecordPart;
use super::{Cause, Notice, World};
use crate::base::{EntityId, EntitySet, Name, Table, Time, Type, Value};

#[derive(Clone, Default)]
pub(super) struct Departures {
    /// Those who may have lost the last reason to keep their number. A restore takes all who do not exist.
    pub(super) leaving: EntitySet,
    /// What those who have gone were called, for logs to show. Nothing simulated may depend on it.
    pub(super) former_ids: Table<EntityId, Name>,
    /// How many of those the last trimming left.
    trimmed_to: usize,
}

/// Those whom one call has let go.
#[derive(Default)]
pub struct Departed {
    pub entities: EntitySet,
    /// None of them was made before this.
    pub since: Time,
}

impl World {
    /// The most numbers that a stored world may have given out. Casting takes a byte of address space for each.
    pub(super) const MOST_NUMBERS: usize = 1 << 28;

    /// A game is refused new ids well before that, so that its world still loads.
    pub(super) fn room_for_id(&self, id: &Name) -> Result<(), Notice> {
        const MOST: usize = 250_000_000;
        if self.numbered() < MOST || self.number(id).is_some() {
            return Ok(());
        }
        Err(Notice::new("limit_reached", format!("the limit of {MOST} ids in a world's life has been reached")))
    }

    /// Notes that something has stopped holding an entity.
    #[inline]
    pub(super) fn unhold(&mut self, entity: EntityId) {
        if !self.exists(entity) && self.known().contains(entity) {
            self.departures.leaving.insert(entity);
        }
    }

    /// Whether an attribute or a variable waits for an entity that is yet to come, or a claim is yet to be released.
    fn is_awaited(&self, entity: EntityId) -> bool {
        let mut attributes = self.schema.attributes().filter(|(_, attribute)| attribute.ty == Type::Entity);
        self.claim_on(entity).is_some()
            || attributes.any(|(id, _)| self.attributes.tables[id.0].holders(entity.index() as u32).next().is_some())
            || self.attributes.variables.iter().flatten().any(|cell| cell.0 == Value::Entity(entity))
    }

    /// Forgets the ids that nothing needs, but for those that are `kept`. Every floor must have noticed their removal.
    pub fn let_go(&mut self, kept: &EntitySet) -> Option<Departed> {
        if self.departures.leaving.is_empty() {
            return None;
        }
        let leaving = std::mem::take(&mut self.departures.leaving).difference(self.everyone()).difference(kept);
        let entities: EntitySet = leaving.iter().filter(|entity| !self.is_awaited(*entity)).collect();
        let since = entities.iter().map(|entity| *self.entities.born.get(entity)).min()?;
        for entity in entities.iter() {
            self.departures.former_ids.insert(entity, self.id(entity).clone());
            [RecordPart::Entity, RecordPart::Standing].into_iter().for_each(|part| self.dirty.mark(entity, part));
        }
        self.entities.forget(&entities);
        let known = &self.entities.known;
        self.attributes.tables.iter_mut().for_each(|table| table.forget(&entities, known));
        self.links.iter_mut().for_each(|table| table.forget(&entities, known));
        self.space.forget(&entities, known);
        self.beliefs.forget(&entities, known);
        self.history.forget(&entities, known);
        self.claims.forget(&entities, known);
        Some(Departed { entities, since })
    }

    /// The numbers that an id has and has had, the latest first, as far as logs know. It is for reads alone.
    pub fn numbers_of(&self, id: &Name) -> impl Iterator<Item = EntityId> {
        let former = self.departures.former_ids.iter().rev().filter(move |(_, its)| *its == id);
        self.number(id).into_iter().chain(former.map(|(entity, _)| *entity))
    }

    /// Whether enough former ids have gathered to pay for a look at all that may show them.
    pub fn has_ids_to_trim(&self) -> bool {
        let Departures { former_ids, trimmed_to, .. } = &self.departures;
        former_ids.len() > 2 * trimmed_to + 4096 + (self.everyone().len() + self.log.events.len()) / 8
    }

    /// Drops the former ids that neither an event shows, nor one of the floors above.
    pub fn trim_former_ids(&mut self, mut shown: EntitySet) {
        for event in self.log.after(0) {
            event.values().for_each(|(_, value)| value.add_entities(&mut shown));
            if let Cause::Entity(entity) = event.cause {
                shown.insert(entity);
            }
        }
        let former_ids = &mut self.departures.former_ids;
        former_ids.keys_where(|entity, _| !shown.contains(*entity)).iter().for_each(|key| _ = former_ids.remove(key));
        self.departures.trimmed_to = former_ids.len();
    }
}
