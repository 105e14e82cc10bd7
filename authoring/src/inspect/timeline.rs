//! The scenes and events of a span of time, the latest first. The event log reaches much further back than the list of
//! past scenes, so scenes are put together from it.

use std::collections::BTreeMap;

use scenes::{SceneView, scene_number};
use serde::Serialize;
use stage::reading::read_with;
use stage::{EventView, PageRequest, Result, Stage};
use utoipa::ToSchema;
use world_model::document::forms::{Duration, Text};
use world_model::{Event, Name, Node, Time, Value, World};

world_model::keys! {
    pub(crate) struct TimelineRequest {
        /// Nothing that was over before this game time.
        from: Duration = Time::ZERO,
        /// Nothing that began after this game time.
        to: Duration = Time::NEVER,
        /// Only what has this in a name or an id, in any case.
        text: Text,
        ..page: PageRequest,
    }
}

/// A scene in brief. Times are in seconds.
#[derive(Debug, Serialize, ToSchema)]
pub struct TimelineScene {
    pub id: Name,
    pub situation: Name,
    /// Null if that was before history begins.
    pub started: Option<f64>,
    /// Null while it runs, as is `outcome`.
    pub ended: Option<f64>,
    pub outcome: Option<Name>,
}

/// Scenes, the latest to start first.
#[derive(Debug, Serialize, ToSchema)]
pub struct TimelineScenes {
    pub scenes: Vec<TimelineScene>,
    /// Null on the last page.
    pub next: Option<u64>,
    /// The game time up to which events may have been dropped, or lost in a load. Null if none has been.
    pub history_begins: Option<f64>,
}

/// Events, the latest first.
#[derive(Debug, Serialize, ToSchema)]
pub struct TimelineEvents {
    pub events: Vec<EventView>,
    /// Null on the last page.
    pub next: Option<u64>,
    /// The game time up to which events may have been dropped, or lost in a load. Null if none has been.
    pub history_begins: Option<f64>,
}

struct Filter {
    from: Time,
    to: Time,
    /// In lower case.
    text: String,
    /// Only scenes with a lower number, or events with a lower cursor.
    below: u64,
    size: usize,
}

impl Filter {
    fn read(request: &Node) -> Result<Self> {
        read_with(request, |TimelineRequest { from, to, text, page, .. }, diags| {
            let (text, below) = (text.unwrap_or_default().to_lowercase(), page.after_number(diags).unwrap_or(u64::MAX));
            Some(Self { from, to, text, below, size: page.size() })
        })
    }

    fn is_in(&self, name: &str) -> bool {
        self.text.is_empty() || name.to_lowercase().contains(&self.text)
    }

    fn is_in_event(&self, event: &Event, world: &World) -> bool {
        let names = |value: &Value| match value {
            Value::Entity(entity) => self.is_in(world.id(*entity)),
            other => other.text().is_some_and(|text| self.is_in(text)),
        };
        self.is_in(&event.kind) || event.values().any(|(_, value)| value.one_or_many().iter().any(names))
    }

    fn is_in_scene(&self, scene: &SceneView) -> bool {
        let members = scene.roles.values().filter_map(|ids| ids.as_array()).flatten().filter_map(|id| id.as_str());
        let names = [&scene.id, &scene.situation].into_iter().chain(&scene.outcome).chain(&scene.ending);
        names.map(Name::as_str).chain(members).any(|name| self.is_in(name))
    }

    /// One page of numbered things, and the number to go on from.
    fn page<T>(&self, all: impl Iterator<Item = (u64, T)>) -> (Vec<T>, Option<u64>) {
        let mut page: Vec<_> = all.filter(|(number, _)| *number < self.below).take(self.size + 1).collect();
        let next = (page.len() > self.size).then(|| page[self.size - 1].0);
        page.truncate(self.size);
        (page.into_iter().map(|(_, item)| item).collect(), next)
    }
}

fn history_begins(world: &World) -> Option<f64> {
    let oldest = world.log().after(0).next().map_or(world.now(), |event| event.time);
    (world.log().floor() > 0).then(|| oldest.seconds())
}

pub(crate) fn list_events(stage: &Stage, request: &Node) -> Result<TimelineEvents> {
    let (filter, world) = (Filter::read(request)?, stage.world());
    let within =
        world.log().after(0).rev().skip_while(|it| it.time > filter.to).take_while(|it| it.time >= filter.from);
    let (events, next) = filter.page(within.filter(|it| filter.is_in_event(it, world)).map(|it| (it.cursor, it)));
    let events = events.into_iter().map(|event| EventView(event.to_json(world))).collect();
    Ok(TimelineEvents { events, next, history_begins: history_begins(world) })
}

pub(crate) fn list_scenes(stage: &Stage, request: &Node) -> Result<TimelineScenes> {
    let (filter, world) = (Filter::read(request)?, stage.world());
    // Each with whether the filter's text is in it.
    let mut found = BTreeMap::<u64, (TimelineScene, bool)>::new();
    for event in world.log().after(0).filter(|event| event.kind.starts_with("scene_")) {
        let text = |key| event.get(key).and_then(Value::text).cloned();
        let Some((id, situation)) = text("scene").zip(text("situation")) else { continue };
        let (scene, fits) = found
            .entry(scene_number(&id).unwrap_or_default())
            .or_insert((TimelineScene { id, situation, started: None, ended: None, outcome: None }, false));
        *fits = *fits || filter.is_in_event(event, world);
        match event.kind.as_str() {
            "scene_started" => scene.started = Some(event.time.seconds()),
            "scene_ended" => (scene.ended, scene.outcome) = (Some(event.time.seconds()), text("outcome")),
            _ => {}
        }
    }
    for view in stage.scenes().past(world, 0).chain(stage.scenes().running(world, 0)) {
        let number = scene_number(&view.id).unwrap_or_default();
        let fits = filter.is_in_scene(&view) || found.get(&number).is_some_and(|(_, fits)| *fits);
        let SceneView { id, situation, started, ended, outcome, .. } = view;
        found.insert(number, (TimelineScene { id, situation, started: Some(started), ended, outcome }, fits));
    }
    let is_within = |scene: &TimelineScene| {
        scene.started.is_none_or(|started| started <= filter.to.seconds())
            && scene.ended.is_none_or(|ended| ended >= filter.from.seconds())
    };
    let shown = found.into_iter().rev().filter(|(_, (scene, fits))| *fits && is_within(scene));
    let (scenes, next) = filter.page(shown.map(|(number, (scene, _))| (number, scene)));
    Ok(TimelineScenes { scenes, next, history_begins: history_begins(world) })
}
