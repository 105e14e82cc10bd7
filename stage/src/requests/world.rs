use serde::Serialize;
use utoipa::ToSchema;
use world_model::base::json_number;
use world_model::{Json, Node};

use crate::reading::read_nothing;
use crate::{Result, Stage};

/// A world at a glance.
#[derive(Debug, Serialize, ToSchema)]
pub struct WorldSummary {
    pub id: String,
    /// Game time in seconds.
    #[schema(value_type = f64)]
    pub time: Json,
    pub epoch: String,
    pub seq: u64,
    pub entities: usize,
    pub links: usize,
    /// A digest of all simulated state.
    pub hash: String,
}

/// The world's variables.
#[derive(Debug, Serialize, ToSchema)]
pub struct Variables {
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub variables: serde_json::Map<String, Json>,
}

impl Stage {
    /// It reads the whole world, for the hash.
    pub fn summary(&self) -> WorldSummary {
        WorldSummary {
            id: self.id().into(),
            time: json_number(self.now().seconds()),
            epoch: self.epoch().into(),
            seq: self.seq(),
            entities: self.world.everyone().len(),
            links: self.world.link_count(),
            hash: self.hash(),
        }
    }
}

pub(crate) fn get_world(stage: &Stage, request: &Node) -> Result<WorldSummary> {
    read_nothing(request).map(|()| stage.summary())
}

pub(crate) fn get_variables(stage: &Stage, request: &Node) -> Result<Variables> {
    read_nothing(request)?;
    let world = &stage.world;
    let values =
        world.schema().variables().map(|(id, variable)| (variable.name.to_string(), world.json(&world.variable(id))));
    Ok(Variables { variables: values.collect() })
}
