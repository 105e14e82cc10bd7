use std::sync::Arc;

use solver::{Mode, Problem};
use world_model::expr::Depends;
use world_model::{Aspect, Diagnostics, Node, Schema, Time, World};

use crate::effects::Effects;
use crate::frame::{Named, Params};
use crate::query::read_pattern;

/// The most matches that a watch with `each` follows.
pub(super) const MAX_MATCHES: usize = 1_000;

pub(crate) struct Watch {
    pattern: solver::Pattern,
    pub(super) roles: Params,
    /// Whether every match is news, rather than only the first to come and the last to go.
    pub(super) each: bool,
    /// If set, it is tested at the multiples of this and at no other time.
    pub(super) every: Option<Time>,
    pub(super) depends: Depends,
    pub(super) on_true: Effects,
    pub(super) on_false: Effects,
}

impl Watch {
    pub(crate) fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let pattern = read_pattern(&mut fields, schema, diags);
        let roles = Params::of_roles(&pattern);
        let mut depends = Depends::default();
        depends.add(Aspect::LIFE);
        pattern.formulas().for_each(|formula| depends.add_expr(formula, schema));
        pattern.roles().iter().flat_map(|role| &role.tags).for_each(|tag| depends.add(Aspect::tag(tag)));
        let each = fields.get("each").and_then(|node| node.bool(diags)).unwrap_or(false);
        let every = fields.get("every").and_then(|node| node.period(diags));
        let every = every.or(depends.volatile.then_some(schema.settings.recheck));
        let [on_true, on_false] =
            ["on_true", "on_false"].map(|key| Effects::read(&mut fields, key, &roles.scope(schema), diags));
        fields.finish(diags);
        Self { pattern, roles, each, every, depends, on_true, on_false }
    }

    /// The matches now, and whether they settle the matter. With the same world the answer is the same, so a
    /// needless search does no harm.
    pub(super) fn search(&self, world: &World) -> (Vec<Named>, bool) {
        let mode = if self.each { Mode::All { limit: MAX_MATCHES } } else { Mode::Any };
        let problem = Problem::new(&self.pattern, world).seed(world.seed());
        let found = solver::solve(&problem, mode, world.schema().settings.casting_budget);
        let mut casts = found.casts;
        casts.sort_by(|a, b| a.members.cmp(&b.members));
        let settled = found.complete || (!self.each && !casts.is_empty());
        (casts.iter().map(|cast| self.roles.named(&self.pattern.values(cast))).collect(), settled)
    }
}
