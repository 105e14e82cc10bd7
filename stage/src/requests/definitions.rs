//! Definitions one at a time, situations among them.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::Content;
use world_model::{Json, Name, Node};

use super::{read, read_name};
use crate::{ContentReply, Outcome, Problem, SECTIONS, Stage};

/// Content, or a part of it, as it was posted.
#[derive(Debug, Serialize, ToSchema)]
#[schema(value_type = Object)]
pub struct Document(pub Json);

impl Stage {
    /// All definitions, as one content document. Entities and links have lists of their own.
    pub fn definitions(&self, request: &Node) -> Outcome<Document> {
        read(request, |_, _| Some(Document(self.edition.source())))
    }

    fn definition(&self, section: &str, name: &Name) -> Outcome<&Node> {
        let (definitions, code) = (
            &self.edition.schema.definitions,
            if section == "situations" { "unknown_situation" } else { "unknown_definition" },
        );
        definitions
            .get(section, name)
            .ok_or_else(|| Problem::missing(code, name, definitions.section(section).map(|(name, _)| name)))
    }

    /// `{name}`
    pub fn situation(&self, request: &Node) -> Outcome<Document> {
        Ok(Document(self.definition("situations", &read_name(request, "name")?)?.to_json()))
    }

    /// Diagnostics have paths within `spec`.
    pub fn put_situation(&mut self, name: &str, spec: &Node) -> Outcome<ContentReply> {
        self.put_definition("situations", name, spec)
    }

    pub(crate) fn put_definition(&mut self, section: &str, name: &str, spec: &Node) -> Outcome<ContentReply> {
        let section = spec.with(Content::Map([spec.keyed(name)].into())).keyed(section);
        let mut outcome = self.content(&[spec.with(Content::Map([section].into()))], false);
        let own = Node::from_json_at(&Json::Null, &[name]).path();
        let diagnostics = match &mut outcome {
            Ok(reply) => &mut reply.diagnostics,
            Err(problem) => &mut problem.diagnostics,
        };
        diagnostics
            .iter_mut()
            .filter(|diagnostic| diagnostic.path == own)
            .for_each(|diagnostic| diagnostic.path.clear());
        outcome
    }

    /// `{name}`. Its running scenes play on.
    pub fn delete_situation(&mut self, request: &Node) -> Outcome<ContentReply> {
        self.delete("situations", read_name(request, "name")?)
    }

    /// `{section, name}`. It is refused while other content or stored data needs the definition.
    pub fn delete_definition(&mut self, request: &Node) -> Outcome<ContentReply> {
        let sections: Vec<_> = SECTIONS.iter().map(|section| (*section, *section)).collect();
        let (section, name) = read(request, |fields, diags| {
            let section = fields.require("section").and_then(|n| n.choice("section", &sections, diags));
            section.zip(fields.require("name")?.name(diags))
        })?;
        self.delete(section, name)
    }

    pub(crate) fn delete(&mut self, section: &str, name: Name) -> Outcome<ContentReply> {
        self.definition(section, &name)?;
        self.revise(&[], &[(section, name)], false)
    }
}
