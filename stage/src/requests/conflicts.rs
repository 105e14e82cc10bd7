//! Listing, restoring and dismissing the versions that lost a merge of files.

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use world_model::document::{Format, parse};
use world_model::{Json, Name, Node, Notice};

use super::step::post_changes;
use crate::content::Conflict;
use crate::paging::PageRequest;
use crate::reading::{read_name, read_with};
use crate::{Problem, Result, Stage};

/// Conflicts, oldest first.
#[derive(Debug, Serialize, ToSchema)]
pub struct ConflictsPage {
    pub conflicts: Vec<Conflict>,
    /// Null on the last page.
    pub next: Option<u64>,
}

/// A conflict that is no longer kept.
#[derive(Debug, Serialize, ToSchema)]
pub struct ClosedConflict {
    pub conflict: Conflict,
    /// What could not be restored, such as a link to somebody who has gone.
    pub notices: Vec<Notice>,
}

pub(crate) fn list_conflicts(stage: &Stage, request: &Node) -> Result<ConflictsPage> {
    let (after, page) = read_with(request, |page: PageRequest, diags| Some((page.after_number(diags), page)))?;
    let later = stage.authorship.conflicts.range(after.map_or(0, |after| after + 1)..);
    let (conflicts, next) = page.cut(later.map(|(_, conflict)| conflict.clone()), |last| last.id);
    Ok(ConflictsPage { conflicts, next })
}

pub(crate) fn dismiss_conflict(stage: &mut Stage, request: &Node) -> Result<ClosedConflict> {
    let id = read_name(request, "id")?;
    let conflict = id.parse().ok().and_then(|id| stage.authorship.conflicts.remove(&id));
    let conflict = conflict.ok_or_else(|| Problem::missing("unknown_conflict", &id, [""; 0]))?;
    Ok(ClosedConflict { conflict, notices: Vec::new() })
}

/// Puts the version that lost into the world, as an edit that later merges respect.
pub(crate) fn restore_conflict(stage: &mut Stage, request: &Node) -> Result<ClosedConflict> {
    let mut draft = stage.clone();
    let mut closed = dismiss_conflict(&mut draft, request)?;
    let Conflict { section, name, lost, source, .. } = &closed.conflict;
    let changes = match section.as_str() {
        "entities" => changes_restoring(&draft, name, lost),
        "links" => vec![link_change(lost)],
        _ if lost.is_null() => draft.delete(section, name.clone()).map(|_| Vec::new())?,
        _ => {
            let written = source.as_ref().map(|text| parse(text.as_bytes(), Format::Yaml, None)).transpose()?;
            let spec = written.unwrap_or_else(|| Node::from_json(lost));
            draft.put_definition(section, name, &spec).map(|_| Vec::new())?
        }
    };
    if !changes.is_empty() {
        closed.notices = post_changes(&mut draft, &Node::from_json(&json!({"changes": changes})))?.notices;
    }
    *stage = draft;
    Ok(closed)
}

/// Lays the lost fields over the entity as it is now. One that was removed comes with its `links`.
fn changes_restoring(stage: &Stage, id: &Name, lost: &Json) -> Vec<Json> {
    let mut entity = stage.world.find(id).map_or_else(|| json!({"id": id}), |found| json!(stage.world.describe(found)));
    // A `put` leaves the present ones as they are.
    entity["beliefs"] = json!([]);
    let mut links = Vec::new();
    for (key, value) in lost.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            ("links", Json::Array(lost)) => links.extend(lost.iter().map(link_change)),
            ("attrs", Json::Object(lost)) => {
                let declared =
                    lost.iter().filter(|(name, _)| stage.world.schema().attribute_id(&name.as_str().into()).is_some());
                declared.for_each(|(name, value)| entity["attrs"][name] = value.clone());
            }
            _ => entity[key] = value.clone(),
        }
    }
    [json!({"kind": "put", "entity": entity})].into_iter().chain(links).collect()
}

fn link_change(link: &Json) -> Json {
    let mut change = json!({"kind": "link"});
    link.as_object().into_iter().flatten().for_each(|(key, value)| change[key] = value.clone());
    change
}
