use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Library, Tree, TreeForm, TreeKind};
use solver::{Pattern, WholeCastKeys};
use world_model::document::Keys;
use world_model::document::forms::{
    Between, Conditions, Expression, Flag, Many, Named, Or, Period, Share, Statements, Unread, Whole, Word,
};
use world_model::expr::Depends;
use world_model::{Aspect, Diagnostics, EntityId, Formula, Name, Node, Schema, Scope, Statement, Time, Value};

use super::exit::{ExitKeys, KeepKeys};
use super::hand_over::SceneOutcomeKeys;
use super::mark::MarkKeys;
use super::names::{SceneVariableKeys, SituationNames, Variable};
use super::pacing::PacingKeys;
use super::phase::PhaseKeys;
use super::role::{RoleKeys, TreeReader};
use super::trigger::TriggerKeys;
use super::{Exit, Keep, PacingRule, Phase, RoleSpec, SceneOutcome, Trigger, props};

/// The highest priority, and the negative of the lowest.
pub const MAX_PRIORITY: i64 = 1 << 53;

world_model::keys! {
    pub struct SituationKeys {
        /// Who and what takes part, by role name.
        roles: Named<RoleKeys<'n>>,
        /// Another situation. This one is that with its own keys merged in.
        _base as "extends": Word,
        /// Whether it is only a base for others, and never plays.
        _is_abstract as "abstract": Flag,
        /// One of `decks`. It then starts only when drawn, or on request.
        deck: Unread<Word>,
        /// How likely its deck is to draw it, beside the others that can be cast. Default 1.
        odds: Expression,
        /// For each role, where its members stand in every phase that gives them no other mark.
        marks: Named<MarkKeys<'n>>,
        /// Labels for controls, guards and searches.
        tags: Many<Word>,
        /// Whether it is tried without being asked for. Default: auto, unless it has a trigger.
        start: SituationStart,
        /// How often it is tried. Default 10s.
        every: Period = Time::SECOND.times(10),
        /// Conditions on the clock, variables and named entities, tested before casting.
        when: Conditions,
        /// The probability that each scene which a try or a trigger would start goes ahead. Default 1.
        chance: Share = 1.0,
        /// Events or times of day that make a ticket for it.
        trigger: Many<TriggerKeys<'n>>,
        /// Statements that run when a ticket cannot be cast in time.
        on_expiry: Statements,
        /// It may take its required members from scenes of lower priority. Default 0.
        priority: Whole<{ -MAX_PRIORITY }, MAX_PRIORITY> = 0,
        /// Its worth when situations compete for the same people. Default 1.
        weight: Between<0, 1_000_000_000_000> = 1.0,
        /// The scene's own values, each with an expression to start from, or a type.
        variables: Named<Or<Expression, SceneVariableKeys<'n>>>,
        /// What happens, in order.
        phases: Many<PhaseKeys<'n>>,
        /// Conditions that must stay true, or the scene aborts.
        keep: Many<Or<Conditions, KeepKeys<'n>>>,
        /// Ways out of any phase.
        exits: Many<ExitKeys<'n>>,
        /// The scene aborts after this long. Default: 1h more than its waits.
        timeout: Period,
        /// Named endings, and `completed` and `aborted`.
        outcomes: Named<SceneOutcomeKeys<'n>>,
        /// For each role, a tree that a member runs on leaving, however it leaves.
        cleanup: Named<TreeForm>,
        /// Whether it leaves no events, history or past scene.
        quiet: Flag = false,
        /// How long what a scene leaves in history counts. Default: for good.
        forget_after: Period = Time::NEVER,
        ..cast: WholeCastKeys,
        ..pacing: PacingKeys,
        ..completion: SceneOutcomeKeys,
    }
}

