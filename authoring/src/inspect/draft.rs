//! Trying a situation as if it were published.

use serde::Serialize;
use solver::Preview;
use utoipa::{IntoParams, ToSchema};
use world_model::document::Content;
use world_model::{Diagnostic, Diagnostics, Node};

use crate::requests::read;
use crate::{CastMode, Outcome, Stage};

/// The options that are passed on to the preview. None of them is a key of a spec.
const OPTIONS: [&str; 4] = ["mode", "live", "seed", "budget"];

/// As for a preview of a cast.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrialRequest {
    #[param(inline, nullable = false)]
    pub mode: Option<CastMode>,
    #[param(nullable = false)]
    pub live: Option<bool>,
    #[param(nullable = false)]
    pub seed: Option<u64>,
    #[param(nullable = false)]
    pub budget: Option<u64>,
}

/// What publishing a spec would give.
#[derive(Debug, Serialize, ToSchema)]
pub struct Trial {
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

impl Stage {
    /// `{name, mode, live, seed, budget}`. The spec is published on a copy, so that it is checked against the rest of
    /// the content, and bound by its namesake's cooldowns and running scenes. It may take seconds.
    pub fn try_situation(&self, request: &Node, spec: &Node) -> Outcome<Trial> {
        let (name, question) = read(request, |fields, diags| {
            let mut question: Vec<_> = OPTIONS.iter().filter_map(|key| fields.get(key).cloned()).collect();
            let name = fields.require("name")?;
            question.push(name.keyed("situation"));
            Some((name.name(diags)?, request.with(Content::Map(question.into()))))
        })?;
        let mut copy = self.clone();
        let diagnostics = copy.put_situation(&name, spec)?.diagnostics;
        let roles = match spec.get("roles").map(|roles| &roles.content) {
            Some(Content::Map(roles)) => &roles[..],
            _ => &[],
        };
        let conditions = roles.iter().chain([spec]).flat_map(conditions_of).collect();
        let auto = copy.edition.playbook.situation(&name).is_some_and(|situation| situation.auto);
        Ok(Trial { diagnostics, conditions, auto, preview: copy.cast(&question)?.preview })
    }

    /// The spec itself, with `name` and the options beside its keys.
    pub(crate) fn try_situation_call(&self, request: &Node) -> Outcome<Trial> {
        let (options, spec) = request.split(&[&["name"], &OPTIONS[..]].concat());
        self.try_situation(&options, &spec)
    }
}
