use std::sync::{Arc, OnceLock};

use world_model::document::forms::{At, Conditions, Expression, Flag, Many, Named, Word};
use world_model::document::{Keys, json};
use world_model::expr::{Depends, Op, Place};
use world_model::{Aspect, Diagnostics, Expr, Formula, Kind, Node, Schema, Scope, Type};

use super::{Compiled, Condition, Pattern, Role, warnings};
use crate::pattern::plan::PatternPlan;

const MOST_ROLES: usize = 500;
const MOST_MEMBERS: i64 = 1_000_000_000;

world_model::keys! {
    pub struct PatternKeys {
        /// The pattern's roles.
        roles: Named<RolePatternKeys<'n>>,
        ..cast: WholeCastKeys,
    }

    pub struct WholeCastKeys {
        /// What the cast as a whole must meet.
        conditions as "where": Conditions,
        /// Casting prefers a higher score.
        score: Expression,
    }

    /// Who can fill a role.
    pub struct RolePatternKeys {
        /// The kinds of entity that it takes. Default: npc.
        kind: At<Many<RoleKind>>,
        /// Tags that a member must all have.
        tags: Many<Word>,
        /// Makes it a group of this many, or of [least, most].
        count: RoleCount,
        /// What each member must meet. It may name any role.
        conditions as "where": Conditions,
        /// Added to the cast's score for each member.
        score: Expression,
        /// Whether a member is in one scene at a time. Default: true for NPCs and objects.
        reserve: Flag,
    }
}

world_model::forms! {
    pub RoleKind -> &'static [Kind]: "kind" [
        "npc" => &[Kind::Npc][..], "player" => &[Kind::Player], "place" => &[Kind::Place],
        "object" => &[Kind::Object], "fact" => &[Kind::Fact], "any" => &Kind::ALL,
    ];
    /// A role with a mistaken count is still a group.
    pub RoleCount -> (usize, usize): |node, diags| read_count(node, diags).or(Some((1, 1))), |_| json!({
        "anyOf": [{"type": "integer"}, {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}]
    });
}

impl Pattern {
    /// Compiles a pattern, and warns of what can never be cast or cannot use an index.
    ///
    /// `scope` may have names in slots, whose values `CastProblem::given` supplies.
    pub fn read(keys: &PatternKeys, scope: &Scope, diags: &mut Diagnostics) -> Self {
        Self::read_with(keys.roles, &keys.cast, scope, diags, RolePatternKeys::of)
    }

    /// All of the world that a search for it reads.
    pub fn depends(&self, schema: &Schema) -> Depends {
        let mut depends = Depends::default();
        depends.add(Aspect::LIFE);
        self.roles().iter().flat_map(|role| &role.tags).for_each(|tag| depends.add(Aspect::tag(tag)));
        self.formulas().for_each(|formula| depends.add_expr(formula, schema));
        depends
    }

    /// As `read`, for roles that have more keys. `role_keys` reads each in turn.
    pub fn read_with<'n>(
        mut nodes: &'n [Node],
        cast: &WholeCastKeys<'n>,
        scope: &Scope,
        diags: &mut Diagnostics,
        mut role_keys: impl FnMut(&'n Node, &mut Diagnostics) -> RolePatternKeys<'n>,
    ) -> Self {
        let errors = diags.errors();
        if let Some(extra) = nodes.get(MOST_ROLES) {
            let hint = "use a group, such as `count: 600`, for many of one sort";
            diags.key_error(extra, "too_large", format!("a spec may have {MOST_ROLES} roles at most")).hint(hint);
            nodes = &nodes[..MOST_ROLES];
        }
        let (mut roles, mut written) = (Vec::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let keys = role_keys(node, diags);
            written.push((Some(index), keys.conditions, keys.score));
            roles.push(read_role(keys, diags));
        }
        written.push((None, cast.conditions, cast.score));

        let (mut conditions, mut scores, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (owner, written, score) in written.into_iter().filter(|(_, written, score)| written.or(*score).is_some()) {
            let scope = with_roles(scope, &roles, owner);
            let holder = owner.map_or(String::new(), |role| format!("/roles/{}", roles[role].name));
            for (index, node) in written.map_or(&[][..], Node::items).iter().enumerate() {
                let formula = in_slots(scope.condition(node, diags), roles.len());
                let named = roles_in(&formula, owner, roles.len());
                conditions.push(Condition { path: format!("{holder}/where/{index}"), formula, owner, roles: named });
                places.push(node);
            }
            scores.extend(score.map(|node| (owner, in_slots(scope.number(node, diags), roles.len()))));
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

fn read_role(keys: RolePatternKeys, diags: &mut Diagnostics) -> Role {
    let name = Scope::read_name(&keys.node.key_node(), diags).unwrap_or_default();
    if let Some((node, _)) = keys.kind.as_ref().filter(|(node, _)| node.items().is_empty()) {
        node.expected::<()>("a kind", "npc, or [npc, player]", diags);
    }
    let given = keys.kind.map(|(_, kinds)| kinds.concat());
    let mut kinds = given.filter(|kinds| !kinds.is_empty()).unwrap_or(vec![Kind::Npc]);
    kinds.sort_unstable();
    kinds.dedup();
    let (min, max) = keys.count.unwrap_or((1, 1));
    let reserve = keys.reserve.unwrap_or(kinds.iter().all(|kind| matches!(kind, Kind::Npc | Kind::Object)));
    Role { name, kinds, tags: keys.tags, min, max, group: keys.count.is_some(), reserve }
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
        let ty = if owner == Some(index) { Type::Entity } else { role.ty() };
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
