//! Guards: what an entity may be cast in, said once for the whole world.

use scenes::Guard;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Unread, Word};
use world_model::{Diagnostic, Diagnostics, Name, Node};

use super::fields::{SelectionKeys, read_selector};
use crate::paging::page_by_name;
use crate::reading::{read_name, read_with, split_name};
use crate::{Problem, Result, Stage};

world_model::keys! {
    /// Limits what an entity, or everyone with a tag, is cast in from now on.
    pub(crate) struct GuardRequest {
        /// No other situation may reserve it or give it orders.
        only: SelectionKeys<'n>,
        /// These may not have it in any role.
        never: SelectionKeys<'n>,
        /// The entity's id.
        entity: Unread<Word>,
        /// In place of `entity`: it guards whoever has this tag.
        tagged: Word,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct GuardView {
    pub name: Name,
    #[serde(flatten)]
    pub guard: Guard,
    /// Warnings about a tag that no situation has. Only the reply to the write has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

impl GuardView {
    fn new(name: &Name, guard: Guard) -> Self {
        Self { name: name.clone(), guard, diagnostics: Vec::new() }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct GuardsPage {
    pub guards: Vec<GuardView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

pub(crate) fn list_guards(stage: &Stage, request: &Node) -> Result<GuardsPage> {
    let all = stage.scenes.guards().map(|(name, guard)| (name, GuardView::new(name, guard.clone())));
    page_by_name(request, all).map(|(guards, next)| GuardsPage { guards, next })
}

fn read_guard(stage: &Stage, keys: GuardRequest, diags: &mut Diagnostics) -> Option<Guard> {
    let [only, never] = [keys.only, keys.never].map(|selection| Some(read_selector(stage, selection?, diags)));
    if only.is_none() && never.is_none() {
        diags.error(keys.node, "missing_key", "this guard forbids nothing").hint("add `only` or `never`");
    }
    match (keys.entity, &keys.tagged) {
        (None, None) => _ = diags.missing(keys.node, "entity"),
        (Some(entity), Some(_)) => {
            _ = diags.key_error(entity, "contradiction", "a guard has `entity` or `tagged`, not both").hint("keep one")
        }
        _ => {}
    }
    let entity = keys.entity.and_then(|node| stage.world.read_entity(node, diags));
    Some(Guard { entity: entity.map(|entity| stage.world.id(entity).clone()), tagged: keys.tagged, only, never })
}

/// Running scenes keep their casts.
pub(crate) fn put_guard(stage: &mut Stage, request: &Node) -> Result<GuardView> {
    let (name, body) = split_name(request, "name")?;
    let guard = read_with(&body, |keys, diags| read_guard(stage, keys, diags))?;
    stage.scenes.room_for_guard(&stage.world, &name)?;
    stage.scenes.set_guard(&name, Some(guard.clone()));
    let diagnostics = stage.unselected_tags(body.get("only").into_iter().chain(body.get("never")));
    Ok(GuardView { name, guard, diagnostics })
}

pub(crate) fn delete_guard(stage: &mut Stage, request: &Node) -> Result<GuardView> {
    let name = read_name(request, "name")?;
    let deleted = stage.scenes.set_guard(&name, None).map(|guard| GuardView::new(&name, guard));
    deleted.ok_or_else(|| Problem::missing("unknown_guard", &name, stage.scenes.guards().map(|(name, _)| name)))
}
