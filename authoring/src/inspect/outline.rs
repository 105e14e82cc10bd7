//! The names in a world's content, for an editor's lists and its completion; and that content as text.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use stage::reading::{read, read_nothing, read_with};
use stage::{ENTITIES, Item, Problem, Result, Stage, item_sections};
use utoipa::ToSchema;
use world_model::document::forms::Text;
use world_model::expr::signatures;
use world_model::{Name, Node};

use super::publish::ItemNameKeys;

const MOST_ENTITIES: usize = 1000;

world_model::keys! {
    pub(crate) struct OutlineRequest {
        /// Lists only the entities that have this in their ids, in any case.
        entity: Text,
    }
}

/// The names that content can use.
#[derive(Debug, Serialize, ToSchema)]
pub struct Outline {
    /// The names of each section's items. Of entities, only the first 1,000.
    pub sections: BTreeMap<String, Vec<Name>>,
    /// How many entities are left out.
    pub more_entities: usize,
    /// Those that entities have, or that content gives.
    #[schema(value_type = Vec<String>)]
    pub tags: BTreeSet<Name>,
    /// Those that content emits, and the built-in kinds.
    #[schema(value_type = Vec<String>)]
    pub events: BTreeSet<Name>,
    pub functions: Vec<BuiltIn>,
}

/// One form of a built-in function or statement.
#[derive(Debug, Serialize, ToSchema)]
pub struct BuiltIn {
    /// A field's starts with a dot.
    pub name: &'static str,
    /// Each written `name: type`.
    pub params: Vec<&'static str>,
    /// Null for a statement.
    pub result: Option<&'static str>,
}

/// All of a world's content.
#[derive(Debug, Serialize, ToSchema)]
pub struct ContentExport {
    /// One YAML document, with the comments.
    pub text: String,
}

pub(crate) fn get_outline(stage: &Stage, request: &Node) -> Result<Outline> {
    let wanted = read::<OutlineRequest>(request)?.entity.unwrap_or_default().to_lowercase();
    let mut sections: BTreeMap<_, _> =
        item_sections().into_iter().map(|section| (section.to_owned(), stage.item_names(section))).collect();
    let ids = sections.entry(ENTITIES.into()).or_default();
    ids.retain(|id| wanted.is_empty() || id.to_lowercase().contains(&wanted));
    let more_entities = ids.len().saturating_sub(MOST_ENTITIES);
    ids.truncate(MOST_ENTITIES);
    let functions = signatures().map(|it| BuiltIn { name: it.name, params: it.params.into(), result: it.result });
    let vocabulary = stage.vocabulary();
    let (tags, events) = (vocabulary.tags(stage), vocabulary.events());
    Ok(Outline { sections, more_entities, tags, events, functions: functions.collect() })
}

pub(crate) fn get_item(stage: &Stage, request: &Node) -> Result<Item> {
    let (section, name) = read_with(request, |keys: ItemNameKeys, _| keys.section.zip(keys.name))?;
    let missing = || Problem::new(404, "unknown_item", format!("there is nothing called `{name}` in `{section}`"));
    stage.item(section, &name).ok_or_else(missing)
}

pub(crate) fn export_content(stage: &Stage, request: &Node) -> Result<ContentExport> {
    read_nothing(request).map(|()| ContentExport { text: stage.export() })
}
