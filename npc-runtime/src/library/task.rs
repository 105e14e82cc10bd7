//! The `tasks` section.

use std::sync::Arc;

use world_model::document::Content;
use world_model::{Diagnostics, Formula, Name, Node, Scope, Time, Type};

use crate::tree::{Reader, Tree, Vocabulary};
use crate::utility::Appeal;

/// Something that a schedule can give an NPC to do. Its variables start with `self`, `place` and its target.
#[derive(Debug)]
pub(crate) struct Task {
    pub name: Name,
    pub tree: Arc<Tree>,
    pub appeal: Appeal,
    /// With this, it is one option for each item.
    pub targets: Option<Formula>,
    /// Multiplies its weight while it is what the NPC does or last did.
    pub inertia: f64,
    /// How often it is weighed against the others while it runs.
    pub reconsider: Option<Time>,
    /// How long it can be taken up again where it was interrupted.
    pub resume: Option<Time>,
}

impl Task {
    const PLACE: usize = 1;

    pub(super) fn read(
        name: &Name,
        node: &Node,
        scope: &Scope,
        vocabulary: &Vocabulary,
        diags: &mut Diagnostics,
    ) -> Self {
        let mut fields = node.fields(diags);
        let inertia = fields.get("inertia").and_then(|n| n.number_in(0.0, 1e6, diags)).unwrap_or(1.0);
        let reconsider = fields.get("reconsider").and_then(|n| n.period(diags));
        let resume = fields.get("resume").and_then(|n| match n.content {
            Content::Bool(resumes, _) => resumes.then_some(Time::NEVER),
            _ if matches!(n.spelling().map(Name::as_str), Some("True" | "TRUE" | "False" | "FALSE")) => {
                n.bool(diags)?.then_some(Time::NEVER)
            }
            _ => n.period(diags),
        });
        let mut reader =
            Reader::new(&format!("tasks/{name}"), scope, &[("place".into(), Type::Entity)], vocabulary, diags);
        let listed = ["each", "in"].map(|key| fields.get(key)).iter().any(Option::is_some);
        let targets = listed.then(|| reader.each(&mut fields)).flatten().map(|(name, list, ty)| {
            reader.constant(&name, ty);
            list
        });
        let appeal = Appeal::read(&mut fields, &reader.scope, reader.diags);
        let tree = Arc::new(reader.read_at(Self::PLACE, fields.require("run")));
        fields.finish(diags);
        Self { name: name.clone(), tree, appeal, targets, inertia, reconsider, resume }
    }
}
