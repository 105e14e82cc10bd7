//! Events, and the bounded log that keeps them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::undo::Undo;
use super::{Counts, World};
use crate::Json;
use crate::base::{EntityId, Name, OrdMap, Time, Value};

/// A scene's id, from its number.
pub fn scene_id(number: u64) -> Name {
    format!("s{number}").into()
}

/// Who or what brought an event about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The passing of time: automatic casting, a time-out.
    #[default]
    Clock,
    /// A step's changes or reports.
    Game,
    /// Any other request.
    Request,
    Scene(u64),
    /// The tree of an NPC or an object.
    Entity(EntityId),
    Plot(Name),
    /// An earlier event, by its cursor. Cursors are no part of the hash: store this only in `log-` records.
    Event(u64),
}

/// One field of an event. Entities stay numbers until somebody reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Value(Value),
    /// Such as `roles` or `args`.
    Map(Arc<Vec<(Name, Value)>>),
    Json(Arc<Json>),
}

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Set by `World::emit`, as is `time`.
    pub cursor: u64,
    pub time: Time,
    pub kind: Name,
    pub cause: Cause,
    /// How many scenes in a row, each set off by the last, led to it.
    pub depth: u32,
    pub fields: Vec<(Name, Field)>,
    /// Where it happened, if it can be sensed. Its source may have moved or gone by the time that it is noticed.
    pub place: Option<Box<crate::Pos>>,
}

impl Event {
    pub fn new(kind: &'static str, cause: Cause) -> Self {
        Self {
            cursor: 0,
            time: Time::ZERO,
            kind: Name::fixed(kind),
            cause,
            depth: 0,
            place: None,
            fields: Vec::with_capacity(3),
        }
    }

    /// An event of kind `emitted`.
    pub fn emitted(name: Name, args: Vec<(Name, Value)>, cause: Cause) -> Self {
        Self::new("emitted", cause).text("name", name).with("args", Field::Map(args.into()))
    }

    #[must_use]
    pub fn with(mut self, key: &'static str, field: Field) -> Self {
        self.fields.push((Name::fixed(key), field));
        self
    }

    #[must_use]
    pub fn value(self, key: &'static str, value: Value) -> Self {
        self.with(key, Field::Value(value))
    }

    #[must_use]
    pub fn text(self, key: &'static str, text: impl Into<Name>) -> Self {
        self.value(key, Value::Text(text.into()))
    }

    #[must_use]
    pub fn at_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// What triggers listen for: an emitted event's `name`, and any other's kind.
    pub fn name(&self) -> &str {
        self.get("name")
            .and_then(Value::text)
            .filter(|_| self.kind == "emitted")
            .map_or(&self.kind, |name| name.as_str())
    }

    /// A field that is one value.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.iter().find_map(|(name, field)| match field {
            Field::Value(value) if *name == key => Some(value),
            _ => None,
        })
    }

    /// Every value with its name: those in maps (`args`, `roles`) first, then the plain fields.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let maps =
            self.fields.iter().flat_map(|(_, field)| if let Field::Map(entries) = field { &entries[..] } else { &[] });
        let plain = self.fields.iter().filter_map(|(name, field)| match field {
            Field::Value(value) => Some((name.as_str(), value)),
            _ => None,
        });
        maps.map(|(name, value)| (name.as_str(), value)).chain(plain)
    }

    /// The first of `values` with this name. The game names entities by text: see `World::coerce`.
    pub fn arg(&self, name: &str) -> Option<&Value> {
        self.values().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn involves(&self, id: &Name, world: &World) -> bool {
        let names =
            |value: &Value| world.id(value.entity()) == id || (self.kind == "emitted" && value.text() == Some(id));
        matches!(self.cause, Cause::Entity(entity) if world.id(entity) == id)
            || self.values().any(|(_, value)| names(value) || value.items().iter().any(names))
    }
}

/// The latest events. Cursors count up from 1 and are never used twice in one world, even across loads.
#[derive(Clone, Default)]
pub struct Log {
    /// By cursor.
    pub(super) events: OrdMap<u64, Arc<Event>>,
    /// The cursor before the oldest event that is kept.
    pub(super) floor: u64,
}

impl Log {
    /// The lowest cursor after which nothing is missing.
    pub fn floor(&self) -> u64 {
        self.floor
    }

    /// The latest event's cursor.
    pub fn head(&self) -> u64 {
        self.floor + self.events.len() as u64
    }

    /// The kept events after a cursor, oldest first.
    pub fn after(&self, cursor: u64) -> impl DoubleEndedIterator<Item = &Arc<Event>> {
        self.events.range(cursor.saturating_add(1)..).map(|(_, event)| event)
    }
}

impl World {
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Logs an event at the present time, and returns its cursor. Among statements it waits until all have applied.
    pub fn emit(&mut self, mut event: Event) -> u64 {
        if event.kind == "emitted" && event.place.is_none() {
            let sense = event.get("name").and_then(|name| self.schema.definitions.get("senses", name.text()?));
            let at = sense.and_then(|sense| sense.get("at")?.spelling());
            event.place = at.and_then(|at| self.coerce(event.arg(at)?, &crate::Type::Position)?.pos()).map(Box::new);
        }
        if let Some(undo) = &mut self.undo {
            undo.push(Undo::EmitOnCommit(Box::new(event)));
            return 0;
        }
        (event.cursor, event.time) = (self.log.head() + 1, self.now);
        if event.kind == "emitted" {
            self.record(&format!("emitted:{}", event.name()).into(), Counts::World, &[], &[], Time::NEVER);
        }
        event.fields.shrink_to_fit();
        let event = Arc::new(event);
        self.log.events.insert(event.cursor, event.clone());
        self.journal.events.push(event);
        while self.log.events.len() > self.schema.settings.event_retention {
            self.log.events.remove_min();
            self.log.floor += 1;
        }
        self.log.head()
    }

    /// Empties the log, so that its next event has the cursor after `floor`.
    pub fn restart_log(&mut self, floor: u64) {
        self.log = Log { events: OrdMap::new(), floor };
    }
}
