use std::sync::{Arc, OnceLock};

use world_model::document::forms::{At, Conditions, Expression, Flag, Many, Named, Or, Unread, Word};
use world_model::document::{Keys, json};
use world_model::expr::{Depends, Op, Place};
use world_model::world::Template;
use world_model::{Aspect, Diagnostics, Expr, Formula, Kind, Node, Schema, Scope, Type};

use super::{Compiled, Condition, Pattern, Role, Spawn, among, warnings};
use crate::pattern::plan::PatternPlan;

const MOST_ROLES: usize = 500;
/// A pattern of more roles has no name `cast`.
const MOST_IN_CAST: usize = 64;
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
        /// Instead of `count`: it has one member or none, and reads as an entity or nobody.
        optional: At<Flag>,
        /// A group. This role is filled by one of its members.
        among: Unread<Word>,
        /// With true it takes only the dead, and with `any` the living and the dead. Default: only the living.
        dead: DeadForm,
        /// Whether optional members and newcomers may be taken from scenes of lower priority too.
        take: Flag,
        /// How required members who are missing are made.
        spawn: SpawnKeys<'n>,
    }

    pub struct SpawnKeys {
        /// One of `templates`.
        template!: Unread<Word>,
        /// Where they appear: an entity or a position. Default: the template's `pos`, or where the rest of the cast is.
        at: Expression,
        /// Whether they stay when the scene ends, or the conditions on which each does. Default false.
        stay: Or<Flag, Conditions>,
    }
}

