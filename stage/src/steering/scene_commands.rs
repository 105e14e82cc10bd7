//! Stepping in: committing a cast, and cancelling, signalling or recasting a scene.

use std::collections::HashMap;

use scenes::{SceneView, scene_number};
use utoipa::ToSchema;
use world_model::{Cause, Json, Name, Node};

use super::Written;
use crate::requests::read;
use crate::{Outcome, Problem, Stage};

#[derive(ToSchema)]
pub struct CommitRequest {
    pub situation: Name,
    /// The whole cast, as a preview gives it. A role that is left out has no members.
    pub roles: HashMap<String, Vec<String>>,
}

#[derive(ToSchema)]
pub struct CancelRequest {
    /// Why, for the `scene_ended` event.
    pub detail: Option<String>,
}

#[derive(ToSchema)]
pub struct SignalRequest {
    /// The `event` of one of the scene's exits.
    pub name: Name,
    /// Entities are ids.
    #[schema(value_type = Option<Object>)]
    pub args: Option<Json>,
}

#[derive(ToSchema)]
pub struct RecastRequest {
    /// The member who leaves.
    pub replace: Name,
    /// Who takes the part. Left out, whoever fits.
    pub with: Option<Name>,
}

impl Stage {
    /// As `start`, for a caller who may send it again.
    pub fn start_once(&mut self, request: &Node) -> Outcome<Written<SceneView>> {
        self.once("start_scene", request, Self::start)
    }

    /// Starts a scene with exactly this cast, if every condition and rule still allows it.
    pub fn commit_cast(&mut self, request: &Node) -> Outcome<Written<SceneView>> {
        self.once("commit_cast", request, |stage, request| {
            let situation = stage.named_situation(request)?;
            let (name, cast) = read(request, |fields, diags| {
                let cast =
                    fields.require("roles").map(|_| stage.read_pins(fields, "roles", situation.as_deref(), diags));
                fields.require("situation")?.name(diags).zip(cast)
            })?;
            let started = stage.scenes.commit(&mut stage.world, &mut stage.brains, &name, &cast, Cause::Request);
            let scene = started.map_err(|why| stage.refusal(why))?;
            Ok(stage.steered_scene(scene))
        })
    }

    /// `{id, detail}`
    pub fn cancel_scene(&mut self, request: &Node) -> Outcome<Written<SceneView>> {
        self.steer_scene("cancel_scene", request, |stage, scene, body| {
            let detail = read(body, |fields, diags| Some(fields.get("detail").and_then(|node| node.text(diags))))?;
            stage
                .scenes
                .cancel(&mut stage.world, &mut stage.brains, scene, detail.as_deref().unwrap_or(ON_REQUEST))
                .map_err(|why| stage.refusal(why))
        })
    }

    /// `{id, name, args}`
    pub fn signal_scene(&mut self, request: &Node) -> Outcome<Written<SceneView>> {
        self.steer_scene("signal_scene", request, |stage, scene, body| {
            let (name, args) = read(body, |fields, diags| {
                let args = stage.read_values(fields, "args", diags);
                Some((fields.require("name")?.name(diags)?, args))
            })?;
            stage.scenes.signal(scene, name, args, Cause::Request).map_err(|why| stage.refusal(why))
        })
    }

    /// `{id, replace, with}`
    pub fn recast_scene(&mut self, request: &Node) -> Outcome<Written<SceneView>> {
        self.steer_scene("recast_scene", request, |stage, scene, body| {
            let (out, by) = read(body, |fields, diags| {
                let by = fields.get("with").and_then(|node| stage.world.read_entity(node, diags));
                Some((stage.world.read_entity(fields.require("replace")?, diags)?, by))
            })?;
            stage.scenes.recast(&mut stage.world, &mut stage.brains, scene, out, by).map_err(|why| stage.refusal(why))
        })
    }

    /// Does something to the running scene that `id` names; `act` gets its number and the rest of the request.
    fn steer_scene(
        &mut self,
        call: &str,
        request: &Node,
        act: impl FnOnce(&mut Self, u64, &Node) -> Outcome<()>,
    ) -> Outcome<Written<SceneView>> {
        self.once(call, request, |stage, request| {
            let (named, body) = request.split(&["id"]);
            let scene = stage.scene(&named)?;
            let number = scene_number(&scene.id).filter(|_| scene.ended.is_none());
            let over = || Problem::new(409, "scene_over", format!("scene `{}` has already ended", scene.id));
            act(stage, number.ok_or_else(over)?, &body)?;
            Ok(stage.steered_scene(scene))
        })
    }

    /// The scene once the world has reacted. A quiet one that has ended leaves no trace, and is shown as it was.
    fn steered_scene(&mut self, before: SceneView) -> SceneView {
        self.steered();
        scene_number(&before.id).and_then(|number| self.scenes.scene(&self.world, number)).unwrap_or(before)
    }
}

/// The `detail` of a scene that was cancelled with none.
pub(super) const ON_REQUEST: &str = "it was cancelled on request";