world_model::forms! {
    pub SituationStart -> bool: "way to start" ["auto" => true, "manual" => false];
}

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
    pub deck: Option<Name>,
    pub(crate) odds: Option<Formula>,
    /// With its bases merged in.
    pub(crate) spec: Node,
    /// If it has been narrowed, the situation as it was.
    pub(crate) base: Option<Arc<Self>>,
    /// For events.
    pub(crate) tag_list: Value,
    pub(crate) edition: Name,
    /// A digest of the spec, to tell whether a new edition changed it.
    pub(crate) source: u64,
    pub(crate) roles: Vec<RoleSpec>,
    pub(crate) variables: Vec<Variable>,
    /// What is on a scene's board: the roles, and then the variables.
    pub(crate) board_names: Arc<[Name]>,
    /// History labels, by role.
    pub(crate) role_labels: Vec<Name>,
    pub(crate) every: Time,
    pub(crate) when: Vec<Formula>,
    pub(crate) chance: f64,
    pub(crate) weight: f64,
    pub(crate) rules: Vec<PacingRule>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) on_expiry: Vec<Statement>,
    pub(crate) phases: Vec<Phase>,
    pub(crate) keep: Vec<Keep>,
    pub(crate) exits: Vec<Exit>,
    pub(crate) timeout: Time,
    /// With a default time-out: how much longer than its waits a scene may take.
    pub(crate) slack: Option<Time>,
    /// The situation's own `effects` and `then`, for every completion.
    pub(crate) completion: SceneOutcome,
    pub(crate) outcomes: BTreeMap<Name, SceneOutcome>,
    pub quiet: bool,
    /// How long what it leaves in history counts.
    pub forget_after: Time,
    /// All of the world that casting it can read.
    pub(crate) depends: Depends,
}

impl Situation {
    pub fn has_trigger(&self) -> bool {
        self.spec.get("trigger").is_some_and(|trigger| !trigger.is_null())
    }
    pub(super) fn read(
        name: &Name,
        written: &Node,
        schema: &Arc<Schema>,
        library: &Library,
        diags: &mut Diagnostics,
    ) -> Self {
        let (node, plain) = (props::expand(written, diags), Scope::new(schema));
        let (keys, mut role_keys) = (SituationKeys::of(&node, diags), Vec::new());
        let pattern = Pattern::read_with(keys.roles, &keys.cast, &plain, diags, |role, diags| {
            let RoleKeys { pattern, play, .. } = Keys::of(role, diags);
            role_keys.push((play, pattern.spawn.as_ref().and_then(|spawn| spawn.stay)));
            pattern
        });
        if (node.is_map() || node.is_null())
            && node.get("roles").is_none_or(Node::is_null)
            && !node.children().iter().any(|entry| {
                world_model::document::nearest(&entry.key(), ["roles"]).is_some() && entry.key() != "roles"
            })
        {
            diags.missing(&node, "roles");
        }
        let deck = keys.deck.and_then(|node| schema.reference(node, "decks", "deck", diags));
        if let Some(odds) = keys.odds.filter(|_| keys.deck.is_none()) {
            diags.key_error(odds, "missing_key", "`odds` count only in a deck").hint("add `deck`, or use `chance`");
        }

        if let Some(start) = node.get("start").filter(|_| deck.is_some() && keys.start == Some(true)) {
            diags
                .error(start, "contradiction", "a situation in a deck starts only when it is drawn")
                .hint("remove `start` or `deck`");
        }

        // With no phase, nothing else would read them.
        keys.marks.iter().filter(|_| keys.phases.is_empty()).for_each(|mark| _ = MarkKeys::of(mark, diags));

        let mut names = SituationNames::new(&pattern, schema);
        keys.variables.iter().for_each(|variable| names.declare_variable(variable, diags));
        names.phases = Phase::names(&keys.phases, diags);
        names.outcomes = keys.outcomes.iter().map(Node::key).collect();

        let mut roles = RoleSpec::read_all(&role_keys, &names, diags);
        let reader = TreeReader { situation: name, library, names: &names, roles: &roles };
        let phases: Vec<_> = keys
            .phases
            .iter()
            .enumerate()
            .map(|(index, phase)| Phase::read(index, phase, keys.marks, &reader, diags))
            .collect();

        let cleanups = reader.read("/cleanup", keys.cleanup, TreeKind::Plain, &[], diags);
        roles.iter_mut().zip(cleanups).for_each(|(role, cleanup)| role.cleanup = cleanup);

        let (auto, slack) =
            (keys.deck.is_none() && keys.start.unwrap_or(keys.trigger.is_empty()), schema.settings.scene_timeout);
        let mut depends = pattern.depends(schema);
        depends.add(Aspect::AVAILABILITY);
        let exits = Exit::read_all(&keys.exits, None, &names, diags);
        super::dead_ends::report(&keys, &phases, &exits, auto, diags);
        Self {
            timeout: keys.timeout.unwrap_or_else(|| slack + literal_waits(&phases, &exits)),
            slack: keys.timeout.is_none().then_some(slack),
            name: name.clone(),
            deck,
            odds: keys.odds.map(|node| plain.number(node, diags)),
            spec: node.clone(),
            base: None,
            tag_list: Value::list(keys.tags.iter().cloned().map(Value::Text)),
            tags: keys.tags,
            auto,
            priority: keys.priority,
            edition: schema.edition.clone(),
            source: Name::digest_of(&written.to_json().to_string()),
            roles,
            board_names: names.all().cloned().collect(),
            role_labels: pattern.roles().iter().map(|role| format!("{name}.{}", role.name).into()).collect(),
            every: keys.every,
            when: keys.when.map(|node| plain.conditions(node, diags)).unwrap_or_default(),
            chance: keys.chance,
            weight: keys.weight,
            rules: PacingRule::read_all(&keys.pacing, name, auto, &names, diags),
            triggers: keys.trigger.iter().map(|keys| Trigger::read(keys, &names, diags)).collect(),
            on_expiry: keys.on_expiry.map(|node| names.frame.statements(node, diags)).unwrap_or_default(),
            phases,
            keep: keys.keep.iter().enumerate().filter_map(|(at, node)| Keep::read(at, node, &names, diags)).collect(),
            exits,
            completion: SceneOutcome::read(&keys.completion, &names, diags),
            outcomes: keys.outcomes.iter().map(|node| (node.key(), read_outcome(node, &names, diags))).collect(),
            quiet: keys.quiet,
            forget_after: keys.forget_after,
            depends,
            variables: names.variables,
            pattern: pattern.clone(),
        }
    }

