use npc_runtime::Assignment;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use world_model::{Json, Name, Notice, Pos};

use crate::event_kinds::EventView;

/// What has happened since the last step's reply.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StepReply {
    pub epoch: Name,
    pub seq: u64,
    #[schema(value_type = f64)]
    pub time: Json,
    /// The seconds that the step's `budget` left unplayed. Take another step to go on.
    #[serde(default)]
    #[schema(required)]
    pub remaining: f64,
    /// The NPCs that anything but this game has embodied or put somewhere. Put their bodies there.
    #[serde(default)]
    #[schema(required)]
    pub entered: Vec<EnteredNpc>,
    /// The NPCs that anything but this game has released or removed. Take their bodies away, and report nothing.
    #[serde(default)]
    #[schema(required)]
    pub left: Vec<Name>,
    /// The embodied NPCs' assignments that have changed.
    #[schema(value_type = Vec<Assignment>)]
    #[serde(with = "world_model::base::json_text")]
    pub assignments: Box<RawValue>,
    #[schema(value_type = Vec<EventView>)]
    #[serde(with = "world_model::base::json_text")]
    pub events: Box<RawValue>,
    /// If there were over 1,000 events, the `after` that gives the rest.
    pub next: Option<u64>,
    /// The last of those. The next reply begins after it.
    #[serde(default)]
    #[schema(required)]
    pub cursor: u64,
    pub notices: Vec<Notice>,
}

/// Where an embodied NPC is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EnteredNpc {
    pub npc: Name,
    /// Null if it is nowhere.
    pub pos: Option<Pos>,
}
