//! Guards: what one entity may be cast in, said once for the whole world.

use scenes::Guard;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Diagnostics, Fields, Name, Node};

use super::Written;
use super::reading::page_by_name;
use crate::requests::{read, read_name};
use crate::{Outcome, Problem, Stage};

#[derive(Debug, Serialize, ToSchema)]
pub struct GuardView {
    pub name: Name,
    #[serde(flatten)]
    pub guard: Guard,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct GuardsPage {
    pub guards: Vec<GuardView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

impl Stage {
    pub fn guards(&self, request: &Node) -> Outcome<GuardsPage> {
        let all =
            self.scenes.guards().map(|(name, guard)| (name, GuardView { name: name.clone(), guard: guard.clone() }));
        page_by_name(request, all).map(|(guards, next)| GuardsPage { guards, next })
    }

    fn read_guard(&self, fields: &mut Fields, diags: &mut Diagnostics) -> Option<Guard> {
        let [only, never] = ["only", "never"].map(|key| {
            let mut fields = fields.get(key)?.fields(diags);
            let selector = self.read_selector(&mut fields, diags);
            fields.finish(diags);
            Some(selector)
        });
        if only.is_none() && never.is_none() {
            diags.error(fields.node(), "missing_key", "this guard forbids nothing").hint("add `only` or `never`");
        }
        let entity = self.world.read_entity(fields.require("entity")?, diags)?;
        Some(Guard { entity: self.world.id(entity).clone(), only, never })
    }

    /// The guard itself, with `name` beside its keys. Running scenes keep their casts.
    pub fn put_guard(&mut self, request: &Node) -> Outcome<Written<GuardView>> {
        self.once("put_guard", request, |stage, request| {
            let (name, guard) = read(request, |fields, diags| {
                let guard = stage.read_guard(fields, diags);
                fields.require("name")?.name(diags).zip(guard)
            })?;
            stage.scenes.set_guard(&name, Some(guard.clone()));
            Ok(GuardView { name, guard })
        })
    }

    /// `{name}`
    pub fn delete_guard(&mut self, request: &Node) -> Outcome<Written<GuardView>> {
        self.once("delete_guard", request, |stage, request| {
            let name = read_name(request, "name")?;
            let deleted = stage.scenes.set_guard(&name, None).map(|guard| GuardView { name: name.clone(), guard });
            deleted.ok_or_else(|| Problem::missing("unknown_guard", &name, stage.scenes.guards().map(|(name, _)| name)))
        })
    }
}
