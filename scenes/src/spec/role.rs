//! What a role means once a scene runs. The solver reads the part that says who can fill it.

use std::sync::Arc;

use npc_runtime::{Library, Tree, TreeKind};
use solver::RolePatternKeys;
use world_model::document::Keys;
use world_model::document::forms::{At, Conditions, Expression, Flag, Many, Or, Unread, Word};
use world_model::{Diagnostics, Formula, Kind, Name, Node, Type};

use super::names::SituationNames;

world_model::keys! {
    pub struct RoleKeys {
        ..pattern: RolePatternKeys,
        ..play: RolePlayKeys,
    }

    pub struct RolePlayKeys {
        /// What follows when a member is lost. Default: abort, or for a group, continue.
        on_loss: At<OnLossForm>,
        /// Whether free entities that fit join the running scene.
        join: Or<Flag, DuringKeys<'n>>,
        /// A member for whom this holds leaves.
        leave: Or<Conditions, LeaveKeys<'n>>,
        /// A number for each member, by which the group is kept sorted.
        order: Expression,
        /// A group role. This role has one prop for each of its members.
        one_per: Unread<Word>,
        /// Whether the NPC plays this on top of what it is doing.
        overlay: At<Flag>,
    }

    pub struct LeaveKeys {
        /// Conditions that must hold.
        condition as "if"!: Conditions,
        ..during: DuringKeys,
    }

    pub struct DuringKeys {
        /// The phases in which this applies. Default: all.
        phases as "in": Unread<Many<Word>>,
    }
}

world_model::forms! {
    pub OnLossForm -> OnLoss: "way to meet a loss" ["abort" => OnLoss::Abort, "continue" => OnLoss::Continue, "recast" => OnLoss::Recast];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnLoss {
    Abort,
    Continue,
    Recast,
}

/// Some phases, or all of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct During(Option<Vec<usize>>);

impl During {
    fn read(keys: &DuringKeys, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        Self(keys.phases.map(|node| node.items().iter().filter_map(|phase| names.phase(phase, diags)).collect()))
    }

    pub fn includes(&self, phase: usize) -> bool {
        self.0.as_ref().is_none_or(|phases| phases.contains(&phase))
    }
}

#[derive(Clone)]
pub(crate) struct RoleSpec {
    pub on_loss: OnLoss,
    pub join: Option<During>,
    /// The condition has the member in its frame, as has `order`.
    pub leave: Option<(Formula, During)>,
    pub order: Option<Formula>,
    /// For a prop: the group whose members each have one.
    pub holder: Option<usize>,
    /// For such a group: its props.
    pub props: Vec<usize>,
    pub overlay: bool,
    /// Whether its members are claimed in the world's table.
    pub claims: bool,
    /// Whether its members, if they are NPCs, get orders.
    pub acts: bool,
    pub cleanup: Option<Arc<Tree>>,
    /// Whether one who was made for it stays in the world. It has the member in its frame.
    pub stay: Option<Formula>,
}

impl RoleSpec {
    pub(super) fn read_all(
        keys: &[(RolePlayKeys, Option<&Node>)],
        names: &SituationNames,
        diags: &mut Diagnostics,
    ) -> Vec<Self> {
        let mut roles: Vec<_> =
            keys.iter().enumerate().map(|(role, (keys, _))| Self::read(role, keys, names, diags)).collect();
        for (role, own) in names.pattern.roles().iter().enumerate() {
            let written = own.among.filter(|_| keys[role].1.is_none()).unwrap_or(role);
            roles[role].stay = keys[written].1.map(|node| names.member_scope(written).conjunction(node, diags));
            if let Some(group) = own.among {
                (roles[role].overlay, roles[role].claims) = (roles[group].overlay, roles[group].claims);
            }
        }
        for (prop, (RolePlayKeys { one_per, .. }, _)) in keys.iter().enumerate() {
            let (Some(holder), Some(node)) = (roles[prop].holder, one_per) else { continue };
            if !names.pattern.roles()[holder].group || roles[holder].holder.is_some() {
                diags
                    .error(node, "contradiction", "`one_per` needs a group that is not itself a prop")
                    .hint("name a role with `count`");
            }
            if !names.pattern.roles()[holder].inner.is_empty() {
                diags
                    .error(node, "contradiction", "`one_per` needs a group that no role is `among`")
                    .hint("give that role a prop of its own");
            }
            roles[holder].props.push(prop);
        }
        roles
    }

    fn read(index: usize, keys: &RolePlayKeys, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        let RolePlayKeys { on_loss, join, leave, order, one_per, overlay, .. } = *keys;
        let cast = &names.pattern.roles()[index];
        for node in [join, order].into_iter().flatten().filter(|_| !cast.group || one_per.is_some()) {
            let message = format!("`{}` needs a group that is not a prop", node.key());
            diags.key_error(node, "contradiction", message).hint("give the role a `count`, or remove this");
        }
        let acts = cast.reserve && cast.kinds.contains(&Kind::Npc) && cast.dead != Some(true);
        let overlay = overlay.filter(|(_, overlay)| *overlay);
        if let Some((node, _)) = overlay.filter(|_| !acts) {
            diags
                .key_error(node, "contradiction", "only an `npc` role that gets orders can be an overlay")
                .hint("remove `reserve` and `kind`");
        }
        if let Some((node, OnLoss::Continue)) = on_loss.filter(|_| !cast.group) {
            let hint = "make it optional with `count: [0, 1]`, or use `recast`";
            diags.warning(node, "contradiction", "the scene cannot go on without a single role").hint(hint);
        }

        Self {
            on_loss: on_loss.map_or(if cast.group { OnLoss::Continue } else { OnLoss::Abort }, |(_, chosen)| chosen),
            join: join.and_then(|node| read_join(node, names, diags)),
            leave: leave.and_then(|node| read_leave(node, index, names, diags)),
            order: order.map(|node| names.member_scope(index).number(node, diags)),
            holder: one_per.and_then(|node| names.role(node, diags)),
            props: Vec::new(),
            overlay: overlay.is_some(),
            claims: cast.reserve && overlay.is_none(),
            acts,
            cleanup: None,
            stay: None,
        }
    }
}

fn read_join(node: &Node, names: &SituationNames, diags: &mut Diagnostics) -> Option<During> {
    if !node.is_map() {
        return node.bool(diags)?.then(During::default);
    }
    Some(During::read(&Keys::of(node, diags), names, diags))
}

fn read_leave(node: &Node, role: usize, names: &SituationNames, diags: &mut Diagnostics) -> Option<(Formula, During)> {
    let scope = names.member_scope(role);
    if !node.is_map() {
        return Some((scope.conjunction(node, diags), During::default()));
    }
    let keys = LeaveKeys::of(node, diags);
    let during = During::read(&keys.during, names, diags);
    Some((scope.conjunction(keys.condition?, diags), during))
}

/// Compiles the trees of one situation.
pub(super) struct TreeReader<'a> {
    pub situation: &'a Name,
    pub library: &'a Library,
    pub names: &'a SituationNames<'a>,
    pub roles: &'a [RoleSpec],
}

