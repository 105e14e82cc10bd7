//! The event log, by cursor and filter.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Duration, Many, Whole, Word};
use world_model::world::scene_id;
use world_model::{Cause, Event, Name, Node, Time, Value, World};

use crate::event_kinds::EventView;
use crate::paging::PageRequest;
use crate::reading::read_with;
use crate::{Problem, Result, Stage};

world_model::keys! {
    /// `after` takes an event's cursor. A filter that is given several times takes any of its values.
    pub(crate) struct EventsRequest {
        /// Only the latest so many, still oldest first.
        last: Whole<0, 1000>,
        /// Events of this kind.
        kinds as "kind": Many<Word>,
        /// An emitted event's name.
        names as "name": Many<Word>,
        /// Events of this situation.
        situations as "situation": Many<Word>,
        /// Events of situations with this tag.
        tags as "tag": Many<Word>,
        /// Events of this scene, and those that it caused.
        scenes as "scene": Many<Word>,
        /// Events that name this entity, or that it caused.
        ids as "entity": Many<Word>,
        /// No event before this game time.
        from: Duration = Time::ZERO,
        ..page: PageRequest,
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

impl EventsRequest<'_> {
    fn takes(&self, event: &Event, world: &World) -> bool {
        let has = |key, wanted: &[Name]| {
            wanted.is_empty() || event.get(key).and_then(Value::text).is_some_and(|text| wanted.contains(text))
        };
        event.time >= self.from
            && (self.kinds.is_empty() || self.kinds.iter().any(|kind| event.kind == kind.as_str()))
            && has("name", &self.names)
            && has("situation", &self.situations)
            && (self.tags.is_empty()
                || event
                    .get("tags")
                    .is_some_and(|tags| tags.items().iter().filter_map(Value::text).any(|tag| self.tags.contains(tag))))
            && (has("scene", &self.scenes)
                || matches!(event.cause, Cause::Scene(number) if self.scenes.contains(&scene_id(number))))
            && (self.ids.is_empty() || self.ids.iter().any(|id| event.involves(id, world)))
    }
}

pub fn list_events(stage: &Stage, request: &Node) -> Result<EventsPage> {
    let (world, log) = (&stage.world, stage.world.log());
    let (after, filter) = read_with(request, |keys: EventsRequest, diags| Some((keys.page.after_number(diags), keys)))?;
    let (page, last) = (&filter.page, filter.last);
    // 0 is no event's cursor: it asks for all that there is.
    let cursor = after.filter(|after| *after > 0);
    let after = cursor.map_or(Ok(log.floor()), |after| check_cursor(stage, after))?;
    let matching = || log.after(after).filter(|event| filter.takes(event, world));
    let first = last.and_then(|last| matching().nth_back(last as usize)).map_or(after, |before| before.cursor);
    let starts_in_the_log = cursor.is_some()
        || last.is_some_and(|last| last == 0 || matching().nth_back(last as usize - 1).is_some())
        || log.after(after).next().is_some_and(|oldest| oldest.time < filter.from);
    let complete = log.floor() == 0 || starts_in_the_log;
    let (events, next) = page.cut(log.after(first).filter(|event| filter.takes(event, world)), |event| event.cursor);
    let events = events.into_iter().map(|event| EventView(event.to_json(world))).collect();
    Ok(EventsPage { events, next, cursor: next.unwrap_or(log.head()), complete })
}

pub(crate) fn check_cursor(stage: &Stage, cursor: u64) -> Result<u64> {
    let log = stage.world.log();
    let (code, why) = match cursor {
        _ if cursor < stage.client_sync.head.loaded => ("cursor_before_load", "is from before a load"),
        _ if cursor < log.floor() => ("cursor_too_old", "is so old that events after it have been dropped"),
        _ if cursor > log.head() => ("unknown_cursor", "is beyond this world's latest event"),
        _ => return Ok(cursor),
    };
    Err(Problem::new(410, code, format!("cursor {cursor} {why}; read the state again, and go on from {}", log.floor())))
}
