//! Reading, putting and deleting one definition.

use std::collections::BTreeSet;

use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Diagnostic, Json, Name, Node, Severity};

use super::publish::still_used;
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
        self.definition("situations", &name.into())?;
        Ok(self.item("situations", &name.into()).map(|item| item.text).unwrap_or_default())
    }

    /// A quoted tag that changes with the situation, its comments included. None if there is no such situation.
    pub fn situation_etag(&self, name: &str) -> Option<String> {
        self.item("situations", &name.into()).map(|item| format!("\"{}\"", item.version))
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
        self.revise(&[], &[(section, name.clone())], false).map_err(|mut problem| {
            let users = users_in(&problem.diagnostics);
            if !users.is_empty() {
                problem.detail = format!("{}: {}", still_used(&name, &users), problem.detail);
            }
            problem
        })
    }
}

/// The definitions in which a deletion would leave mistakes.
fn users_in(diagnostics: &[Diagnostic]) -> Vec<String> {
    let broken = diagnostics.iter().filter(|found| found.severity == Severity::Error && found.code != "strands_data");
    let users = broken.filter_map(|found| {
        let mut steps = found.path.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"));
        let (section, name) = (steps.next()?, steps.next()?);
        Some(format!("`{name}` in `{section}`"))
    });
    users.collect::<BTreeSet<_>>().into_iter().collect()
}
