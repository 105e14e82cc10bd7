//! The records of this crate. They name trees by edition and key, and nodes by their path.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use world_model::base::Items;
use world_model::{EntityId, Json, Name, Pos, Reads, Time, Value};

use crate::state::{
    BackOff, ChosenTask, Doorway, Dormant, FailedTargets, FailureNote, NodeStage, PartStage, Progress, QueueEntry,
    ReturningAsker, RunState, Seat, SyncPoint, WaitingSubBrain, Walk,
};

/// One for each brain, by its entity's number.
pub(super) const BRAIN: &str = "brain";
/// One for each inbox that is not empty, by its entity's number.
pub(super) const INBOX: &str = "inbox";
/// One for each schedule that an event has switched on, and for whom.
pub(super) const SWITCHED: &str = "switched";
/// Just one, and only if there are any.
pub(super) const NOTICES: &str = "part-notices";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The edition and the key.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredTree(pub Name, pub Name);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredFrame {
    pub node: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub phase: NodeStage,
    #[serde(skip_serializing_if = "is_default")]
    pub succeeded: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub step: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub count: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub until: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub mark: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCall {
    pub node: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<StoredRun>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seat: Option<Seat>,
    #[serde(default, skip_serializing_if = "ThinVec::is_empty")]
    pub waits: ThinVec<QueueEntry>,
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub memo: Json,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRun {
    pub tree: StoredTree,
    pub frames: Vec<StoredFrame>,
    /// But for `self` and those that hold nobody.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(Name, Value)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<StoredCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<(Name, Cow<'static, str>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredAction {
    pub number: u64,
    pub edition: Name,
    pub name: Name,
    /// Whether it is a walk, which a declared action of the same name need not be.
    #[serde(default, skip_serializing_if = "is_default")]
    pub walks: bool,
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub args: Items,
    pub progress: Progress,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_game: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub orphan: bool,
    pub started: Time,
    pub duration: Time,
    pub due: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub walk: Option<Box<Walk>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Box<Pos>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doorway: Option<Box<Doorway>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_pos: Option<Box<Pos>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Box<Json>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<crate::state::ActionDetails>>,
    /// Whether it is a built-in action that moves the NPC, likewise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moves: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredWork {
    pub name: Name,
    pub task: Option<ChosenTask>,
    pub run: StoredRun,
    pub stage: RunState,
    pub began: Time,
    #[serde(default, skip_serializing_if = "is_default")]
    pub acted: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredPart {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Box<crate::state::Mark>>,
    pub scene: u64,
    pub situation: Name,
    pub role: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub depth: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<StoredTree>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cleanup: Option<StoredTree>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub overlay: bool,
    pub presence: PartStage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<StoredRun>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stopping: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cue: Option<SyncPoint>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSuspendedTask {
    pub name: Name,
    pub task: ChosenTask,
    pub run: StoredRun,
    pub expires: Time,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredWake {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Time>,
    #[serde(skip_serializing_if = "Reads::is_empty")]
    pub reads: Reads,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredBrain {
    pub started: u64,
    /// An instant, and the work done at it.
    pub spent: (Time, u32),
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<StoredAction>,
    #[serde(skip_serializing_if = "ThinVec::is_empty")]
    pub cooldowns: ThinVec<(Name, Time)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<std::sync::Arc<FailureNote>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<StoredWork>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<StoredPart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "claimant")]
    pub waiting_sub_brain: Option<WaitingSubBrain>,
    #[serde(skip_serializing_if = "is_default")]
    pub dormant: Option<Box<Dormant>>,
    #[serde(skip_serializing_if = "FailedTargets::is_empty")]
    pub failed_targets: FailedTargets,
    #[serde(skip_serializing_if = "ThinVec::is_empty")]
    pub returns: ThinVec<ReturningAsker>,
    #[serde(skip_serializing_if = "is_default")]
    pub pause: Time,
    #[serde(skip_serializing_if = "ThinVec::is_empty")]
    #[serde(rename = "rests")]
    pub back_offs: ThinVec<BackOff>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "bookmarks")]
    pub suspended_tasks: Vec<StoredSuspendedTask>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last: Option<Box<(Name, Value)>>,
    /// Each is a schedule of the current edition, the index of an entry, and its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub active: Vec<(Name, u32, EntityId)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_protection: Option<(Time, i64)>,
    #[serde(skip_serializing_if = "is_default")]
    pub turn: StoredWake,
    #[serde(skip_serializing_if = "is_default")]
    pub schedule: StoredWake,
    #[serde(skip_serializing_if = "is_default")]
    pub choice: StoredWake,
    #[serde(skip_serializing_if = "is_default")]
    pub nudged: bool,
}
