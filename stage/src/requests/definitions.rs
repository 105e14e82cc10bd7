//! Content: whole documents, and definitions one at a time.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Flag, Word};
use world_model::document::{Content, Form, Schemas};
use world_model::{Diagnostics, Json, Node};

use crate::content::SituationReply;
use crate::reading::{read, read_fields, read_name, read_nothing, split_name};
use crate::{ContentReply, Problem, Result, SECTIONS, Stage};

/// Content, or a part of it, as it was posted.
#[derive(Debug, Serialize, ToSchema)]
#[schema(value_type = std::collections::BTreeMap<String, Value>)]
pub struct Document(pub Json);

impl<'n> Form<'n> for Document {
    type Value = &'n Node;
    type Field = Option<&'n Node>;

    fn read(node: &'n Node, _: &mut Diagnostics) -> Option<&'n Node> {
        Some(node)
    }

    fn schema(schemas: &mut Schemas) -> Json {
        crate::reading::schema_of::<Self>(schemas)
    }
}

world_model::keys! {
    pub(crate) struct ContentOptions {
        /// Puts the document's entities and links back as written, undoing play.
        reset: Flag = false,
        /// For a table of links: the type of those whose rows name none.
        link_type: Word,
    }
}

pub(crate) fn post_content(stage: &mut Stage, options: &Node, document: &Node) -> Result<ContentReply> {
    let ContentOptions { reset, link_type, .. } = read(options)?;
    // Whoever parsed a table has used it already.
    let is_table = |links: &Node| links.items().iter().all(|link| matches!(link.content, Content::Row(_)));
    if link_type.is_some() && !document.get("links").is_some_and(is_table) {
        return Err(Problem::new(422, "invalid", "`link_type` goes with a table of links; give each link its `type`"));
    }
    stage.content(std::slice::from_ref(document), reset)
}

pub(crate) fn put_situation(stage: &mut Stage, path: &Node, spec: &Node) -> Result<SituationReply> {
    stage.put_situation(&read_name(path, "name")?, spec)
}

/// All definitions, as one content document. Entities and links have lists of their own.
pub(crate) fn get_content(stage: &Stage, request: &Node) -> Result<Document> {
    read_nothing(request).map(|()| Document(stage.edition.source()))
}

pub fn get_situation(stage: &Stage, request: &Node) -> Result<Document> {
    Ok(Document(stage.definition("situations", &read_name(request, "name")?)?.to_json()))
}

/// For a watch or a story, whose keys stand beside its `name`.
pub(crate) fn put(stage: &mut Stage, section: &str, request: &Node) -> Result<ContentReply> {
    let (name, spec) = split_name(request, "name")?;
    stage.put_definition(section, &name, &spec)
}

pub(crate) fn delete(stage: &mut Stage, section: &str, request: &Node) -> Result<ContentReply> {
    stage.delete(section, read_name(request, "name")?)
}

/// It is refused while other content or stored data needs the definition.
pub(crate) fn delete_definition(stage: &mut Stage, request: &Node) -> Result<ContentReply> {
    let (section, name) = read_fields(request, |fields, diags| {
        let section = fields.require("section").and_then(|n| n.one_of("section", &SECTIONS, diags));
        section.zip(fields.require("name")?.name(diags))
    })?;
    stage.delete(section, name)
}