    pub(super) fn read_pattern(spec: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Pattern {
        let keys = SituationKeys::of(spec, diags);
        Pattern::read_with(keys.roles, &keys.cast, &Scope::new(schema), diags, |role, diags| {
            RoleKeys::of(role, diags).pattern
        })
    }

    /// The events that trigger it.
    pub(crate) fn trigger_events(&self) -> impl Iterator<Item = &Name> {
        self.triggers.iter().flat_map(|trigger| &trigger.pattern.events)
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
            .flat_map(|exit| exit.event.iter().flat_map(|pattern| &pattern.events))
    }

    /// Whether its scenes only ever lie over other work.
    pub(crate) fn is_overlay(&self) -> bool {
        self.roles.iter().any(|role| role.overlay) && !self.roles.iter().any(|role| role.claims)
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
        condition.map_or(Time::ZERO, |condition| condition.clock_wait())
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
        // Where roles were also added or dropped, only its place after the nearest role that has stayed tells.
        let after = |at: usize| Some(others.iter().position(|other| *other == own[at])? + role - at);
        let by_place = (0..role).rev().find_map(after).into_iter().chain([role]).find(is_new);
        by_place.filter(|_| gone(own) != new().count()).or_else(|| new().nth(gone(&own[..role])))
    })
}

fn read_outcome(node: &Node, names: &SituationNames, diags: &mut Diagnostics) -> SceneOutcome {
    if names.phases.contains(&node.key()) {
        diags.key_error(node, "duplicate", format!("`{}` is already a phase", node.key())).hint("give it another name");
    }
    SceneOutcome::read(&Keys::of(node, diags), names, diags)
}
