//! Trying a situation as if it were published.

use serde::Serialize;
use solver::Preview;
use stage::reading::{read, split_name};
use stage::{PreviewKeys, Result, Stage, preview_cast};
use utoipa::ToSchema;
use world_model::{Diagnostic, Diagnostics, Name, Node};

/// What publishing a spec would give.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Trial)]
pub struct DraftPreview {
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Where each `where` condition stands in the text that was sent.
    pub conditions: Vec<ConditionPlace>,
    /// Whether it would be tried without being asked for.
    pub auto: bool,
    pub preview: Preview,
}

/// A place in a text, counted as in a diagnostic.
#[derive(Debug, Serialize, ToSchema)]
pub struct ConditionPlace {
    /// As `why_not` gives it.
    pub path: String,
    pub line: u32,
    pub column: u32,
    /// Null where it is not known.
    pub length: Option<u32>,
}

/// The conditions under the `where` of a role or of the situation.
fn conditions_of(owner: &Node) -> impl Iterator<Item = ConditionPlace> {
    owner.get("where").into_iter().flat_map(|all| {
        all.items().iter().enumerate().filter_map(move |(index, condition)| {
            // Only a diagnostic tells where a node stands.
            let Diagnostic { line, column, length, .. } = *Diagnostics::default().warning(condition, "", "");
            Some(ConditionPlace { path: format!("{}/{index}", all.path()), line: line?, column: column?, length })
        })
    })
}

/// The spec is published on a copy, so that it is checked against the rest of
/// the content, and bound by its namesake's cooldowns and running scenes. It may take seconds.
pub(crate) fn try_situation(stage: &Stage, request: &Node, spec: &Node) -> Result<DraftPreview> {
    let (name, options) = split_name(request, "name")?;
    read::<PreviewKeys>(&options)?;
    let mut copy = stage.clone();
    let diagnostics = copy.put_situation(&name, spec)?.diagnostics;
    preview_published(&copy, &name, spec, &options, diagnostics)
}

/// `spec` is the situation as it stands in the text that this world has just been given.
pub(super) fn preview_published(
    stage: &Stage,
    name: &Name,
    spec: &Node,
    options: &Node,
    diagnostics: Vec<Diagnostic>,
) -> Result<DraftPreview> {
    let question =
        options.with_map(options.children().iter().cloned().chain([options.with_text(name).keyed("situation")]));
    let mut conditions: Vec<_> = spec.entries_under("roles").iter().chain([spec]).flat_map(conditions_of).collect();
    let own = spec.path();
    for place in &mut conditions {
        place.path = place.path.strip_prefix(&own).unwrap_or(&place.path).into();
    }
    let auto = stage.situation_library().situation(name).is_some_and(|situation| situation.auto);
    Ok(DraftPreview { diagnostics, conditions, auto, preview: preview_cast(stage, &question)?.preview })
}
