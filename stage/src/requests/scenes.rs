//! Scenes, running and past.

use scenes::{Ended, SceneView, scene_number};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};
use world_model::{Json, Name, Node};

use super::{Page, read, read_name};
use crate::{Outcome, Problem, Stage};

/// Which scenes to list. A filter that is given several times takes any of its values.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScenesRequest {
    /// The latest 1,000 that have ended, in place of those that are running.
    #[param(nullable = false)]
    pub past: Option<bool>,
    #[param(nullable = false)]
    pub situation: Option<Vec<String>>,
    /// A tag of the situation.
    #[param(nullable = false)]
    pub tag: Option<Vec<String>>,
    #[param(nullable = false)]
    pub place: Option<Vec<String>>,
    /// A member of the cast.
    #[param(nullable = false)]
    pub entity: Option<Vec<String>>,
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

impl Stage {
    pub fn scenes(&self, request: &Node) -> Outcome<ScenesPage> {
        let (after, page, past, [situations, tags, places, entities]) = read(request, |fields, diags| {
            let (page, past) =
                (Page::read(fields, diags), fields.get("past").and_then(|n| n.bool(diags)).unwrap_or(false));
            let number = |n: &Node| {
                n.spelling().and_then(|id| scene_number(id)).or_else(|| n.expected("a page's `next`", "s12", diags))
            };
            let after = page.after.and_then(number).unwrap_or(0);
            let filters = ["situation", "tag", "place", "entity"]
                .map(|key| fields.get(key).map(|n| n.names(diags)).unwrap_or_default());
            Some((after, page, past, filters))
        })?;
        let fits = |scene: &SceneView| {
            any_of(&situations, [scene.situation.as_str()])
                && any_of(&tags, scene.tags.iter().map(Name::as_str))
                && any_of(&places, scene.place.as_deref())
                && any_of(&entities, scene.roles.values().filter_map(Json::as_array).flatten().filter_map(Json::as_str))
        };
        let all: Box<dyn Iterator<Item = _>> = if past {
            Box::new(self.scenes.past(&self.world, after))
        } else {
            Box::new(self.scenes.running(&self.world, after))
        };
        let (scenes, next) = page.take(all.filter(fits), |scene| scene.id.clone());
        Ok(ScenesPage { scenes, next, complete: !past || after >= self.scenes.trimmed_up_to(Ended::Scenes) })
    }

    /// `{id}`: one that is running, or among the past ones.
    pub fn scene(&self, request: &Node) -> Outcome<SceneView> {
        let id = read_name(request, "id")?;
        let found = scene_number(&id).and_then(|number| self.scenes.scene(&self.world, number));
        found.ok_or_else(|| {
            Problem::new(404, "unknown_scene", format!("there is no scene called `{id}`, or it ended too long ago"))
        })
    }
}
