//! The answer to "why is she doing that?", as replies give it. Times are in seconds.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Json, Name};

use super::{Assignment, Source};

/// All that decides what an NPC, or an object with a brain, does.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Mind {
    pub assignment: Assignment,
    /// Each tree that is running or being stopped.
    pub layers: Vec<LayerView>,
    /// Highest first.
    pub sub_brains: Vec<SubBrainView>,
    /// Every entry of every schedule that it follows.
    pub schedule: Vec<EntryView>,
    /// The tasks that it would choose among now.
    pub options: Vec<OptionView>,
    /// The interrupted tasks that it can resume.
    pub resumable: Vec<Name>,
    pub inbox: Vec<MessageView>,
    pub beliefs: Vec<BeliefView>,
    pub last_failure: Option<FailureView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct LayerView {
    pub source: Source,
    /// The task, the sub-brain or the situation.
    pub name: Name,
    pub scene: Option<Name>,
    pub role: Option<Name>,
    pub overlay: bool,
    /// Whether its actions are being cancelled or its cleanups run.
    pub stopping: bool,
    /// The active nodes from the root down, as written; in a `parallel`, through its first active child.
    pub path: Vec<String>,
    pub tree: NodeView,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct NodeView {
    /// Such as `sequence` or `do`.
    pub kind: &'static str,
    /// Its action, condition or name.
    pub text: Option<Name>,
    /// Whether it is on the way from the root to something that is running.
    pub active: bool,
    /// At the root of a tree, that tree's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<Name>,
    /// At the root of a tree, its variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::BTreeMap<String, world_model::world::Literal>>)]
    pub variables: Option<Json>,
    /// The last child of an active `subtree`, `use`, `goal` or walk through a door is the tree that it runs.
    #[schema(no_recursion)]
    pub children: Vec<NodeView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct SubBrainView {
    pub name: Name,
    pub priority: i64,
    pub above_scenes: bool,
    pub when: Option<Name>,
    /// Whether `when` holds now.
    pub holds: bool,
    pub running: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct EntryView {
    pub schedule: Name,
    pub priority: i64,
    /// The second of the day at which it starts.
    pub from: f64,
    /// Past 86,400 if it runs through midnight.
    pub to: f64,
    pub days: Vec<&'static str>,
    /// Whether it is its schedule's `free_time`.
    pub free_time: bool,
    pub tasks: Vec<Name>,
    pub place: Option<Name>,
    /// True, false or a scene priority.
    pub interruptible: Json,
    /// Its own condition, as written.
    pub when: Option<Name>,
    /// Whether that holds now. True if it has none.
    pub holds: bool,
    /// Its schedule's condition, as written.
    pub schedule_when: Option<Name>,
    /// Whether its schedule's `when` holds and any event that the schedule waits for has come.
    pub switched_on: bool,
    /// Whether it is switched on, the clock is within it, and its own `when` holds.
    pub active: bool,
    /// Whether it is also of the highest priority among those that are.
    pub counts: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct OptionView {
    pub task: Name,
    /// Null unless the task has targets.
    pub target: Json,
    pub when: Option<Name>,
    /// Whether `when` holds.
    pub allowed: bool,
    /// Until when it backs off, if it does.
    pub resting_until: Option<f64>,
    /// How often in a row the task has failed with this target. Its other targets are then tried first.
    pub failures: u32,
    pub rank: f64,
    /// With considerations and inertia.
    pub weight: f64,
    /// Its chance, from 0 to 1, in a draw made now.
    pub chance: f64,
    pub running: bool,
    pub considerations: Vec<ConsiderationView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ConsiderationView {
    pub name: Name,
    /// The expression as written.
    pub value: Name,
    pub input: f64,
    pub output: f64,
    /// `weight` or `rank`.
    pub affects: &'static str,
    pub curve: &'static str,
    /// Inputs and outputs to plot, joined by straight lines. The curve is level beyond them.
    #[schema(value_type = Vec<Vec<f64>>)]
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct MessageView {
    pub message: Name,
    pub sender: Option<Name>,
    pub sent: f64,
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub fields: Json,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct BeliefView {
    pub about: Name,
    pub source: Option<Name>,
    /// When it was learnt.
    pub time: f64,
    /// As it is now.
    pub confidence: f64,
    pub pos: Option<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct FailureView {
    pub time: f64,
    /// The tree's key, such as `tasks/sleep`.
    pub tree: Name,
    /// The way to the node from the root: each step is a child's number and kind.
    pub node: Name,
    pub reason: String,
}