world_model::forms! {
    pub RoleKind -> &'static [Kind]: "kind" [
        "npc" => &[Kind::Npc][..], "player" => &[Kind::Player], "place" => &[Kind::Place],
        "object" => &[Kind::Object], "fact" => &[Kind::Fact], "any" => &Kind::ALL,
    ];
    pub DeadForm -> Option<bool>: |node, diags| if node.spelling().is_some_and(|text| text.as_str() == "any") { Some(None) } else { node.bool(diags).map(Some) }, |_| json!({"anyOf": [{"type": "boolean"}, {"type": "string", "enum": ["any"]}]});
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
        Self::read_with(keys.roles, &keys.cast, scope, diags, |role, diags| {
            for unused in ["spawn", "take"].into_iter().filter_map(|key| role.get(key)) {
                diags
                    .key_error(unused, "unknown_key", format!("only a situation's role has `{}`", unused.key()))
                    .hint("remove it");
            }
            RolePatternKeys::of(role, diags)
        })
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
        let keys: Vec<_> = nodes.iter().map(|node| role_keys(node, diags)).collect();
        let mut roles: Vec<_> = keys.iter().map(|keys| read_role(keys, diags)).collect();
        let sizes = among::arrange(&mut roles, &keys, diags);
        read_spawns(&mut roles, &keys, scope, diags);

        // Each with the role that it is tested on, and the one that it is written on.
        let own = keys.iter().enumerate().flat_map(|(role, keys)| {
            [role]
                .into_iter()
                .chain(roles[role].inner.iter().copied())
                .map(move |owner| (Some((owner, role)), keys.conditions, keys.score))
        });
        let written: Vec<_> = own
            .chain([(None, cast.conditions, cast.score)])
            .filter(|(_, written, score)| written.or(*score).is_some())
            .collect();
        let (mut conditions, mut scores, mut places) = (Vec::new(), Vec::new(), Vec::new());
        // The search sees through a group joined to the roles among it, so that is sorted only where its order counts.
        let has_inner = roles.iter().any(|role| !role.inner.is_empty());
        let compile = |read: fn(&Scope, &Node, &mut Diagnostics) -> Formula,
                       node: &Node,
                       (plain, on): (&Scope, _),
                       diags: &mut Diagnostics| {
            let formula = read(plain, node, diags);
            let ordered = (has_inner && formula.reads_order())
                .then(|| read(&with_roles(scope, &roles, on, true), node, &mut Diagnostics::default()));
            in_slots(ordered.unwrap_or(formula), roles.len())
        };
        let mut add = |path, node: &Node, scope: (&Scope, _), owner, diags: &mut Diagnostics| {
            let formula = compile(Scope::condition, node, scope, diags);
            let named = roles_in(&formula, owner, roles.len());
            conditions.push(Condition { path, formula, owner, roles: named });
            places.push(node.clone());
        };
        for (on, written, score) in written {
            let (scope, owner) = (with_roles(scope, &roles, on, false), on.map(|(owner, _)| owner));
            let holder = on.map_or(String::new(), |(_, role)| format!("/roles/{}", roles[role].name));
            for (index, node) in written.map_or(&[][..], Node::items).iter().enumerate() {
                add(format!("{holder}/where/{index}"), node, (&scope, on), owner, diags);
            }
            scores.extend(score.map(|node| (owner, compile(Scope::number, node, (&scope, on), diags))));
        }
        for (path, size) in sizes {
            add(path, &size, (&with_roles(scope, &roles, None, false), None), None, diags);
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
        scores.shrink_to_fit();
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

fn read_role(keys: &RolePatternKeys, diags: &mut Diagnostics) -> Role {
    let name = Scope::read_name(&keys.node.key_node(), diags).unwrap_or_default();
    if let Some((node, _)) = keys.kind.as_ref().filter(|(node, _)| node.items().is_empty()) {
        node.expected::<()>("a kind", "npc, or [npc, player]", diags);
    }
    let given = keys.kind.as_ref().map(|(_, kinds)| kinds.concat());
    let mut kinds = given.filter(|kinds| !kinds.is_empty()).unwrap_or(vec![Kind::Npc]);
    kinds.sort_unstable();
    kinds.dedup();
    let optional = keys.optional.filter(|(_, optional)| *optional);
    if let Some((node, _)) = optional.filter(|_| keys.count.is_some()) {
        diags.key_error(node, "contradiction", "a role has `optional` or `count`, not both").hint("keep one");
    }
    let count = optional.map(|_| (0, 1)).or(keys.count);
    let (min, max) = count.unwrap_or((1, 1));
    let reserve = keys.reserve.unwrap_or(kinds.iter().all(|kind| matches!(kind, Kind::Npc | Kind::Object)));
    Role {
        name,
        kinds,
        tags: keys.tags.clone(),
        min,
        max,
        group: count.is_some(),
        reserve,
        dead: keys.dead.unwrap_or(Some(false)),
        take: keys.take.unwrap_or(false),
        optional: optional.is_some(),
        among: None,
        inner: Vec::new(),
        spawn: None,
    }
}

/// A role that is among a group is made as the group's members are, unless it says otherwise.
fn read_spawns(roles: &mut [Role], keys: &[RolePatternKeys], scope: &Scope, diags: &mut Diagnostics) {
    for (role, keys) in keys.iter().enumerate().filter_map(|(role, keys)| Some((role, keys.spawn.as_ref()?))) {
        let at = keys.at.map(|node| {
            in_slots(with_roles(scope, roles, None, true).expression(node, &Type::Position, diags), roles.len())
        });
        let Some(template) = keys.template.and_then(|node| Template::named(node, scope.schema(), diags)) else {
            continue;
        };
        if !roles[role].kinds.contains(&template.spec.kind) && !template.spec.id.is_empty() {
            let message = format!(
                "`{}` makes an entity of kind `{}`, which this role does not take",
                template.name,
                template.spec.kind.name()
            );
            diags.error(keys.node, "contradiction", message).hint("give the role or the template another `kind`");
        }
        roles[role].spawn = Some(Arc::new(Spawn { template, at }));
    }
    for role in 0..roles.len() {
        roles[role].spawn = roles[role].spawn.clone().or_else(|| roles[roles[role].among?].spawn.clone());
    }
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
///
/// `on` has the role that a formula is tested on and the one that it is written on. Both names stand for one member.
fn with_roles(scope: &Scope, roles: &[Role], on: Option<(usize, usize)>, is_ordered: bool) -> Scope {
    let mut scope = scope.clone();
    let slot = |role: usize| {
        Expr::leaf(Op::Board(role), if roles[role].group { Type::list(Type::Entity) } else { Type::Entity })
    };
    let all = |listed: &mut dyn Iterator<Item = usize>| {
        let (groups, singles): (Vec<_>, Vec<_>) = listed.partition(|role| roles[*role].group);
        let singles = Expr::new(Op::List, singles.into_iter().map(slot).collect(), Type::list(Type::Entity));
        groups.into_iter().rev().fold(singles, |rest, group| slot(group).joined(rest))
    };
    let is_declared = |section| scope.schema().definitions.get(section, &"cast".into()).is_some();
    if roles.len() <= MOST_IN_CAST && !is_declared("variables") && !is_declared("conditions") {
        scope.bind_value("cast", all(&mut (0..roles.len()).filter(|role| roles[*role].kinds.contains(&Kind::Npc))));
    }
    for (index, role) in roles.iter().enumerate() {
        match on {
            Some((owner, written)) if index == owner || index == written => {
                scope.bind(role.name.clone(), Type::Entity, Place::Board(owner))
            }
            _ if role.optional => scope.bind_value(role.name.clone(), slot(index).first_entity()),
            _ if role.inner.is_empty() => scope.bind_value(role.name.clone(), slot(index)),
            _ => {
                let whole = all(&mut [index].into_iter().chain(role.inner.iter().copied()));
                scope.bind_value(role.name.clone(), if is_ordered { whole.in_creation_order() } else { whole })
            }
        };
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
