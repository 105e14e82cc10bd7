//! Reading, putting and deleting one definition.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Diagnostic, Json, Name, Node};

use crate::{ContentReply, Problem, Result, Stage};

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
    pub(crate) fn definition(&self, section: &str, name: &Name) -> Result<&Node> {
        let definitions = &self.edition.schema.definitions;
        let code = if section == "situations" { "unknown_situation" } else { "unknown_definition" };
        definitions
            .get(section, name)
            .ok_or_else(|| Problem::missing(code, name, definitions.section(section).map(|(name, _)| name)))
    }

    /// A situation as YAML: its author's own text, or else its JSON, which is YAML too.
    pub fn situation_source(&self, name: &str) -> Result<String> {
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
    pub fn put_situation(&mut self, name: &str, spec: &Node) -> Result<SituationReply> {
        let ContentReply { entities, links, diagnostics } = self.put_definition("situations", name, spec)?;
        Ok(SituationReply { entities, links, diagnostics, etag: self.situation_etag(name).unwrap_or_default() })
    }

    pub(crate) fn put_definition(&mut self, section: &str, name: &str, spec: &Node) -> Result<ContentReply> {
        let document = spec.with_map([spec.with_map([spec.keyed(name)]).keyed(section)]);
        let mut outcome = self.content(&[document], false);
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

    pub(crate) fn delete(&mut self, section: &str, name: Name) -> Result<ContentReply> {
        self.definition(section, &name)?;
        self.revise(&[], &[(section, name)], false)
    }
}
