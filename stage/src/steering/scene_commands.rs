//! Committing a cast, and cancelling, signalling or recasting a scene.

use scenes::{SceneView, scene_number};
use world_model::Node;
use world_model::document::Content;
use world_model::document::forms::{Named, Text, Unread, Word};
use world_model::world::Literal;

use super::fields::{ON_REQUEST, read_values};
use crate::instant::Depth;
use crate::reading::{read, read_with};
use crate::requests::casts::{IdsByRole, named_situation, read_pins, refusal};
use crate::requests::scenes::get_scene;
use crate::{Problem, Result, Stage};

world_model::keys! {
    pub(crate) struct CommitRequest {
        /// The situation's name.
        situation!: Word,
        /// The whole cast, as a preview gives it. A role that is left out has no members.
        roles!: IdsByRole,
    }

    pub(crate) struct CancelRequest {
        /// Why, for the `scene_ended` event.
        detail: Text,
    }

    pub(crate) struct SignalRequest {
        /// The `event` of one of the scene's exits.
        name!: Word,
        /// The event's arguments.
        args: Named<Literal>,
    }

    pub(crate) struct RecastRequest {
        /// The member who leaves.
        replace!: Unread<Word>,
        /// Who takes the part. Left out, whoever fits.
        with: Unread<Word>,
    }
}

/// Starts a scene with exactly this cast, if every condition and rule still allows it.
pub(crate) fn commit_cast(stage: &mut Stage, request: &Node) -> Result<SceneView> {
    let situation = named_situation(stage, request)?;
    let (name, cast) = read_with(request, |keys: CommitRequest, diags| {
        // A preview also names those who would be made. They are made again.
        let existing = |entry: &Node| {
            let spawns = situation.as_ref().is_some_and(|situation| {
                situation.pattern.roles().iter().any(|role| role.name == entry.key() && role.spawn.is_some())
            });
            let is_new = |id: &&Node| spawns && id.spelling().is_some_and(|id| stage.world.number(id).is_none());
            entry
                .with(Content::List(entry.items().iter().filter(|id| !is_new(id)).cloned().collect()))
                .keyed(&entry.key())
        };
        let roles: Vec<_> = keys.roles.iter().map(existing).collect();
        keys.situation.zip(Some(read_pins(stage, &roles, situation.as_deref(), diags)))
    })?;
    let started = stage.scenes.commit(&mut stage.world, &mut stage.brains, &name, &cast);
    let scene = started.map_err(|why| refusal(stage, why))?;
    Ok(steered_scene(stage, scene))
}

pub(crate) fn cancel_scene(stage: &mut Stage, request: &Node) -> Result<SceneView> {
    steer_scene(stage, request, |stage, scene, body| {
        let detail = read::<CancelRequest>(body)?.detail;
        stage
            .scenes
            .cancel(&mut stage.world, &mut stage.brains, scene, detail.as_deref().unwrap_or(ON_REQUEST))
            .map_err(|why| refusal(stage, why))
    })
}

pub(crate) fn signal_scene(stage: &mut Stage, request: &Node) -> Result<SceneView> {
    steer_scene(stage, request, |stage, scene, body| {
        let (name, args) =
            read_with(body, |keys: SignalRequest, diags| keys.name.zip(Some(read_values(stage, keys.args, diags))))?;
        stage.scenes.signal(scene, name, args).map_err(|why| refusal(stage, why))
    })
}

pub(crate) fn recast_scene(stage: &mut Stage, request: &Node) -> Result<SceneView> {
    steer_scene(stage, request, |stage, scene, body| {
        let (out, by) = read_with(body, |keys: RecastRequest, diags| {
            let by = keys.with.and_then(|node| stage.world.read_entity(node, diags));
            Some((stage.world.read_entity(keys.replace?, diags)?, by))
        })?;
        stage.scenes.recast(&mut stage.world, &mut stage.brains, scene, out, by).map_err(|why| refusal(stage, why))
    })
}

/// Does something to the running scene that `id` names; `act` gets its number and the rest of the request.
fn steer_scene(
    stage: &mut Stage,

    request: &Node,
    act: impl FnOnce(&mut Stage, u64, &Node) -> Result<()>,
) -> Result<SceneView> {
    let (named, body) = request.split(&["id"]);
    let scene = get_scene(stage, &named)?;
    let number = scene_number(&scene.id).filter(|_| scene.ended.is_none());
    let over = || Problem::new(409, "scene_over", format!("scene `{}` has already ended", scene.id));
    act(stage, number.ok_or_else(over)?, &body)?;
    Ok(steered_scene(stage, scene))
}

/// The scene once the world has reacted. A quiet one that has ended leaves no trace, and is shown as it was.
fn steered_scene(stage: &mut Stage, before: SceneView) -> SceneView {
    stage.finish(Depth::Choose);
    scene_number(&before.id).and_then(|number| stage.scenes.scene(&stage.world, number)).unwrap_or(before)
}