impl TreeReader<'_> {
    /// Each role's entry in `{role: ...}`. A key may list several roles, and a role that is among a group has the group's
    /// entry unless it has its own.
    pub fn by_role<'n>(&self, entries: &'n [Node], diags: &mut Diagnostics) -> Vec<Option<&'n Node>> {
        let mut found = vec![None; self.roles.len()];
        for (node, name) in entries
            .iter()
            .flat_map(|node| node.key().split(',').map(|name| (node, Name::new(name.trim()))).collect::<Vec<_>>())
        {
            let known = self.names.pattern.roles().iter().map(|role| &role.name);
            let Some(role) = diags.find(&node.key_node(), "role", &name, known) else { continue };
            if !self.roles[role].acts {
                diags
                    .key_error(node, "contradiction", format!("`{name}` gets no orders, so it cannot have a tree"))
                    .hint("only a living `npc` role that reserves its members can");
            }
            if found[role].replace(node).is_some() {
                diags.key_error(node, "duplicate", format!("`{name}` is listed twice")).hint("keep one");
            }
        }
        self.names.pattern.roles().iter().zip(&found).map(|(role, own)| own.or_else(|| found[role.among?])).collect()
    }

    /// Reads `{role: tree}` as a tree, or none, for each role. `within` is the map's path in the spec.
    pub fn read(
        &self,
        within: &str,
        entries: &[Node],
        kind: TreeKind,
        staging: &[Staging],
        diags: &mut Diagnostics,
    ) -> Vec<Option<Arc<Tree>>> {
        let nodes = self.by_role(entries, diags).into_iter().enumerate();
        let read = |(role, node): (usize, Option<&Node>)| {
            let staging = staging.get(role).copied().unwrap_or_default();
            let node = staging.contest.or(node);
            if node.is_none() && !staging.has_mark {
                return None;
            }
            let name = |role: usize| self.names.pattern.roles()[role].name.clone();
            let params: Vec<_> = self.roles[role].props.iter().map(|prop| (name(*prop), Type::Entity)).collect();
            // Stored trees go by this key, so it must not depend on the document that the spec arrived in.
            let key = format!("/situations/{}{within}/{}", self.situation, name(role));
            Some(match node.filter(|_| !staging.has_mark) {
                Some(node) => self.library.tree(&key, node, &self.names.board, &params, kind, diags),
                None => self.library.tree_on_mark(&key, node, &self.names.board, &params, diags),
            })
        };
        nodes.map(read).collect()
    }
}

/// What a phase gives a role besides the tree under `play`.
#[derive(Clone, Copy, Default)]
pub(super) struct Staging<'n> {
    pub has_mark: bool,
    /// The node that plays the phase's contest, if the role is one of its sides.
    pub contest: Option<&'n Node>,
}
