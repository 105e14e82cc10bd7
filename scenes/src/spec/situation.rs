use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Library, Tree, TreeKind};
use solver::Pattern;
use world_model::expr::Depends;
use world_model::{Aspect, Diagnostics, EntityId, Formula, Name, Node, Schema, Scope, Statement, Time, Value};

use super::names::{Names, Variable};
use super::role::{RoleKeys, TreeReader};
use super::{Exit, Keep, Outcome, Phase, Role, Rule, Trigger, props};

/// The highest priority, and the negative of the lowest.
pub const MAX_PRIORITY: i64 = 1 << 53;
const DEFAULT_EVERY: Time = Time::SECOND.times(10);

/// Entities that roles must include, by role.
pub type Pins = BTreeMap<Name, Vec<EntityId>>;

/// A designer's spec, compiled.
#[derive(Clone)]
pub struct Situation {
    pub name: Name,
    pub tags: Vec<Name>,
    pub pattern: Pattern,
    /// Whether it is tried without being asked for.
    pub auto: bool,
    pub priority: i64,
    pub(crate) edition: Name,
    /// A digest of the spec, to tell whether a new edition changed it.
    pub(crate) source: u64,
    pub(crate) roles: Vec<Role>,
    pub(crate) variables: Vec<Variable>,
    /// What is on a scene's board: the roles, and then the variables.
    pub(crate) board_names: Arc<[Name]>,
    /// History labels, by role.
    pub(crate) role_labels: Vec<Name>,
    pub(crate) every: Time,
    pub(crate) when: Vec<Formula>,
    pub(crate) chance: f64,
    pub(crate) weight: f64,
    pub(crate) rules: Vec<Rule>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) on_expiry: Vec<Statement>,
    pub(crate) phases: Vec<Phase>,
    pub(crate) keep: Vec<Keep>,
    pub(crate) exits: Vec<Exit>,
    pub(crate) timeout: Time,
    /// With a default time-out: how much longer than its waits a scene may take.
    pub(crate) slack: Option<Time>,
    /// The situation's own `effects` and `then`, for every completion.
    pub(crate) completion: Outcome,
    pub(crate) outcomes: BTreeMap<Name, Outcome>,
    pub(crate) quiet: bool,
    /// How long what it leaves in history counts.
    pub(crate) forget_after: Time,
    /// All of the world that casting it can read.
    pub(crate) depends: Depends,
}

impl Situation {
    pub(super) fn read(
        name: &Name,
        written: &Node,
        schema: &Arc<Schema>,
        library: &Library,
        diags: &mut Diagnostics,
    ) -> Self {
        let (node, plain) = (props::expand(written, diags), Scope::new(schema));
        let (mut spec, mut role_keys) = (node.fields(diags), Vec::new());
        let pattern = Pattern::read(&mut spec, &plain, diags, |role, _| role_keys.push(RoleKeys::take(role)));
        role_keys.truncate(pattern.roles().len());

        let mut names = Names::new(&pattern, schema);
        spec.entries("variables", diags).iter().for_each(|variable| names.declare_variable(variable, diags));
        let (phase_nodes, outcome_nodes) = (spec.items("phases"), spec.entries("outcomes", diags));
        names.phases = Phase::names(phase_nodes, diags);
        names.outcomes = outcome_nodes.iter().map(Node::key).collect();

        let mut roles = Role::read_all(&role_keys, &names, diags);
        let reader = TreeReader { situation: name, library, names: &names, roles: &roles };
        let phases: Vec<_> =
            phase_nodes.iter().enumerate().map(|(index, node)| Phase::read(index, node, &reader, diags)).collect();
        phases.iter().for_each(|phase| Tree::play_together(phase.trees.iter().flatten()));
        let cleanups = reader.read("/cleanup", spec.entries("cleanup", diags), TreeKind::Plain, diags);
        roles.iter_mut().zip(cleanups).for_each(|(role, cleanup)| role.cleanup = cleanup);

        let triggers: Vec<_> = spec.items("trigger").iter().map(|node| Trigger::read(node, &names, diags)).collect();
        let auto =
            spec.get("start").and_then(|node| node.choice("way to start", &[("auto", true), ("manual", false)], diags));
        let auto = auto.unwrap_or(triggers.is_empty());
        let exits = Exit::read_all(&mut spec, "", &names, diags);
        let timeout = spec.get("timeout").and_then(|node| node.period(diags));
        let slack = schema.settings.scene_timeout;
        let situation = Self {
            timeout: timeout.unwrap_or_else(|| slack + literal_waits(&phases, &exits)),
            slack: timeout.is_none().then_some(slack),
            name: name.clone(),
            tags: spec.get("tags").map(|node| node.names(diags)).unwrap_or_default(),
            auto,
            priority: spec.get("priority").and_then(|node| node.whole(-MAX_PRIORITY, MAX_PRIORITY, diags)).unwrap_or(0),
            edition: schema.edition.clone(),
            source: Name::digest_of(&written.to_json().to_string()),
            roles,
            board_names: names.all().cloned().collect(),
            role_labels: pattern.roles().iter().map(|role| format!("{name}.{}", role.name).into()).collect(),
            every: spec.get("every").and_then(|node| node.period(diags)).unwrap_or(DEFAULT_EVERY),
            when: spec.get("when").map(|node| plain.conditions(node, diags)).unwrap_or_default(),
            chance: spec.get("chance").and_then(|node| node.number_in(0.0, 1.0, diags)).unwrap_or(1.0),
            weight: spec.get("weight").and_then(|node| node.number_in(0.0, 1e12, diags)).unwrap_or(1.0),
            rules: Rule::read_all(&mut spec, name, auto, &names, diags),
            triggers,
            on_expiry: spec.get("on_expiry").map(|node| names.frame.statements(node, diags)).unwrap_or_default(),
            phases,
            keep: spec
                .items("keep")
                .iter()
                .enumerate()
                .filter_map(|(index, node)| Keep::read(index, node, &names, diags))
                .collect(),
            exits,
            completion: Outcome::read(&mut spec, &names, diags),
            outcomes: outcome_nodes.iter().map(|node| (node.key(), read_outcome(node, &names, diags))).collect(),
            quiet: spec.get("quiet").and_then(|node| node.bool(diags)).unwrap_or(false),
            forget_after: spec.get("forget_after").and_then(|node| node.period(diags)).unwrap_or(Time::NEVER),
            depends: depends(&pattern, schema),
            variables: names.variables,
            pattern: pattern.clone(),
        };
        spec.finish(diags);
        situation
    }

