//! The world as records. Entities are named by their creation numbers, and everything else by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::attributes::Cell;
use super::claims::ClaimState;
use super::history::DirtyHistory;
use super::profile::is_default;
use super::{Belief, Edge, Event, Journal, Profile, World};
use crate::base::{Damaged, EntityId, EntitySet, Name, Records, Rows, Stored, Time};
use crate::schema::{Attribute, Schema};

/// The records of one entity. They are apart so that a step which moves it writes only its position.
#[derive(Clone, Copy)]
pub(super) enum RecordPart {
    Entity,
    Pos,
    Attrs,
    Links,
    Beliefs,
    History,
    Standing,
}

impl RecordPart {
    const ALL: [Self; 7] =
        [Self::Entity, Self::Pos, Self::Attrs, Self::Links, Self::Beliefs, Self::History, Self::Standing];

    fn kind(self) -> &'static str {
        ["entity", "pos", "attrs", "links", "beliefs", "history", "standing"][self as usize]
    }
}

/// What has changed since the last flush.
#[derive(Clone, Default)]
pub(super) struct Dirty {
    parts: [EntitySet; 7],
    pub(super) variables: bool,
    pub(super) history: DirtyHistory,
    /// The clock and the log's floor and head, as last flushed.
    flushed: (Option<Head>, u64, u64),
}

impl Dirty {
    #[inline]
    pub(super) fn mark(&mut self, entity: EntityId, part: RecordPart) {
        self.parts[part as usize].insert(entity);
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Head {
    seed: u64,
    now: Time,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredEntity {
    id: Name,
    /// Absent once it is removed.
    #[serde(skip_serializing_if = "is_default")]
    profile: Option<Profile>,
    #[serde(skip_serializing_if = "is_default")]
    born: Time,
    #[serde(skip_serializing_if = "is_default")]
    tags: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
    held: bool,
    #[serde(skip_serializing_if = "is_default")]
    embodied: bool,
}

/// The other end, the weight, and when it expires.
type StoredEdge = (EntityId, f64, Option<Time>);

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
            let write = |entity| self.write_part(entity, part, records);
            if all {
                (0..self.numbered()).map(EntityId::from_index).for_each(write);
            } else {
                dirty.parts[part as usize].iter().for_each(write);
            }
        }
        if all || dirty.variables {
            self.write_variables(records);
        }
        self.boards.write("board", rows, records);
        self.history.write(rows, &dirty.history, records);
        match rows {
            Rows::All => self.write_log(&(None, self.log.floor, self.log.floor), records),
            Rows::Changed => self.write_log(&dirty.flushed, records),
            Rows::Saved => {}
        }
    }

    fn mark_clean(&mut self) {
        self.boards.mark_clean();
        self.history.occasions.mark_clean();
        self.dirty = Dirty { flushed: (Some(self.head()), self.log.floor, self.log.head()), ..Dirty::default() };
    }
}

impl World {
    /// Writes how the log differs from one with this floor and head.
    fn write_log(&self, (head, floor, latest): &(Option<Head>, u64, u64), records: &mut Records) {
        if head.is_none() || *floor != self.log.floor {
            records.put("log-floor", "", &self.log.floor);
        }
        (floor + 1..=self.log.floor.min(*latest)).for_each(|cursor| records.delete("log-event", cursor));
        self.log.after(*latest).for_each(|event| records.put("log-event", event.cursor, event));
    }

    fn head(&self) -> Head {
        Head { seed: self.seed, now: self.now }
    }

    fn write_variables(&self, records: &mut Records) {
        let cells = self
            .schema
            .variables()
            .filter_map(|(id, variable)| Some((&variable.name, self.attributes.variables[id.0].as_ref()?)));
        records.set("variables", "", unless_empty(cells.collect(), BTreeMap::is_empty));
    }

    fn write_part(&self, entity: EntityId, part: RecordPart, records: &mut Records) {
        let (kind, schema) = (part.kind(), &self.schema);
        match part {
            RecordPart::Entity if !self.exists(entity) => {
                records.put(kind, entity, &StoredEntity { id: self.id(entity).clone(), ..StoredEntity::default() });
            }
            RecordPart::Entity => {
                let stored = StoredEntity {
                    id: self.id(entity).clone(),
                    profile: Some(self.profile(entity).clone()),
                    born: *self.entities.born.get(entity),
                    tags: self.tags(entity).to_vec(),
                    held: self.is_held(entity),
                    embodied: self.is_embodied(entity),
                };
                records.put(kind, entity, &stored);
            }
            RecordPart::Pos => records.set(kind, entity, self.stored_pos(entity)),
            RecordPart::Attrs => {
                let cells = schema
                    .attributes()
                    .filter_map(|(id, a)| Some((&a.name, self.attributes.tables[id.0].get(entity)?)));
                records.set(kind, entity, unless_empty(cells.collect(), BTreeMap::is_empty));
            }
            RecordPart::Links => {
                let stored =
                    |edge: Edge| (edge.other, edge.weight, Some(edge.expires).filter(|time| *time != Time::NEVER));
                let links =
                    schema.link_types().map(|(id, t)| (&t.name, self.own_edges(entity, id).map(stored).collect()));
                let links = links.filter(|(_, edges): &(_, Vec<StoredEdge>)| !edges.is_empty());
                records.set(kind, entity, unless_empty(links.collect(), BTreeMap::is_empty));
            }
            RecordPart::Beliefs => {
                records.set(kind, entity, unless_empty(self.beliefs(entity), |beliefs| beliefs.is_empty()))
            }
            RecordPart::History => {
                records.set(kind, entity, unless_empty(self.history.stored_tallies(entity), Vec::is_empty))
            }
            RecordPart::Standing => {
                records.set(kind, entity, unless_empty(*self.claims.states.get(entity), is_default::<ClaimState>))
            }
        }
    }

