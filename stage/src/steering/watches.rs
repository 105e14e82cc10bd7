//! The answers of standing queries.

use director::WatchView;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Name, Node};

use crate::paging::page_by_name;
use crate::reading::read_name;
use crate::{Problem, Result, Stage};

#[derive(Debug, Serialize, ToSchema)]
pub struct WatchesPage {
    pub watches: Vec<WatchView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

pub(crate) fn list_watches(stage: &Stage, request: &Node) -> Result<WatchesPage> {
    let (names, next) = page_by_name(request, stage.director.watch_names().map(|name| (name, name)))?;
    Ok(WatchesPage {
        watches: names.iter().filter_map(|name| stage.director.watch(&stage.world, name)).collect(),
        next,
    })
}

pub(crate) fn get_watch(stage: &Stage, request: &Node) -> Result<WatchView> {
    let name = read_name(request, "name")?;
    let missing = || Problem::missing("unknown_watch", &name, stage.director.watch_names());
    stage.director.watch(&stage.world, &name).ok_or_else(missing)
}