    /// The events that book it.
    pub(crate) fn trigger_events(&self) -> impl Iterator<Item = &Name> {
        self.triggers.iter().filter_map(|trigger| trigger.event.as_ref())
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        let played = self.phases.iter().flat_map(|phase| &phase.trees);
        played.chain(self.roles.iter().map(|role| &role.cleanup)).flatten()
    }

    /// The events that any of its exits waits for.
    pub(crate) fn exit_events(&self) -> impl Iterator<Item = &Name> {
        self.exits
            .iter()
            .chain(self.phases.iter().flat_map(|phase| &phase.exits))
            .filter_map(|exit| exit.event.as_ref())
    }

    /// Whether its scenes only ever lie over other work.
    pub(crate) fn is_overlay(&self) -> bool {
        self.roles.iter().any(|role| role.overlay) && !self.roles.iter().any(|role| role.claims)
    }

    /// A role as expressions see it.
    pub(crate) fn role_value(&self, role: usize, members: &[EntityId]) -> Value {
        if self.pattern.roles()[role].group {
            Value::entities(members.iter().copied())
        } else {
            Value::Entity(members.first().copied().unwrap_or(EntityId::NOBODY))
        }
    }

    pub(crate) fn role_names(&self) -> &[Name] {
        &self.board_names[..self.roles.len()]
    }

    pub(crate) fn role_name(&self, role: usize) -> &Name {
        &self.board_names[role]
    }
}

/// The waits that a situation spells out: each phase's longest, once, or its own longest exit if that is more.
fn literal_waits(phases: &[Phase], exits: &[Exit]) -> Time {
    let for_the_clock = |exit: &Exit| {
        let condition = exit.way.condition.as_ref().filter(|_| exit.event.is_none());
        condition.map_or(Time::ZERO, |condition| condition.calendar_cycle())
    };
    let longest = |exits: &[Exit]| {
        exits.iter().map(|exit| exit.after + exit.lasting + for_the_clock(exit)).max().unwrap_or_default()
    };
    let of_phase = |phase: &Phase| {
        phase.trees.iter().flatten().map(|tree| tree.literal_waits()).fold(longest(&phase.exits), Time::max)
    };
    phases.iter().map(of_phase).fold(Time::ZERO, |sum, waits| sum + waits).max(longest(exits))
}

/// The place of a role among the roles of another edition. Those whose names have gone are taken to be renamed, in order,
/// to the names that are new.
pub(crate) fn namesake(own: &[Name], role: usize, others: &[Name]) -> Option<usize> {
    let name = own.get(role)?;
    others.iter().position(|other| other == name).or_else(|| {
        let is_new = |at: &usize| others.get(*at).is_some_and(|other| !own.contains(other));
        let gone = |names: &[Name]| names.iter().filter(|name| !others.contains(name)).count();
        let new = || (0..others.len()).filter(is_new);
        // Where roles were also added or dropped, only its place tells.
        if gone(own) != new().count() && is_new(&role) { Some(role) } else { new().nth(gone(&own[..role])) }
    })
}

fn read_outcome(node: &Node, names: &Names, diags: &mut Diagnostics) -> Outcome {
    if names.phases.contains(&node.key()) {
        diags.key_error(node, "duplicate", format!("`{}` is already a phase", node.key())).hint("give it another name");
    }
    let mut fields = node.fields(diags);
    let outcome = Outcome::read(&mut fields, names, diags);
    fields.finish(diags);
    outcome
}

fn depends(pattern: &Pattern, schema: &Schema) -> Depends {
    let mut depends = Depends::default();
    depends.add(Aspect::LIFE);
    depends.add(Aspect::AVAILABILITY);
    pattern.roles().iter().flat_map(|role| &role.tags).for_each(|tag| depends.add(Aspect::tag(tag)));
    pattern.formulas().for_each(|formula| depends.add_expr(formula, schema));
    depends
}
