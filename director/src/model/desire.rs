use world_model::{Diagnostics, Formula, Name, Node};

use super::premise::Premise;
use super::spec::{Context, Purpose};
use crate::effects::Effects;

/// What some states are worth. An ending is a desire after which nothing follows.
pub(crate) struct Desire {
    pub(crate) name: Name,
    pub(super) premise: Premise,
    /// By the actor's number; 0 for those left out.
    pub(super) worth: Vec<(usize, Formula)>,
    pub(super) ends: bool,
    pub(crate) effects: Effects,
}

impl Desire {
    pub(super) fn read(node: &Node, ends: bool, context: &Context, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let (premise, scope) = Premise::read(&mut fields, context, diags);
        let mut worth = Vec::new();
        match fields.require("desire") {
            Some(node) if node.is_map() => {
                for entry in node.entries(diags) {
                    match context.actors.iter().position(|actor| *actor == entry.key()) {
                        Some(actor) => worth.push((actor, scope.number(entry, diags))),
                        None => _ = diags.unknown(&entry.key_node(), "actor", &entry.key(), context.actors),
                    }
                }
            }
            node => worth.extend(node.map(|node| (0, scope.number(node, diags)))),
        }
        let has_effects = ends && context.purpose == Purpose::Plot;
        let effects =
            if has_effects { Effects::read(&mut fields, "effects", &scope, diags) } else { Effects::default() };
        fields.finish(diags);
        Self { name: node.key(), premise, worth, ends, effects }
    }
}
