//! The whole world in brief, for drawing.

use npc_runtime::{MarkView, Source};
use scenes::SceneView;
use serde::Serialize;
use stage::reading::{read_nothing, read_with, split_name};
use stage::{Problem, Result, Stage};
use utoipa::ToSchema;
use world_model::document::forms::{Position, Whole};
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
    /// To three decimal places.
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
    /// The corners of its shape, measured from its position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Vec<[f64; 2]>>,
    /// In whole degrees from the x axis towards the y axis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<MarkView>,
    /// The line that it is saying in a scene.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub says: Option<Name>,
}

/// What does not move.
#[derive(Debug, Serialize, ToSchema)]
pub struct GroundReply {
    /// Rectangles, each from its least corner to its greatest.
    pub walls: Vec<Vec<Pos>>,
    /// Each edge of the routes, as the points that it passes.
    pub roads: Vec<Vec<Pos>>,
    pub influence_maps: Vec<Name>,
}

world_model::keys! {
    /// A rectangle, and how finely to sample it.
    pub(crate) struct InfluenceRequest {
        /// Its least corner.
        from!: Position,
        /// Its greatest corner.
        to!: Position,
        /// How many samples there are each way. Default 64.
        samples: Whole<1, 256> = 64,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct InfluenceReply {
    /// The value in the middle of each cell. The first row has the least y.
    pub rows: Vec<Vec<f64>>,
}

pub(crate) fn get_ground(stage: &Stage, request: &Node) -> Result<GroundReply> {
    read_nothing(request)?;
    let library = stage.brains().library();
    Ok(GroundReply {
        walls: stage.world().schema().ground.rectangles().map(|(_, corners)| corners.into()).collect(),
        roads: library.roads().collect(),
        influence_maps: library.influence_maps.iter().map(|map| map.name.clone()).collect(),
    })
}

pub(crate) fn sample_influence(stage: &Stage, request: &Node) -> Result<InfluenceReply> {
    let (name, body) = split_name(request, "name")?;
    let maps = &stage.brains().library().influence_maps;
    let missing = || Problem::missing("unknown_influence_map", &name, maps.iter().map(|map| &map.name));
    let map = maps.iter().find(|map| map.name == name).ok_or_else(missing)?;
    let (Pos(from), Pos(to), samples) =
        read_with(&body, |keys: InfluenceRequest, _| Some((keys.from?, keys.to?, keys.samples)))?;
    let along = |axis: usize| {
        (0..samples).map(move |at| from[axis] + (to[axis] - from[axis]) * (at as f64 + 0.5) / samples as f64)
    };
    let row = |y| {
        stage::job::checkpoint();
        along(0).map(|x| (map.at(stage.world(), Pos([x, y, from[2]]), None) * 1e3).round() / 1e3).collect()
    };
    Ok(InfluenceReply { rows: along(1).map(row).collect() })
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
    let source = (kind == Kind::Npc).then(|| stage.brains().source(world, entity));
    let assignment = (source == Some(Source::Scene)).then(|| stage.brains().assignment(world, stage.epoch(), entity));
    let mut actions = assignment.iter().flat_map(|assignment| &assignment.actions);
    let says =
        actions.find_map(|action| action.args[action.details.lines.keys().next()?.as_str()].as_str().map(Name::new));
    let shape = world.profile(entity).shape.as_ref().and_then(|name| world.schema().shapes.get(name));
    MapEntity {
        id: world.id(entity).clone(),
        says,
        mark: assignment.and_then(|assignment| assignment.mark),
        shape: shape.map(|shape| shape.corners.to_vec()),
        heading: world.facing(entity).map(|radians| radians.to_degrees().round()),
        kind,
        pos: world.pos(entity).map(rounded),
        radius: Some(world.profile(entity).radius).filter(|radius| *radius > 0.0),
        source,
        scene: world.claim_on(entity).and_then(|claim| match claim.holder {
            Holder::Scene(number) => Some(scene_id(number)),
            Holder::User(_) => None,
        }),
    }
}
