//! Turning situations off, up or down by tag, and stopping their scenes.

use scenes::{Control, Selector};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::world::scene_id;
use world_model::{Diagnostics, Fields, Name, Node};

use super::Written;
use super::reading::page_by_name;
use super::stepping_in::ON_REQUEST;
use crate::requests::{read, read_name};
use crate::{Outcome, Problem, Stage};

/// It applies to the situations that have one of its `tags` or are among its `situations`.
#[derive(Debug, Serialize, ToSchema)]
pub struct ControlSpec {
    #[schema(required = false)]
    pub tags: Vec<Name>,
    #[schema(required = false)]
    pub situations: Vec<Name>,
    /// If false, no more of them start. Running scenes go on.
    #[schema(required = false, default = true)]
    pub enabled: bool,
    /// Multiplies each one's `weight`.
    #[schema(required = false, default = 1)]
    pub weight: f64,
    /// The most scenes at once, of all of them together.
    pub max_running: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ControlView {
    pub name: Name,
    #[serde(flatten)]
    pub control: ControlSpec,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ControlsPage {
    pub controls: Vec<ControlView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

/// The running scenes of the situations that have one of these `tags` or are among these `situations`.
#[derive(ToSchema)]
pub struct StopRequest {
    pub tags: Option<Vec<Name>>,
    pub situations: Option<Vec<Name>>,
    /// Why, for the `scene_ended` events.
    pub detail: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StopReply {
    /// The ids of the scenes that were cancelled.
    pub stopped: Vec<Name>,
}

impl ControlView {
    fn new(name: &Name, control: Control) -> Self {
        let Control { select: Selector { situations, tags }, enabled, weight, max_running } = control;
        Self { name: name.clone(), control: ControlSpec { tags, situations, enabled, weight, max_running } }
    }
}

impl Stage {
    pub(super) fn read_selector(&self, fields: &mut Fields, diags: &mut Diagnostics) -> Selector {
        let (listed, tags) = (fields.items("situations"), fields.items("tags"));
        if listed.is_empty() && tags.is_empty() {
            diags.error(fields.node(), "missing_key", "this selects no situation").hint("add `tags` or `situations`");
        }
        let situation = |node| self.world.schema().reference(node, "situations", "situation", diags);
        let situations = listed.iter().filter_map(situation).collect();
        Selector { situations, tags: tags.iter().filter_map(|tag| tag.name(diags)).collect() }
    }

    pub fn controls(&self, request: &Node) -> Outcome<ControlsPage> {
        let all = self.scenes.controls().map(|(name, control)| (name, ControlView::new(name, control.clone())));
        page_by_name(request, all).map(|(controls, next)| ControlsPage { controls, next })
    }

    /// The control itself, with `name` beside its keys.
    pub fn put_control(&mut self, request: &Node) -> Outcome<Written<ControlView>> {
        self.once("put_control", request, |stage, request| {
            let (name, control) = read(request, |fields, diags| {
                let control = Control {
                    select: stage.read_selector(fields, diags),
                    enabled: fields.get("enabled").and_then(|node| node.bool(diags)).unwrap_or(true),
                    weight: fields.get("weight").and_then(|node| node.number_in(1e-6, 1e6, diags)).unwrap_or(1.0),
                    max_running: fields
                        .get("max_running")
                        .and_then(|n| n.whole(0, i32::MAX.into(), diags))
                        .map(|n| n as usize),
                };
                Some((fields.require("name")?.name(diags)?, control))
            })?;
            stage.scenes.set_control(&name, Some(control.clone()));
            Ok(ControlView::new(&name, control))
        })
    }

    /// `{name}`
    pub fn delete_control(&mut self, request: &Node) -> Outcome<Written<ControlView>> {
        self.once("delete_control", request, |stage, request| {
            let name = read_name(request, "name")?;
            let deleted = stage.scenes.set_control(&name, None).map(|control| ControlView::new(&name, control));
            deleted.ok_or_else(|| {
                Problem::missing("unknown_control", &name, stage.scenes.controls().map(|(name, _)| name))
            })
        })
    }

    /// Cancels scenes now. It does not keep new ones from starting: a control does that.
    pub fn stop_scenes(&mut self, request: &Node) -> Outcome<Written<StopReply>> {
        self.once("stop_scenes", request, |stage, request| {
            let (select, detail) = read(request, |fields, diags| {
                Some((stage.read_selector(fields, diags), fields.get("detail").and_then(|node| node.text(diags))))
            })?;
            let detail = detail.as_deref().unwrap_or(ON_REQUEST);
            let stopped = stage.scenes.stop(&mut stage.world, &mut stage.brains, &select, detail);
            stage.steered();
            Ok(StopReply { stopped: stopped.into_iter().map(scene_id).collect() })
        })
    }
}
