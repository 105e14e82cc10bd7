//! Turning situations off, up or down by tag, and stopping their scenes.

use scenes::{Control, Selector};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Flag, Text, Whole};
use world_model::world::scene_id;
use world_model::{Diagnostic, Name, Node};

use super::fields::{ON_REQUEST, SelectionKeys, read_selector};
use crate::instant::Depth;
use crate::paging::page_by_name;
use crate::reading::{read_name, read_with, split_name};
use crate::{Problem, Result, Stage};

world_model::forms! {
    pub(crate) WeightFactor -> f64: |node, diags| node.number_in(1e-6, 1e6, diags),
        |_| serde_json::json!({"type": "number", "minimum": 1e-6, "maximum": 1e6});
    pub(crate) RateFactor -> f64: |node, diags| node.number_in(1e-6, 100.0, diags),
        |_| serde_json::json!({"type": "number", "minimum": 1e-6, "maximum": 100});
}

world_model::keys! {
    /// It applies to the situations that have one of its `tags`, or are among its `situations` or in its `decks`.
    pub(crate) struct ControlRequest {
        /// If false, no more of them start. Running scenes go on. Default true.
        enabled: Flag = true,
        /// Multiplies each one's `weight` and `odds`, which say who wins among rivals. Default 1.
        weight: WeightFactor = 1.0,
        /// Multiplies how often each one starts by itself. Default 1.
        rate: RateFactor = 1.0,
        /// The most scenes at once, of all of them together.
        max_running: Whole<0, { i32::MAX as i64 }>,
        ..select: SelectionKeys,
    }

    /// The running scenes of the situations that have one of these `tags` or are among these `situations`.
    pub(crate) struct StopRequest {
        /// Why, for the `scene_ended` events.
        detail: Text,
        ..select: SelectionKeys,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ControlView {
    pub name: Name,
    pub tags: Vec<Name>,
    pub situations: Vec<Name>,
    pub decks: Vec<Name>,
    pub enabled: bool,
    pub weight: f64,
    pub rate: f64,
    pub max_running: Option<usize>,
    /// Warnings about a tag that no situation has. Only the reply to the write has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ControlsPage {
    pub controls: Vec<ControlView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StopReply {
    /// The ids of the scenes that were cancelled.
    pub stopped: Vec<Name>,
    /// Warnings about a tag that no situation has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

impl ControlView {
    fn new(name: &Name, control: Control) -> Self {
        let Control { select: Selector { situations, tags, decks }, enabled, weight, rate, max_running } = control;
        Self {
            name: name.clone(),
            tags,
            situations,
            decks,
            enabled,
            weight,
            rate,
            max_running,
            diagnostics: Vec::new(),
        }
    }
}

pub(crate) fn list_controls(stage: &Stage, request: &Node) -> Result<ControlsPage> {
    let all = stage.scenes.controls().map(|(name, control)| (name, ControlView::new(name, control.clone())));
    page_by_name(request, all).map(|(controls, next)| ControlsPage { controls, next })
}

pub(crate) fn put_control(stage: &mut Stage, request: &Node) -> Result<ControlView> {
    let (name, body) = split_name(request, "name")?;
    let control = read_with(&body, |ControlRequest { enabled, weight, rate, max_running, select, .. }, diags| {
        let max_running = max_running.map(|most| most as usize);
        Some(Control { select: read_selector(stage, select, diags), enabled, weight, rate, max_running })
    })?;
    stage.scenes.room_for_control(&stage.world, &name)?;
    stage.scenes.set_control(&name, Some(control.clone()));
    Ok(ControlView { diagnostics: stage.unselected_tags([&body]), ..ControlView::new(&name, control) })
}

pub(crate) fn delete_control(stage: &mut Stage, request: &Node) -> Result<ControlView> {
    let name = read_name(request, "name")?;
    let deleted = stage.scenes.set_control(&name, None).map(|control| ControlView::new(&name, control));
    deleted.ok_or_else(|| Problem::missing("unknown_control", &name, stage.scenes.controls().map(|(name, _)| name)))
}

/// Cancels scenes now. It does not keep new ones from starting: a control does that.
pub(crate) fn stop_scenes(stage: &mut Stage, request: &Node) -> Result<StopReply> {
    let (select, detail) =
        read_with(request, |keys: StopRequest, diags| Some((read_selector(stage, keys.select, diags), keys.detail)))?;
    let detail = detail.as_deref().unwrap_or(ON_REQUEST);
    let stopped = stage.scenes.stop(&mut stage.world, &mut stage.brains, &select, detail);
    stage.finish(Depth::Choose);
    Ok(StopReply {
        stopped: stopped.into_iter().map(scene_id).collect(),
        diagnostics: stage.unselected_tags([request]),
    })
}
