use world_model::document::Keys;
use world_model::document::forms::{Expression, Named, Or, Statements};
use world_model::{Diagnostics, Formula, Name, Node};

use super::atom::Atom;
use super::context::{ModelContext, ModelKind, refuse_keys};
use super::premise::{Premise, PremiseKeys};
use crate::effects::Effects;

world_model::keys! {
    pub struct DesireKeys {
        /// What it is worth to the planner, or to each actor.
        desire!: Or<Expression, Named<Expression>>,
        /// For a plot's ending: statements that run all or none.
        effects: Statements,
        ..premise: PremiseKeys,
    }
}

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
    pub(super) fn read(
        node: &Node,
        ends: bool,
        context: &ModelContext,
        atoms: &[Atom],
        diags: &mut Diagnostics,
    ) -> Self {
        let keys = DesireKeys::of(node, diags);
        let (premise, scope) = Premise::read(&keys.premise, context, atoms, diags);
        let mut worth = Vec::new();
        match keys.desire {
            Some(node) if node.is_map() => {
                for entry in node.entries(diags) {
                    let actor = diags.find_key(entry, "actor", context.actors.iter());
                    worth.extend(actor.map(|actor| (actor, scope.number(entry, diags))));
                }
            }
            node => worth.extend(node.map(|node| (0, scope.number(node, diags)))),
        }
        let has_effects = ends && context.kind == ModelKind::Plot;
        refuse_keys([keys.effects.filter(|_| !has_effects)], "the endings of a plot", diags);
        let effects = Effects::read(keys.effects.filter(|_| has_effects), &scope, diags);
        Self { name: node.key(), premise, worth, ends, effects }
    }
}
