use serde::Serialize;
use utoipa::ToSchema;
use world_model::base::json_number;
use world_model::{Json, Node};

use super::read;
use crate::{Outcome, Stage};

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
    #[schema(value_type = Object)]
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

    pub fn variables(&self, request: &Node) -> Outcome<Variables> {
        read(request, |_, _| Some(()))?;
        let values = self
            .world
            .schema()
            .variables()
            .map(|(id, variable)| (variable.name.to_string(), self.world.json(&self.world.variable(id))));
        Ok(Variables { variables: values.collect() })
    }
}
