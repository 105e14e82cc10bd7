use std::sync::{Arc, OnceLock};

use world_model::expr::{Op, Place};
use world_model::{Diagnostics, Expr, Fields, Formula, Kind, Node, Scope, Type};

use super::{Compiled, Condition, Pattern, Role, warnings};
use crate::pattern::plan::PatternPlan;

const MOST_ROLES: usize = 500;
const MOST_MEMBERS: i64 = 1_000_000_000;

/// The expressions written on a role or on the spec.
struct Written<'n> {
    conditions: &'n [Node],
    score: Option<&'n Node>,
}

impl<'n> Written<'n> {
    fn take(fields: &mut Fields<'n>) -> Self {
        Self { conditions: fields.items("where"), score: fields.get("score") }
    }
}

impl Pattern {
    /// Reads a spec's `roles`, `where` and `score`, and warns of what can never be cast or cannot use an index.
    ///
    /// `scope` may have names in slots, whose values `Problem::given` supplies. `more` is called for each role in turn,
    /// to read the keys that others give meaning to.
    pub fn read<'n>(
        spec: &mut Fields<'n>,
        scope: &Scope,
        diags: &mut Diagnostics,
        mut more: impl FnMut(&mut Fields<'n>, &mut Diagnostics),
    ) -> Self {
        let errors = diags.errors();
        let mut nodes = spec.require("roles").map_or(&[][..], |node| node.entries(diags));
        if let Some(extra) = nodes.get(MOST_ROLES) {
            let hint = "use a group, such as `count: 600`, for many of one sort";
            diags.key_error(extra, "too_large", format!("a spec may have {MOST_ROLES} roles at most")).hint(hint);
            nodes = &nodes[..MOST_ROLES];
        }
        let (mut roles, mut written) = (Vec::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let mut fields = node.fields(diags);
            roles.push(read_role(&mut fields, diags));
            written.push((Some(index), Written::take(&mut fields)));
            more(&mut fields, diags);
            fields.finish(diags);
        }
        written.push((None, Written::take(spec)));

        let (mut conditions, mut scores, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (owner, written) in
            written.into_iter().filter(|(_, written)| !written.conditions.is_empty() || written.score.is_some())
        {
            let scope = with_roles(scope, &roles, owner);
            let holder = owner.map_or(String::new(), |role| format!("/roles/{}", roles[role].name));
            for (index, node) in written.conditions.iter().enumerate() {
                let formula = in_slots(scope.condition(node, diags), roles.len());
                let named = roles_in(&formula, owner, roles.len());
                conditions.push(Condition { path: format!("{holder}/where/{index}"), formula, owner, roles: named });
                places.push(node);
            }
            scores.extend(written.score.map(|node| (owner, in_slots(scope.number(node, diags), roles.len()))));
        }
        // Formulas with mistakes in them are only stand-ins.
        let sound = diags.errors() == errors;
        let plan = if sound {
            PatternPlan::new(&roles, &conditions, &scores, scope.schema())
        } else {
            PatternPlan::new(&roles, &[], &[], scope.schema())
        };
        if !sound {
            (conditions, scores) = Default::default();
        }
        conditions.shrink_to_fit();
        let pattern = Self(Arc::new(Compiled {
            roles,
            conditions,
            scores,
            plan,
            slot_plan: OnceLock::new(),
            symmetric_roles: OnceLock::new(),
            contradiction: OnceLock::new(),
        }));
        if sound {
            warnings::report(&pattern, nodes, &places, diags);
        }
        pattern
    }
}

fn read_role(fields: &mut Fields, diags: &mut Diagnostics) -> Role {
    let name = Scope::read_name(&fields.node().key_node(), diags).unwrap_or_default();
    let kinds = fields.get("kind").map_or(vec![Kind::Npc], |node| read_kinds(node, diags));
    let tags = fields.get("tags").map(|node| node.names(diags)).unwrap_or_default();
    let count = fields.get("count");
    let (min, max) = count.and_then(|node| read_count(node, diags)).unwrap_or((1, 1));
    let usually = kinds.iter().all(|kind| matches!(kind, Kind::Npc | Kind::Object));
    let reserve = fields.get("reserve").and_then(|node| node.bool(diags)).unwrap_or(usually);
    Role { name, kinds, tags, min, max, group: count.is_some(), reserve }
}

fn read_kinds(node: &Node, diags: &mut Diagnostics) -> Vec<Kind> {
    let single = Kind::ALL.iter().map(|kind| (kind.name(), std::slice::from_ref(kind)));
    let choices: Vec<_> = single.chain([("any", &Kind::ALL[..])]).collect();
    if node.items().is_empty() {
        node.expected::<()>("a kind", "npc, or [npc, player]", diags);
    }
    let mut kinds: Vec<_> =
        node.items().iter().filter_map(|item| item.choice("kind", &choices, diags)).flatten().copied().collect();
    kinds.sort_unstable();
    kinds.dedup();
    if kinds.is_empty() { vec![Kind::Npc] } else { kinds }
}

fn read_count(node: &Node, diags: &mut Diagnostics) -> Option<(usize, usize)> {
    let mut size = |node: &Node| node.whole(0, MOST_MEMBERS, diags).map(|size| size as usize);
    match node.items() {
        [only] if !node.is_list() => size(only).map(|size| (size, size)),
        [min, max] => {
            let (min, max) = size(min).zip(size(max))?;
            if min > max {
                diags
                    .error(node, "out_of_range", format!("the least count ({min}) is above the greatest ({max})"))
                    .hint("swap them");
            }
            Some((min.min(max), max))
        }
        _ => node.expected("a number, or the least and the greatest", "3, or [2, 5]", diags),
    }
}

/// Binds the roles to places on a board, which cannot clash with the scope's own slots.
fn with_roles(scope: &Scope, roles: &[Role], owner: Option<usize>) -> Scope {
    let mut scope = scope.clone();
    for (index, role) in roles.iter().enumerate() {
        let ty = if role.group && owner != Some(index) { Type::list(Type::Entity) } else { Type::Entity };
        scope.bind(role.name.clone(), ty, Place::Board(index));
    }
    scope
}

/// Moves the roles to the first slots, and the scope's own after them.
fn in_slots(mut formula: Formula, roles: usize) -> Formula {
    fn shift(expr: &mut Expr, roles: usize) {
        match expr.op {
            Op::Board(role) => expr.op = Op::Slot(role),
            Op::Slot(given) => expr.op = Op::Slot(roles + given),
            _ => expr.args.iter_mut().for_each(|arg| shift(arg, roles)),
        }
    }
    shift(&mut formula.expr, roles);
    formula
}

fn roles_in(formula: &Formula, owner: Option<usize>, roles: usize) -> Vec<usize> {
    let mut named = Vec::from_iter(owner);
    formula.walk(&mut |expr| {
        if let Op::Slot(slot) = expr.op {
            named.extend(Some(slot).filter(|slot| *slot < roles));
        }
    });
    named.sort_unstable();
    named.dedup();
    named
}
