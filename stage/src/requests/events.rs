//! The event log, by cursor and filter.

use serde::Serialize;
use utoipa::openapi::schema::{AdditionalProperties, ObjectBuilder};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};
use world_model::world::scene_id;
use world_model::{Cause, Diagnostics, EntityId, Event, Fields, Json, Name, Node, Time, Value, World};

use super::{Page, read};
use crate::{Outcome, Problem, Stage};

/// Which events to list. `after` takes an event's cursor. A filter that is given several times takes any of its values.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventsRequest {
    #[param(nullable = false)]
    pub kind: Option<Vec<String>>,
    /// An emitted event's name.
    #[param(nullable = false)]
    pub name: Option<Vec<String>>,
    #[param(nullable = false)]
    pub situation: Option<Vec<String>>,
    /// Events of this scene, and those that it caused.
    #[param(nullable = false)]
    pub scene: Option<Vec<String>>,
    /// Events that name this entity, or that it caused.
    #[param(nullable = false)]
    pub entity: Option<Vec<String>>,
    /// No event before this game time.
    #[param(minimum = 0, nullable = false)]
    pub from: Option<f64>,
    /// Only the latest so many, still oldest first.
    #[param(minimum = 0, maximum = 1000, nullable = false)]
    pub last: Option<u32>,
}

/// An event: `cursor`, `time`, `kind`, `cause`, and the fields of its kind.
#[derive(Clone, Debug, Serialize)]
pub struct EventView(pub Json);

impl EventView {
    pub fn cursor(&self) -> u64 {
        self.0["cursor"].as_u64().unwrap_or_default()
    }
}

impl PartialSchema for EventView {
    fn schema() -> RefOr<Schema> {
        let open = || ObjectBuilder::new().additional_properties(Some(AdditionalProperties::FreeForm(true)));
        let cause = open().property("kind", String::schema()).required("kind");
        let fields =
            [("cursor", u64::schema()), ("time", f64::schema()), ("kind", String::schema()), ("cause", cause.into())];
        let event =
            fields.into_iter().fold(open(), |event, (name, schema)| event.property(name, schema).required(name));
        event.description(Some("Something that happened. Each kind has further fields of its own.")).into()
    }
}

impl ToSchema for EventView {
    fn name() -> std::borrow::Cow<'static, str> {
        "Event".into()
    }
}

/// Events, oldest first.
#[derive(Debug, Serialize, ToSchema)]
pub struct EventsPage {
    pub events: Vec<EventView>,
    /// Null on the last page.
    pub next: Option<u64>,
    /// The `after` of the next poll. It has passed whatever the filters left out.
    pub cursor: u64,
    /// False if the request reaches back to events that the log has dropped, or that came before a load.
    pub complete: bool,
}

struct Filter {
    kinds: Vec<Name>,
    names: Vec<Name>,
    situations: Vec<Name>,
    scenes: Vec<Name>,
    /// Nobody stands for an id that the world has never known.
    entities: Vec<EntityId>,
    from: Time,
}

impl Filter {
    fn read(fields: &mut Fields, world: &World, diags: &mut Diagnostics) -> Self {
        let [kinds, names, situations, scenes, ids] = ["kind", "name", "situation", "scene", "entity"]
            .map(|key| fields.get(key).map(|n| n.names(diags)).unwrap_or_default());
        let entities = ids.iter().map(|id| world.number(id).unwrap_or_default()).collect();
        Self {
            kinds,
            names,
            situations,
            scenes,
            entities,
            from: fields.get("from").and_then(|n| n.duration(diags)).unwrap_or_default(),
        }
    }

    fn takes(&self, event: &Event, world: &World) -> bool {
        let has = |key, wanted: &[Name]| {
            wanted.is_empty() || event.get(key).and_then(Value::text).is_some_and(|text| wanted.contains(text))
        };
        let involves = |entity: &EntityId| *entity != EntityId::NOBODY && event.involves(*entity, world);
        event.time >= self.from
            && (self.kinds.is_empty() || self.kinds.iter().any(|kind| event.kind == kind.as_str()))
            && has("name", &self.names)
            && has("situation", &self.situations)
            && (has("scene", &self.scenes)
                || matches!(event.cause, Cause::Scene(number) if self.scenes.contains(&scene_id(number))))
            && (self.entities.is_empty() || self.entities.iter().any(involves))
    }
}

impl Stage {
    pub fn events(&self, request: &Node) -> Outcome<EventsPage> {
        let (world, log) = (&self.world, self.world.log());
        let (after, page, filter, last) = read(request, |fields, diags| {
            let (page, last) = (Page::read(fields, diags), fields.get("last").and_then(|n| n.whole(0, 1000, diags)));
            Some((page.after_number(diags), page, Filter::read(fields, world, diags), last))
        })?;
        // 0 is no event's cursor: it asks for all that there is.
        let cursor = after.filter(|after| *after > 0);
        let after = cursor.map_or(Ok(log.floor()), |after| self.check_cursor(after))?;
        let matching = || log.after(after).filter(|event| filter.takes(event, world));
        let first = last.and_then(|last| matching().nth_back(last as usize)).map_or(after, |before| before.cursor);
        let starts_in_the_log = cursor.is_some()
            || last.is_some_and(|last| last == 0 || matching().nth_back(last as usize - 1).is_some())
            || log.after(after).next().is_some_and(|oldest| oldest.time < filter.from);
        let complete = log.floor() == 0 || starts_in_the_log;
        let (events, next) =
            page.take(log.after(first).filter(|event| filter.takes(event, world)), |event| event.cursor);
        let events = events.into_iter().map(|event| EventView(event.to_json(world))).collect();
        Ok(EventsPage { events, next, cursor: next.unwrap_or(log.head()), complete })
    }

    pub(crate) fn check_cursor(&self, cursor: u64) -> Outcome<u64> {
        let log = self.world.log();
        let (code, why) = match cursor {
            _ if cursor < self.client_sync.head.loaded => ("cursor_before_load", "is from before a load"),
            _ if cursor < log.floor() => ("cursor_too_old", "is so old that events after it have been dropped"),
            _ if cursor > log.head() => ("unknown_cursor", "is beyond this world's latest event"),
            _ => return Ok(cursor),
        };
        Err(Problem::new(
            410,
            code,
            format!("cursor {cursor} {why}; read the state again, and go on from {}", log.floor()),
        ))
    }
}
