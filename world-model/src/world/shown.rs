//! Values and events as replies show them, with entities as their ids. They are written without building a tree of JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Cause, Event, Field, World, scene_id};
use crate::Json;
use crate::base::{Value, json_number};

struct Shown<'w, T>(&'w World, &'w T);

impl Serialize for Shown<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            Value::Number(number) => json_number(*number).serialize(serializer),
            Value::Bool(value) => value.serialize(serializer),
            Value::Text(text) => text.serialize(serializer),
            Value::Entity(entity) if self.0.id(*entity).is_empty() => serializer.serialize_unit(),
            Value::Entity(entity) => self.0.id(*entity).serialize(serializer),
            Value::List(items) => serializer.collect_seq(items.iter().map(|item| Shown(self.0, item))),
        }
    }
}

impl Serialize for Shown<'_, Field> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.1 {
            Field::Value(value) => Shown(self.0, value).serialize(serializer),
            Field::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, Shown(self.0, value))))
            }
            Field::Json(json) => json.serialize(serializer),
        }
    }
}

impl Serialize for Shown<'_, Cause> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // What a cause names is under the name of its kind.
        fn named<M: SerializeMap>(map: &mut M, kind: &str, name: &str) -> Result<(), M::Error> {
            map.serialize_entry("kind", kind).and_then(|()| map.serialize_entry(kind, name))
        }
        let mut map = serializer.serialize_map(None)?;
        match self.1 {
            Cause::Clock => map.serialize_entry("kind", "clock"),
            Cause::Game => map.serialize_entry("kind", "game"),
            Cause::Request => map.serialize_entry("kind", "request"),
            Cause::Scene(number) => named(&mut map, "scene", &scene_id(*number)),
            Cause::Entity(entity) => named(&mut map, "entity", self.0.id(*entity)),
            Cause::Plot(plot) => named(&mut map, "plot", plot),
            Cause::Event(cursor) => {
                map.serialize_entry("kind", "event").and_then(|()| map.serialize_entry("cursor", cursor))
            }
        }?;
        map.end()
    }
}

impl Serialize for Shown<'_, Event> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(world, event), mut map) = (self, serializer.serialize_map(None)?);
        map.serialize_entry("cursor", &event.cursor)?;
        map.serialize_entry("time", &json_number(event.time.seconds()))?;
        map.serialize_entry("kind", &event.kind)?;
        event.fields.iter().try_for_each(|(key, field)| map.serialize_entry(key, &Shown(world, field)))?;
        map.serialize_entry("cause", &Shown(world, &event.cause))?;
        map.end()
    }
}

impl Event {
    pub fn shown<'w>(&'w self, world: &'w World) -> impl Serialize + 'w {
        Shown(world, self)
    }

    pub fn to_json(&self, world: &World) -> Json {
        serde_json::json!(self.shown(world))
    }
}

impl World {
    pub fn json(&self, value: &Value) -> Json {
        serde_json::json!(Shown(self, value))
    }
}
