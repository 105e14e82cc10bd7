use npc_runtime::Assignment;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use world_model::{Json, Name, Notice};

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
    /// The embodied NPCs' assignments that have changed.
    #[schema(value_type = Vec<Assignment>)]
    #[serde(with = "world_model::base::json_text")]
    pub assignments: Box<RawValue>,
    #[schema(value_type = Vec<EventView>)]
    #[serde(with = "world_model::base::json_text")]
    pub events: Box<RawValue>,
    /// If there were over 1,000 events, the `after` that gives the rest.
    pub next: Option<u64>,
    pub notices: Vec<Notice>,
}
