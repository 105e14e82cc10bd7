//! A scenario's steps as written.

use world_model::{Diagnostics, Fields, Name, Node, Time};

use super::expectation::Expectation;
use super::setup::children;
use crate::{MAX_STEP, Stage};

/// The steps that are one kind of change each.
const CHANGES: [&str; 5] = ["update", "put", "remove", "link", "unlink"];
const OTHERS: [&str; 15] = [
    "advance",
    "skip",
    "wait_for",
    "expect",
    "changes",
    "set",
    "report",
    "start",
    "remember",
    "content",
    "save",
    "load",
    "call",
    "repeat",
    "clear_events",
];
const DEFAULT_WAIT: Time = Time::HOUR;

pub(super) struct Step {
    /// What stands under the step's key.
    pub(super) node: Node,
    pub(super) action: Action,
}

pub(super) enum Action {
    Advance {
        to: Moment,
        skip: bool,
    },
    WaitFor {
        expectations: Vec<Expectation>,
        within: Time,
    },
    Expect(Vec<Expectation>),
    /// Changes of the kind that the step's key names.
    Change,
    Changes,
    Set,
    Report,
    Start,
    Remember,
    Content,
    Save(Name),
    Load(Name),
    Call {
        name: Name,
        with: Option<Node>,
        reply: Option<Node>,
        refused: Option<Name>,
    },
    Repeat {
        times: i64,
        steps: Vec<Step>,
    },
    ClearEvents,
}

/// A time to play to, as `5m` or `"20:00"`.
#[derive(Clone, Copy)]
pub enum Moment {
    After(Time),
    /// The next such time of day.
    Clock(Time),
}

impl Moment {
    pub fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        if node.spelling().is_some_and(|text| text.contains(':')) {
            node.clock(diags).map(Self::Clock)
        } else {
            span(node, diags).map(Self::After)
        }
    }

    pub fn from(self, now: Time) -> Time {
        match self {
            Self::After(span) => now + span,
            Self::Clock(time) => now + (time - now.of_day()).of_day(),
        }
    }
}

fn span(node: &Node, diags: &mut Diagnostics) -> Option<Time> {
    let span = node.duration(diags)?;
    if span <= MAX_STEP { Some(span) } else { node.expected(&format!("at most {MAX_STEP}"), "2d", diags) }
}

impl Step {
    pub(super) fn read_all(node: &Node, diags: &mut Diagnostics) -> Vec<Self> {
        if !node.is_list() {
            return node.expected("a list of steps", "- advance: 10s", diags).unwrap_or_default();
        }
        node.items().iter().filter_map(|node| Self::read(node, diags)).collect()
    }

    fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        if node.spelling().is_some_and(|text| text.as_str() == "clear_events") {
            return Some(Self { node: node.clone(), action: Action::ClearEvents });
        }
        let keys = || CHANGES.into_iter().chain(OTHERS);
        let Some(key) = keys().find(|key| node.get(key).is_some()) else {
            return match children(node).first().filter(|_| node.is_map()) {
                Some(first) => {
                    diags
                        .key_error(first, "unknown_key", format!("unknown step `{}`", first.key()))
                        .suggest(&first.key(), keys());
                    None
                }
                None => node.expected("a step", "advance: 10s", diags),
            };
        };
        let mut fields = node.fields(diags);
        let node = fields.nullable(key)?.clone();
        let action = Action::read(key, &node, &mut fields, diags);
        fields.finish(diags);
        Some(Self { node, action: action? })
    }

    /// Whether it says something of what should happen.
    pub(super) fn can_fail(&self) -> bool {
        match &self.action {
            Action::WaitFor { .. } | Action::Expect(_) | Action::Start | Action::Call { .. } => true,
            Action::Repeat { steps, .. } => steps.iter().any(Self::can_fail),
            _ => false,
        }
    }
}

impl Action {
    fn read(key: &str, node: &Node, fields: &mut Fields, diags: &mut Diagnostics) -> Option<Self> {
        Some(match key {
            "clear_events" => Self::ClearEvents,
            _ if node.is_null() => return node.expected(&format!("something after `{key}`"), "advance: 10s", diags),
            "advance" | "skip" => Self::Advance { to: Moment::read(node, diags)?, skip: key == "skip" },
            "wait_for" => {
                let within = fields.get("within").map_or(Some(DEFAULT_WAIT), |within| span(within, diags));
                Self::WaitFor { expectations: Expectation::read_all(node, diags), within: within? }
            }
            "expect" => Self::Expect(Expectation::read_all(node, diags)),
            "changes" => Self::Changes,
            "set" => Self::Set,
            "report" => Self::Report,
            "start" => Self::Start,
            "remember" => Self::Remember,
            "content" => Self::Content,
            "save" => Self::Save(node.name(diags)?),
            "load" => Self::Load(node.name(diags)?),
            "call" => {
                let (with, reply) = (fields.get("with").cloned(), fields.get("reply").cloned());
                let refused = fields.get("refused").and_then(|code| code.name(diags));
                let calls: Vec<_> = Stage::calls().map(|call| (call.name, call.name)).collect();
                Self::Call { name: node.choice("call", &calls, diags)?.into(), with, reply, refused }
            }
            "repeat" => {
                let steps = fields.require("steps").map(|steps| Step::read_all(steps, diags));
                Self::Repeat { times: node.whole(1, 100_000, diags)?, steps: steps? }
            }
            _ => Self::Change,
        })
    }
}
