//! The ways in which a scene moves on: branches, exits and `keep`.

use world_model::document::Keys;
use world_model::document::forms::{At, Conditions, Duration, Many, Statements, Unread, Word};
use world_model::expr::{EventPattern, EventTestKeys};
use world_model::{Diagnostics, Formula, Name, Node, Statement, Time};

use super::names::{SituationNames, find};

world_model::keys! {
    pub struct ExitKeys {
        /// It fires on this event or signal, or on any of a list.
        event: Unread<Many<Word>>,
        /// How long `if` must have held.
        lasting as "for": At<Duration>,
        /// It fires after this long.
        after: Unread<Duration>,
        /// Statements that run all or none.
        effects: Statements,
        /// A phase, a named outcome, `completed` or `aborted`.
        to: Unread<Word>,
        ..test: EventTestKeys,
    }

    pub struct KeepKeys {
        /// Conditions that must hold.
        condition as "if"!: Conditions,
        /// How long it may be false.
        grace: Duration = Time::ZERO,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Phase(usize),
    /// With the named outcome, if there is one.
    Completed(Option<Name>),
    Aborted,
}

impl Destination {
    pub(super) fn read(node: &Node, names: &SituationNames, diags: &mut Diagnostics) -> Option<Self> {
        let plain = ["completed", "aborted"].map(Name::new);
        let known: Vec<_> = names.phases.iter().chain(&names.outcomes).chain(&plain).collect();
        let index = find(node, "phase or outcome", known.iter().copied(), diags)?;
        Some(match known[index].as_str() {
            _ if index < names.phases.len() => Self::Phase(index),
            "completed" => Self::Completed(None),
            "aborted" => Self::Aborted,
            _ => Self::Completed(Some(known[index].clone())),
        })
    }
}

/// What branches and exits share: if this holds, do that and go there.
#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub condition: Option<Formula>,
    pub effects: Vec<Statement>,
    pub to: Option<Destination>,
}

impl Transition {
    pub(super) fn read(
        condition: Option<Formula>,
        effects: Option<&Node>,
        to: Option<&Node>,
        names: &SituationNames,
        diags: &mut Diagnostics,
    ) -> Self {
        Self {
            condition,
            effects: names.effects(effects, diags),
            to: to.and_then(|node| Destination::read(node, names, diags)),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Exit {
    /// Where it stands in the spec, which names it in a stored scene.
    pub path: Name,
    /// Whether it is a phase's, and not the whole situation's.
    pub of_phase: bool,
    /// Its `if` is the `way`'s.
    pub event: Option<EventPattern>,
    pub after: Time,
    /// How long the condition must have held.
    pub lasting: Time,
    pub way: Transition,
}

impl Exit {
    pub(super) fn read_all(
        exits: &[ExitKeys],
        phase: Option<usize>,
        names: &SituationNames,
        diags: &mut Diagnostics,
    ) -> Vec<Self> {
        let within = phase.map_or(String::new(), |phase| format!("/phases/{phase}"));
        let read =
            |(index, keys)| Self::read(keys, format!("{within}/exits/{index}").into(), phase.is_some(), names, diags);
        exits.iter().enumerate().map(read).collect()
    }

    fn read(keys: &ExitKeys, path: Name, of_phase: bool, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        let ExitKeys { node, event, lasting, after, effects, to, .. } = *keys;
        let (event, condition) = (event.filter(|event| !event.items().is_empty()), keys.test.condition);
        if node.is_map() && event.or(after).or(condition).is_none() {
            diags.error(node, "missing_key", "nothing makes this exit fire").hint("add `event`, `if` or `after`");
        }
        if let Some((node, _)) = lasting.filter(|_| event.is_some() || condition.is_none()) {
            diags.key_error(node, "contradiction", "`for` goes with `if`, and not with `event`").hint("use `after`");
        }
        if event.or(to).is_none() && (node.is_map() || node.is_null()) {
            diags.missing(node, "to");
        }
        let mut pattern = names.event_pattern(event, &keys.test, &names.board, diags);
        Self {
            path,
            of_phase,
            way: Transition::read(pattern.condition.take(), effects, to, names, diags),
            event: event.map(|_| pattern),
            after: after.and_then(|node| node.duration(diags)).unwrap_or_default(),
            lasting: lasting.map_or(Time::ZERO, |(_, lasting)| lasting),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Keep {
    pub path: Name,
    pub condition: Formula,
    pub grace: Time,
}

impl Keep {
    pub(super) fn read(index: usize, node: &Node, names: &SituationNames, diags: &mut Diagnostics) -> Option<Self> {
        let path = format!("/keep/{index}").into();
        if node.get("if").or(node.get("grace")).is_none() {
            return Some(Self { path, condition: names.board.condition(node, diags), grace: Time::ZERO });
        }
        let KeepKeys { condition, grace, .. } = Keys::of(node, diags);
        Some(Self { path, condition: names.board.conjunction(condition?, diags), grace })
    }
}
