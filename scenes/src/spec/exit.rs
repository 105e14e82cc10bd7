//! The ways in which a scene moves on: branches, exits and `keep`.

use world_model::{Diagnostics, Fields, Formula, Name, Node, Statement, Time};

use super::names::{Names, find};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Phase(usize),
    /// With the named outcome, if there is one.
    Completed(Option<Name>),
    Aborted,
}

impl Destination {
    pub(super) fn read(node: &Node, names: &Names, diags: &mut Diagnostics) -> Option<Self> {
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
pub(crate) struct Way {
    pub condition: Option<Formula>,
    pub effects: Vec<Statement>,
    pub to: Option<Destination>,
}

impl Way {
    pub(super) fn read(fields: &mut Fields, must_lead: bool, names: &Names, diags: &mut Diagnostics) -> Self {
        let to = if must_lead { fields.require("to") } else { fields.get("to") };
        Self {
            condition: fields.get("if").map(|node| names.board.conjunction(node, diags)),
            effects: fields.get("effects").map(|node| names.board.statements(node, diags)).unwrap_or_default(),
            to: to.and_then(|node| Destination::read(node, names, diags)),
        }
    }
}

/// Ties a role or a variable to an event's argument.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// Among the roles and then the variables.
    pub place: usize,
    pub argument: Name,
}

impl Binding {
    pub(super) fn read_all(fields: &mut Fields, names: &Names, diags: &mut Diagnostics) -> Vec<Self> {
        if let (Some(bind), None) = (fields.get("bind"), fields.get("event")) {
            diags.key_error(bind, "contradiction", "`bind` needs an event to take values from").hint("add `event`");
        }
        let known: Vec<_> = names.all().collect();
        let entries = fields.entries("bind", diags);
        let read = |entry: &Node| {
            let place = find(&entry.key_node(), "role or variable", known.iter().copied(), diags);
            Some(Self { argument: entry.name(diags)?, place: place? })
        };
        entries.iter().filter_map(read).collect()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Exit {
    /// Where it stands in the spec, which names it in a stored scene.
    pub path: Name,
    pub event: Option<Name>,
    pub bindings: Vec<Binding>,
    pub after: Time,
    /// How long the condition must have held.
    pub lasting: Time,
    pub way: Way,
}

impl Exit {
    pub(super) fn read_all(fields: &mut Fields, within: &str, names: &Names, diags: &mut Diagnostics) -> Vec<Self> {
        let read = |(index, node)| Self::read(node, format!("{within}/exits/{index}").into(), names, diags);
        fields.items("exits").iter().enumerate().map(read).collect()
    }

    fn read(node: &Node, path: Name, names: &Names, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let [event, after, lasting, condition] = ["event", "after", "for", "if"].map(|key| fields.get(key));
        if node.is_map() && event.or(after).or(condition).is_none() {
            diags.error(node, "missing_key", "nothing makes this exit fire").hint("add `event`, `if` or `after`");
        }
        if let Some(node) = lasting.filter(|_| event.is_some() || condition.is_none()) {
            diags.key_error(node, "contradiction", "`for` goes with `if`, and not with `event`").hint("use `after`");
        }
        let exit = Self {
            path,
            event: event.and_then(|node| node.name(diags)),
            bindings: Binding::read_all(&mut fields, names, diags),
            after: after.and_then(|node| node.duration(diags)).unwrap_or_default(),
            lasting: lasting.and_then(|node| node.duration(diags)).unwrap_or_default(),
            way: Way::read(&mut fields, event.is_none(), names, diags),
        };
        fields.finish(diags);
        exit
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Keep {
    pub path: Name,
    pub condition: Formula,
    pub grace: Time,
}

impl Keep {
    pub(super) fn read(index: usize, node: &Node, names: &Names, diags: &mut Diagnostics) -> Option<Self> {
        let path = format!("/keep/{index}").into();
        if node.get("if").or(node.get("grace")).is_none() {
            return Some(Self { path, condition: names.board.condition(node, diags), grace: Time::ZERO });
        }
        let mut fields = node.fields(diags);
        let condition = fields.require("if").map(|node| names.board.conjunction(node, diags));
        let grace = fields.get("grace").and_then(|node| node.duration(diags)).unwrap_or_default();
        fields.finish(diags);
        Some(Self { path, condition: condition?, grace })
    }
}
