//! Standing queries and stories. They are content, which a director may also put and delete one at a time.

use director::WatchView;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Name, Node};

use super::Written;
use super::reading::page_by_name;
use crate::requests::read_name;
use crate::{ContentReply, Outcome, Problem, Stage};

#[derive(Debug, Serialize, ToSchema)]
pub struct WatchesPage {
    pub watches: Vec<WatchView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

impl Stage {
    pub fn watches(&self, request: &Node) -> Outcome<WatchesPage> {
        let (names, next) = page_by_name(request, self.director.watch_names().map(|name| (name, name)))?;
        Ok(WatchesPage {
            watches: names.iter().filter_map(|name| self.director.watch(&self.world, name)).collect(),
            next,
        })
    }

    /// `{name}`
    pub fn watch(&self, request: &Node) -> Outcome<WatchView> {
        let name = read_name(request, "name")?;
        let missing = || Problem::missing("unknown_watch", &name, self.director.watch_names());
        self.director.watch(&self.world, &name).ok_or_else(missing)
    }

    /// The watch itself, with `name` beside its keys.
    pub fn put_watch(&mut self, request: &Node) -> Outcome<Written<ContentReply>> {
        self.put_once("watches", request)
    }

    /// `{name}`
    pub fn delete_watch(&mut self, request: &Node) -> Outcome<Written<ContentReply>> {
        self.delete_once("watches", request)
    }

    /// The story itself, with `name` beside its keys.
    pub fn put_story(&mut self, request: &Node) -> Outcome<Written<ContentReply>> {
        self.put_once("stories", request)
    }

    /// `{name}`
    pub fn delete_story(&mut self, request: &Node) -> Outcome<Written<ContentReply>> {
        self.delete_once("stories", request)
    }

    fn put_once(&mut self, section: &'static str, request: &Node) -> Outcome<Written<ContentReply>> {
        self.once(&format!("put {section}"), request, |stage, request| {
            let (named, spec) = request.split(&["name"]);
            stage.put_definition(section, &read_name(&named, "name")?, &spec)
        })
    }

    fn delete_once(&mut self, section: &str, request: &Node) -> Outcome<Written<ContentReply>> {
        self.once(&format!("delete {section}"), request, |stage, request| {
            stage.delete(section, read_name(request, "name")?)
        })
    }
}
