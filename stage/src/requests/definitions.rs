//! Definitions one at a time, situations among them.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::Content;
use world_model::{Diagnostic, Json, Name, Node};

use super::{read, read_name};
use crate::{ContentReply, Outcome, Problem, SECTIONS, Stage};

/// Content, or a part of it, as it was posted.
#[derive(Debug, Serialize, ToSchema)]
#[schema(value_type = Object)]
pub struct Document(pub Json);

/// What a put of a situation left.
#[derive(Debug, Serialize, ToSchema)]
pub struct SituationReply {
    /// How many entities the world now has.
    pub entities: usize,
    pub links: usize,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// As the `ETag` header.
    pub etag: String,
}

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

    /// A situation as YAML: its author's own text, or else its JSON, which is YAML too.
    pub fn situation_source(&self, name: &str) -> Outcome<String> {
        let (spec, source) = (self.definition("situations", &name.into())?, self.authorship.sources.get(name));
        Ok(source.cloned().unwrap_or_else(|| format!("{:#}\n", spec.to_json())))
    }

    /// A quoted tag that changes with the situation, its comments included. None if there is no such situation.
    pub fn situation_etag(&self, name: &str) -> Option<String> {
        let spec = self.edition.schema.definitions.get("situations", &name.into())?.to_json();
        let text = self.authorship.sources.get(name).map_or("", String::as_str);
        Some(format!("\"{}\"", &blake3::hash(format!("{spec}{text}").as_bytes()).to_hex()[..24]))
    }

    /// Diagnostics have paths within `spec`.
    pub fn put_situation(&mut self, name: &str, spec: &Node) -> Outcome<SituationReply> {
        let ContentReply { entities, links, diagnostics } = self.put_definition("situations", name, spec)?;
        Ok(SituationReply { entities, links, diagnostics, etag: self.situation_etag(name).unwrap_or_default() })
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
