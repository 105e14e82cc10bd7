//! Scenes, running and past.

use scenes::{Ended, SceneView, scene_number};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Flag, Many, Word};
use world_model::{Json, Name, Node};

use crate::paging::PageRequest;
use crate::reading::{read_name, read_with};
use crate::{Problem, Result, Stage};

world_model::keys! {
    /// A filter that is given several times takes any of its values.
    pub(crate) struct ScenesRequest {
        /// The latest 1,000 that have ended, in place of those that are running.
        past: Flag = false,
        /// The situation's name.
        situations as "situation": Many<Word>,
        /// A tag of the situation.
        tags as "tag": Many<Word>,
        /// The scene's place.
        places as "place": Many<Word>,
        /// A member of the cast.
        entities as "entity": Many<Word>,
        ..page: PageRequest,
    }
}

/// Scenes, in the order in which they started.
#[derive(Debug, Serialize, ToSchema)]
pub struct ScenesPage {
    pub scenes: Vec<SceneView>,
    /// Null on the last page.
    pub next: Option<Name>,
    /// False if past scenes after `after` may be missing, because they ended too long ago or before a load.
    pub complete: bool,
}

fn any_of<'a>(wanted: &[Name], found: impl IntoIterator<Item = &'a str>) -> bool {
    wanted.is_empty() || found.into_iter().any(|name| wanted.iter().any(|wanted| wanted.as_str() == name))
}

pub(crate) fn list_scenes(stage: &Stage, request: &Node) -> Result<ScenesPage> {
    let (after, ScenesRequest { past, situations, tags, places, entities, page, .. }) =
        read_with(request, |keys: ScenesRequest, diags| {
            Some((keys.page.after_parsed(scene_number, "s12", diags).unwrap_or(0), keys))
        })?;
    let fits = |scene: &SceneView| {
        any_of(&situations, [scene.situation.as_str()])
            && any_of(&tags, scene.tags.iter().map(Name::as_str))
            && any_of(&places, scene.place.as_deref())
            && any_of(&entities, scene.roles.values().filter_map(Json::as_array).flatten().filter_map(Json::as_str))
    };
    let all: Box<dyn Iterator<Item = _>> = if past {
        Box::new(stage.scenes.past(&stage.world, after))
    } else {
        Box::new(stage.scenes.running(&stage.world, after))
    };
    let (scenes, next) = page.cut(all.filter(fits), |scene| scene.id.clone());
    Ok(ScenesPage { scenes, next, complete: !past || after >= stage.scenes.trimmed_up_to(Ended::Scenes) })
}

/// One that is running, or among the past ones.
pub(crate) fn get_scene(stage: &Stage, request: &Node) -> Result<SceneView> {
    let id = read_name(request, "id")?;
    let found = scene_number(&id).and_then(|number| stage.scenes.scene(&stage.world, number));
    found.ok_or_else(|| {
        Problem::new(404, "unknown_scene", format!("there is no scene called `{id}`, or it ended too long ago"))
    })
}