    /// The entity that a record's name numbers, for the `restore` of any floor. It may be a removed one.
    pub fn stored_entity(&self, name: &str) -> Result<EntityId, Damaged> {
        let number = name.parse().ok().filter(|number| *number < self.numbered());
        number.map(EntityId::from_index).ok_or_else(|| Damaged(format!("there is no entity number {name}")))
    }

    pub(super) fn living(&self, entity: EntityId) -> Result<EntityId, Damaged> {
        if self.exists(entity) {
            Ok(entity)
        } else {
            Err(Damaged(format!("entity number {entity} is in use but missing")))
        }
    }

    pub(super) fn parts<T: serde::de::DeserializeOwned>(
        &self,
        records: &Records,
        part: RecordPart,
    ) -> Result<Vec<(EntityId, T)>, Damaged> {
        let all = records.all(part.kind())?.into_iter().map(|(name, record)| Ok((self.stored_entity(name)?, record)));
        let mut all: Vec<_> = all.collect::<Result<_, _>>()?;
        all.sort_by_key(|(entity, _)| *entity);
        Ok(all)
    }

    pub fn restore(records: &Records, schema: Arc<Schema>) -> Result<Self, Damaged> {
        let Head { seed, now } =
            records.get("world", "")?.ok_or_else(|| Damaged("the world's clock is missing".into()))?;
        if !(Time::ZERO..=Time::LAST).contains(&now) {
            return Err(Damaged("the world's clock is out of range".into()));
        }
        let mut world = Self { seed, now, ..Self::default() };
        world.adopt(schema.clone());
        world.restore_entities(records)?;
        for (entity, pos) in world.parts(records, RecordPart::Pos)? {
            world.set_pos(entity, Some(pos));
        }
        for (entity, cells) in world.parts::<BTreeMap<Name, Cell>>(records, RecordPart::Attrs)? {
            for (name, cell) in cells {
                let id = schema.attribute_id(&name).ok_or_else(|| undeclared(&name))?;
                world.set_cell(world.living(entity)?, id, check_cell(cell, schema.attribute(id))?);
            }
        }
        for (name, cell) in records.get::<BTreeMap<Name, Cell>>("variables", "")?.unwrap_or_default() {
            let id = schema.variable_id(&name).ok_or_else(|| undeclared(&name))?;
            world.set_variable_cell(id, check_cell(cell, schema.variable(id))?);
        }
        for (entity, links) in world.parts::<BTreeMap<Name, Vec<StoredEdge>>>(records, RecordPart::Links)? {
            for (name, edges) in links {
                let link_type = schema.link_type_id(&name).ok_or_else(|| undeclared(&name))?;
                for (other, weight, expires) in edges {
                    let edge = Edge { other, weight, expires: expires.unwrap_or(Time::NEVER) };
                    world.set_edge(world.living(entity)?, link_type, world.living(other)?, Some(edge));
                }
            }
        }
        for (entity, beliefs) in world.parts::<Vec<Belief>>(records, RecordPart::Beliefs)? {
            for belief in beliefs {
                world.set_belief(world.living(entity)?, world.living(belief.about)?, Some(belief));
            }
        }
        world.restore_history(records)?;
        for (entity, standing) in world.parts(records, RecordPart::Standing)? {
            world.set_claim_state(entity, standing);
        }

        world.boards.read("board", records)?;
        world.restore_log(records)?;
        world.journal = Journal::default();
        world.mark_clean();
        Ok(world)
    }

    fn restore_entities(&mut self, records: &Records) -> Result<(), Damaged> {
        let mut entities = records.all::<StoredEntity>(RecordPart::Entity.kind())?;
        entities.sort_by_key(|(name, _)| (name.len(), *name));
        for (name, stored) in entities {
            let entity = self.reserve(&stored.id);
            if entity.to_string() != name {
                return Err(Damaged(format!("entity `{}` is out of order", stored.id)));
            }
            if let Some(profile) = stored.profile {
                if !(0.0..=crate::Pos::LIMIT).contains(&profile.radius) {
                    return Err(Damaged(format!("entity `{}` has an impossible radius", stored.id)));
                }
                self.set_profile(entity, profile);
                self.entities.born.set(entity, stored.born);
                stored.tags.iter().for_each(|tag| self.set_tag(entity, tag, true));
                self.set_held(entity, stored.held);
                self.set_embodied(entity, stored.embodied);
            }
        }
        Ok(())
    }

    fn restore_log(&mut self, records: &Records) -> Result<(), Damaged> {
        self.restart_log(records.get::<u64>("log-floor", "")?.unwrap_or(0).min(u64::MAX / 2));
        let mut events = records.all::<Event>("log-event")?;
        events.sort_by_key(|(_, event)| event.cursor);
        for (_, event) in events {
            if event.cursor != self.log.head() + 1 {
                return Err(Damaged(format!("the log has a gap before event {}", event.cursor)));
            }
            self.log.events.insert(event.cursor, Arc::new(event));
        }
        Ok(())
    }
}
