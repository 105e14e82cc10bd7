//! The whole world in brief, for drawing.

use npc_runtime::Source;
use scenes::SceneView;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::world::{Holder, scene_id};
use world_model::{EntityId, Kind, Name, Node, Pos};

use crate::requests::read;
use crate::{Outcome, Stage};

/// Every entity and every running scene, at one instant.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = WorldMap)]
pub struct MapReply {
    /// Game time in seconds.
    pub time: f64,
    /// In the order in which they were first made.
    pub entities: Vec<MapEntity>,
    pub scenes: Vec<SceneView>,
}

/// An entity in brief. Fields that do not apply are left out.
#[derive(Debug, Serialize, ToSchema)]
pub struct MapEntity {
    pub id: Name,
    pub kind: Kind,
    /// To three decimal places. For an NPC that the service is walking it is the point reached, which its own `pos`
    /// becomes only at the next waypoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pos: Option<Pos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    /// As in an NPC's assignment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The scene that has reserved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<Name>,
}

impl Stage {
    /// It reads the whole world.
    pub fn map(&self, request: &Node) -> Outcome<MapReply> {
        read(request, |_, _| Some(()))?;
        Ok(MapReply {
            time: self.now().seconds(),
            entities: self.world.everyone().iter().map(|entity| self.map_entity(entity)).collect(),
            scenes: self.scenes.running(&self.world, 0).collect(),
        })
    }

    fn map_entity(&self, entity: EntityId) -> MapEntity {
        let (world, kind) = (&self.world, self.world.kind(entity));
        // The digits of a point along a walk would be a third of the reply.
        let rounded = |pos: Pos| Pos(pos.0.map(|coordinate| (coordinate * 1e3).round() / 1e3));
        MapEntity {
            id: world.id(entity).clone(),
            kind,
            pos: world.pos(entity).map(rounded),
            radius: Some(world.profile(entity).radius).filter(|radius| *radius > 0.0),
            source: (kind == Kind::Npc).then(|| self.brains.source(world, entity)),
            scene: world.claim_on(entity).and_then(|claim| match claim.holder {
                Holder::Scene(number) => Some(scene_id(number)),
                Holder::User(_) => None,
            }),
        }
    }
}
