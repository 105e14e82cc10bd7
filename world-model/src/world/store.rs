//! The world as records. Entities are named by their creation numbers, and everything else by name.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::attributes::Cell;
use super::claims::ClaimState;
use super::dirty::{Dirty, Head, RecordPart};
use super::profile::is_default;
use super::{Belief, Edge, Event, Journal, Profile, World};
use crate::base::{Damaged, EntityId, EntitySet, Name, RecordList, Records, Rows, Stored, Time};
use crate::schema::{AttrId, Attribute, Schema};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredEntity<'w> {
    id: Name,
    /// Absent once it is removed.
    #[serde(skip_serializing_if = "is_default")]
    profile: Option<Cow<'w, Profile>>,
    #[serde(skip_serializing_if = "is_default")]
    born: Time,
    #[serde(skip_serializing_if = "is_default")]
    tags: Cow<'w, [Name]>,
    #[serde(skip_serializing_if = "is_default")]
    held: bool,
    #[serde(skip_serializing_if = "is_default")]
    embodied: bool,
    #[serde(skip_serializing_if = "is_default")]
    dead: bool,
}

/// A link's weight, when it expires, and since when it has been fading.
#[derive(PartialEq, Serialize, Deserialize)]
struct StoredTerms(f64, Option<Time>, #[serde(default, skip_serializing_if = "is_default")] Time);

const USUAL_TERMS: StoredTerms = StoredTerms(1.0, None, Time::ZERO);

fn stored_terms(edge: Edge) -> Option<StoredTerms> {
    let terms = StoredTerms(edge.weight, Some(edge.expires).filter(|time| *time != Time::NEVER), edge.since);
    Some(terms).filter(|terms| *terms != USUAL_TERMS)
}

/// A snapshot leaves out what a batch deletes.
fn set(list: &mut RecordList, rows: Rows, entity: EntityId, record: Option<impl Serialize>) {
    if record.is_some() || rows == Rows::Changed {
        list.set(&entity, record);
    }
}

fn unless_empty<T>(value: T, is_empty: impl FnOnce(&T) -> bool) -> Option<T> {
    (!is_empty(&value)).then_some(value)
}

fn check_cell(cell: Cell, attribute: &Attribute) -> Result<Option<Cell>, Damaged> {
    if cell.0.ty() == attribute.ty {
        Ok(Some(cell))
    } else {
        Err(Damaged(format!("`{}` holds a value of another type", attribute.name)))
    }
}

fn undeclared(name: &Name) -> Damaged {
    Damaged(format!("`{name}` is stored but not declared"))
}

impl Stored for World {
    fn write(&self, rows: Rows, records: &mut Records) {
        let (all, dirty) = (rows != Rows::Changed, &self.dirty);
        if all || dirty.flushed.0 != Some(self.head()) {
            records.put("world", "", &self.head());
        }
        for part in RecordPart::ALL {
            let (list, entities) =
                (records.of(part.kind()), if all { self.known() } else { &dirty.parts[part as usize] });
            entities.iter().for_each(|entity| self.write_part(entity, part, rows, list));
        }
        self.write_cells(rows, records);
        self.write_links(rows, records);
        self.write_beliefs(rows, records);
        if all || dirty.variables {
            self.write_variables(rows, records);
        }
        self.departures.former_ids.write("log-former-id", rows, records);
        self.boards.write("board", rows, records);
        self.extras.write(rows, records);
        self.history.write(rows, &dirty.history, records);
        match rows {
            Rows::All => self.write_log(&(None, self.log.floor, self.log.floor), records),
            Rows::Changed => self.write_log(&dirty.flushed, records),
            Rows::Saved => {}
        }
    }

    fn mark_clean(&mut self) {
        self.boards.mark_clean();
        self.extras.mark_clean();
        self.departures.former_ids.mark_clean();
        self.history.occasions.mark_clean();
        self.history.labels.mark_clean();
        self.dirty = Dirty { flushed: (Some(self.head()), self.log.floor, self.log.head()), ..Dirty::default() };
    }
}

impl World {
    /// Writes how the log differs from one with this floor and head.
    fn write_log(&self, (head, floor, latest): &(Option<Head>, u64, u64), records: &mut Records) {
        if head.is_none() || *floor != self.log.floor {
            records.put("log-floor", "", &self.log.floor);
        }
        (floor + 1..=self.log.floor.min(*latest)).for_each(|cursor| records.delete("log-event", &cursor));
        self.log.after(*latest).for_each(|event| records.put("log-event", &event.cursor, event));
    }

    fn head(&self) -> Head {
        Head { seed: self.seed, now: self.now, numbered: self.numbered(), draws: self.draws }
    }

    fn write_variables(&self, rows: Rows, records: &mut Records) {
        let cells = self
            .schema
            .variables()
            .filter_map(|(id, variable)| Some((&variable.name, self.attributes.variables[id.0].as_ref()?)));
        let cells = unless_empty(cells.collect(), BTreeMap::is_empty);
        if cells.is_some() || rows == Rows::Changed {
            records.set("variables", "", cells);
        }
    }

    fn write_part(&self, entity: EntityId, part: RecordPart, rows: Rows, list: &mut RecordList) {
        match part {
            RecordPart::Entity if !self.known().contains(entity) => list.set(&entity, None::<()>),
            RecordPart::Entity => {
                let stored = StoredEntity {
                    id: self.id(entity).clone(),
                    profile: self.exists(entity).then(|| Cow::Borrowed(self.profile(entity))),
                    born: if self.exists(entity) { *self.entities.born.get(entity) } else { Time::ZERO },
                    tags: self.tags(entity).into(),
                    held: self.is_held(entity),
                    embodied: self.is_embodied(entity),
                    dead: self.is_dead(entity),
                };
                list.put(&entity, &stored);
            }
            RecordPart::Pos => set(list, rows, entity, self.stored_pos(entity)),
            RecordPart::Standing => {
                set(list, rows, entity, unless_empty(*self.claims.states.get(entity), is_default::<ClaimState>))
            }
        }
    }

    fn write_cells(&self, rows: Rows, records: &mut Records) {
        let mut write = |id: AttrId, entities: &EntitySet| {
            let list = records.of(&format!("attr/{}", self.schema.attribute(id).name));
            entities.iter().for_each(|entity| set(list, rows, entity, self.attributes.tables[id.0].get(entity)));
        };
        if rows != Rows::Changed {
            return self.schema.attributes().for_each(|(id, _)| write(id, self.everyone()));
        }
        let changed = self.dirty.cells.iter().enumerate().filter(|(_, entities)| !entities.is_empty());
        changed.for_each(|(id, entities)| write(AttrId(id), entities));
    }

    fn write_links(&self, rows: Rows, records: &mut Records) {
        let kind = |id| format!("link/{}", self.schema.link_type(id).name);
        if rows == Rows::Changed {
            for marks in self.dirty.links.sorted().chunk_by(|a, b| a.0 == b.0) {
                let (list, symmetric) = (records.of(&kind(marks[0].0)), self.schema.link_type(marks[0].0).symmetric);
                for &(id, from, to) in marks {
                    // The type may have become symmetric since the mark was made.
                    let edge = self.stored_edge(from, id, to).filter(|_| !symmetric || from <= to);
                    list.set(&(from, to), edge.map(stored_terms));
                }
            }
            return;
        }
        for (id, _) in self.schema.link_types() {
            let list = records.of(&kind(id));
            for from in self.linked(id, false).iter() {
                self.own_edges(from, id)
                    .filter_map(|edge| self.stored_edge(from, id, edge.other))
                    .for_each(|edge| list.put(&(from, edge.other), &stored_terms(edge)));
            }
        }
    }

    fn write_beliefs(&self, rows: Rows, records: &mut Records) {
        let list = records.of("belief");
        if rows == Rows::Changed {
            return self.dirty.beliefs.sorted().iter().for_each(|key| list.set(key, self.belief(key.0, key.1)));
        }
        for believer in self.everyone().iter() {
            self.beliefs(believer).iter().for_each(|belief| list.put(&(believer, belief.about), belief));
        }
    }

    /// An entity that a record numbers, for the `restore` of any floor. It may be a removed one.
    pub fn stored_entity(&self, entity: EntityId) -> Result<EntityId, Damaged> {
        let is_numbered = entity.index() < self.numbered();
        is_numbered.then_some(entity).ok_or_else(|| Damaged(format!("there is no entity number {entity}")))
    }

    pub(super) fn living(&self, entity: EntityId) -> Result<EntityId, Damaged> {
        if self.exists(entity) {
            Ok(entity)
        } else {
            Err(Damaged(format!("entity number {entity} is in use but missing")))
        }
    }

    pub fn restore(records: &Records, schema: Arc<Schema>) -> Result<Self, Damaged> {
        let Head { seed, now, numbered, draws } =
            records.get("world", "")?.ok_or_else(|| Damaged("the world's clock is missing".into()))?;
        if !(Time::ZERO..=Time::LAST).contains(&now) {
            return Err(Damaged("the world's clock is out of range".into()));
        }
        let mut world = Self { seed, now, draws, ..Self::default() };
        world.adopt(schema.clone());
        world.restore_entities(records, numbered)?;
        for record in records.all(RecordPart::Pos.kind()) {
            let (entity, pos) = record?;
            world.set_pos(world.stored_entity(entity)?, Some(pos));
        }
        for (kind, name) in records.family("attr").map(|(kind, name)| (kind, Name::new(name))) {
            let id = schema.attribute_id(&name);
            for record in records.all(kind) {
                let ((entity, cell), id) = (record?, id.ok_or_else(|| undeclared(&name))?);
                let (entity, attribute) = (world.living(entity)?, schema.attribute(id));
                world.attributes.tables[id.0].set(entity, check_cell(cell, attribute)?, attribute);
            }
        }
        for (name, cell) in records.get::<BTreeMap<Name, Cell>>("variables", "")?.unwrap_or_default() {
            let id = schema.variable_id(&name).ok_or_else(|| undeclared(&name))?;
            world.set_variable_cell(id, check_cell(cell, schema.variable(id))?);
        }
        world.restore_links(records)?;
        for record in records.all::<(EntityId, EntityId), Belief>("belief") {
            let ((entity, _), belief) = record?;
            world.set_belief(world.living(entity)?, world.living(belief.about)?, Some(belief));
            world.dirty.beliefs.clear();
        }
        world.restore_history(records)?;
        for record in records.all(RecordPart::Standing.kind()) {
            let (entity, standing) = record?;
            world.set_claim_state(world.stored_entity(entity)?, standing);
        }

        world.departures.former_ids.read("log-former-id", records)?;
        world.boards.read("board", records)?;
        world.restore_extras(records)?;
        world.restore_log(records)?;
        // Putting it together again is no news.
        (world.journal, world.moved_bodies) = (Journal::default(), Default::default());
        world.mark_clean();
        Ok(world)
    }

    fn restore_links(&mut self, records: &Records) -> Result<(), Damaged> {
        for (kind, name) in records.family("link").map(|(kind, name)| (kind, Name::new(name))) {
            let link_type = self.schema.link_type_id(&name);
            for record in records.all::<(EntityId, EntityId), Option<StoredTerms>>(kind) {
                let (((from, other), terms), link_type) = (record?, link_type.ok_or_else(|| undeclared(&name))?);
                let StoredTerms(weight, expires, since) = terms.unwrap_or(USUAL_TERMS);
                if !weight.is_finite() || !(Time::ZERO..=self.now).contains(&since) {
                    return Err(Damaged::misfit(kind, from));
                }
                let edge = Edge { other, weight, expires: expires.unwrap_or(Time::NEVER), since };
                self.set_edge(self.living(from)?, link_type, self.living(other)?, Some(edge));
                self.dirty.links.clear();
                self.journal.topics.clear();
            }
        }
        Ok(())
    }

    fn restore_entities(&mut self, records: &Records, numbered: usize) -> Result<(), Damaged> {
        if numbered > Self::MOST_NUMBERS {
            return Err(Damaged("it counts more entities than any world makes".into()));
        }
        for record in records.all::<EntityId, StoredEntity>(RecordPart::Entity.kind()) {
            let (entity, stored) = record?;
            self.entities.numbered = entity.index();
            if entity.index() >= numbered || self.reserve(&stored.id) != entity {
                return Err(Damaged(format!("entity `{}` is out of order", stored.id)));
            }
            if let Some(profile) = stored.profile {
                if !(0.0..=crate::Pos::LIMIT).contains(&profile.radius) {
                    return Err(Damaged(format!("entity `{}` has an impossible radius", stored.id)));
                }
                self.set_profile(entity, profile.into_owned());
                self.entities.born.set(entity, stored.born);
                stored.tags.iter().for_each(|tag| self.set_tag(entity, tag, true));
                self.set_held(entity, stored.held);
                self.set_embodied(entity, stored.embodied);
                self.set_dead(entity, stored.dead);
            }
        }
        self.entities.numbered = numbered;
        Ok(())
    }

    fn restore_log(&mut self, records: &Records) -> Result<(), Damaged> {
        self.restart_log(records.get::<u64>("log-floor", "")?.unwrap_or(0).min(u64::MAX / 2));
        for record in records.all::<u64, Event>("log-event") {
            let (_, event) = record?;
            if event.cursor != self.log.head() + 1 {
                return Err(Damaged(format!("the log has a gap before event {}", event.cursor)));
            }
            self.log.events.insert(event.cursor, Arc::new(event));
        }
        Ok(())
    }
}
