use world_model::document::forms::{Conditions, Expression, Many, Named, Unread, Word};
use world_model::{Diagnostics, Formula, Scope, Type};

use super::atom::{Atom, Mention};
use super::context::ModelContext;
use crate::frame::Parameters;

const MAX_LOOPS: usize = 8;

world_model::keys! {
    pub struct PremiseKeys {
        /// Lists of entities by name: one for each combination.
        loops as "for": Named<Expression>,
        /// Conditions without which it does not exist.
        condition as "if": Conditions,
        /// Atoms that must be held.
        needs: Many<Unread<Word>>,
        /// Atoms that must not be held.
        unless: Many<Unread<Word>>,
    }
}

/// For whom a rule or a desire stands, and in which states.
pub(crate) struct Premise {
    /// The model's, and then one for each of `lists`.
    pub(crate) params: Parameters,
    /// There is one instance for each combination of their items. Each list may use the names before it.
    pub(super) lists: Vec<Formula>,
    /// While it is false the instance does not exist; the planner never tries to make it true.
    pub(super) condition: Option<Formula>,
    pub(super) needs: Vec<Mention>,
    pub(super) unless: Vec<Mention>,
}

impl Premise {
    pub(super) fn read(
        keys: &PremiseKeys,
        context: &ModelContext,
        atoms: &[Atom],
        diags: &mut Diagnostics,
    ) -> (Self, Scope) {
        let (mut params, mut lists) = (context.params.clone(), Vec::new());

        if let Some(extra) = keys.loops.get(MAX_LOOPS) {
            diags.key_error(extra, "out_of_range", format!("`for` takes at most {MAX_LOOPS} names")).hint("remove it");
        }
        for entry in keys.loops.iter().take(MAX_LOOPS) {
            lists.push(params.scope(context.schema).expression(entry, &Type::list(Type::Entity), diags));
            params.0.push((Scope::read_name(&entry.key_node(), diags).unwrap_or_default(), Type::Entity));
        }
        let scope = params.scope(context.schema);
        let condition = keys.condition.map(|node| scope.conjunction(node, diags));
        let [needs, unless] = [&keys.needs, &keys.unless].map(|nodes| Mention::read_all(nodes, &scope, atoms, diags));
        (Self { params, lists, condition, needs, unless }, scope)
    }
}
