//! The whole world in brief, for drawing.

use npc_runtime::Source;
use scenes::SceneView;
use serde::Serialize;
use stage::reading::read_nothing;
use stage::{Result, Stage};
use utoipa::ToSchema;
use world_model::world::{Holder, scene_id};
use world_model::{EntityId, Kind, Name, Node, Pos};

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

/// It reads the whole world.
pub(crate) fn get_map(stage: &Stage, request: &Node) -> Result<MapReply> {
    read_nothing(request)?;
    Ok(MapReply {
        time: stage.now().seconds(),
        entities: stage.world().everyone().iter().map(|entity| map_entity(stage, entity)).collect(),
        scenes: stage.scenes().running(stage.world(), 0).collect(),
    })
}

fn map_entity(stage: &Stage, entity: EntityId) -> MapEntity {
    let (world, kind) = (stage.world(), stage.world().kind(entity));
    // The digits of a point along a walk would be a third of the reply.
    let rounded = |pos: Pos| Pos(pos.0.map(|coordinate| (coordinate * 1e3).round() / 1e3));
    MapEntity {
        id: world.id(entity).clone(),
        kind,
        pos: world.pos(entity).map(rounded),
        radius: Some(world.profile(entity).radius).filter(|radius| *radius > 0.0),
        source: (kind == Kind::Npc).then(|| stage.brains().source(world, entity)),
        scene: world.claim_on(entity).and_then(|claim| match claim.holder {
            Holder::Scene(number) => Some(scene_id(number)),
            Holder::User(_) => None,
        }),
    }
}
