use world_model::{Diagnostics, Fields, Formula, Scope, Type};

use super::atom::Mention;
use super::spec::Context;
use crate::frame::Params;

const MAX_LOOPS: usize = 8;

/// For whom a rule or a desire stands, and in which states.
pub(crate) struct Premise {
    /// The model's, and then one for each of `lists`.
    pub(crate) params: Params,
    /// There is one instance for each combination of their items. Each list may use the names before it.
    pub(super) lists: Vec<Formula>,
    /// While it is false the instance does not exist; the planner never tries to make it true.
    pub(super) condition: Option<Formula>,
    pub(super) needs: Vec<Mention>,
    pub(super) unless: Vec<Mention>,
}

impl Premise {
    pub(super) fn read(fields: &mut Fields, context: &Context, diags: &mut Diagnostics) -> (Self, Scope) {
        let (mut params, mut lists) = (context.params.clone(), Vec::new());
        let loops = fields.entries("for", diags);
        if let Some(extra) = loops.get(MAX_LOOPS) {
            diags.key_error(extra, "out_of_range", format!("`for` takes at most {MAX_LOOPS} names")).hint("remove it");
        }
        for entry in loops.iter().take(MAX_LOOPS) {
            lists.push(params.scope(context.schema).expression(entry, &Type::list(Type::Entity), diags));
            params.0.push((Scope::read_name(&entry.key_node(), diags).unwrap_or_default(), Type::Entity));
        }
        let scope = params.scope(context.schema);
        let condition = fields.get("if").map(|node| scope.conjunction(node, diags));
        let [needs, unless] =
            ["needs", "unless"].map(|key| Mention::read_all(fields.items(key), &scope, context, diags));
        (Self { params, lists, condition, needs, unless }, scope)
    }
}
