//! A scenario's steps as written.

use std::sync::LazyLock;

use world_model::document::Keys;
use world_model::{Diagnostics, Fields, Name, Node, Time};

use super::expectation::Expectation;
use super::keys::{CallStepKeys, RepeatStepKeys, ScenarioStepKeys, WaitStepKeys};
use crate::OPERATIONS;
use crate::moment::{Moment, span};

static KEYS: LazyLock<Vec<&str>> = LazyLock::new(ScenarioStepKeys::names);
const DEFAULT_WAIT: Time = Time::HOUR;

pub(super) struct ScenarioStep {
    /// What stands under the step's key.
    pub(super) node: Node,
    pub(super) action: StepKind,
}

pub(super) enum StepKind {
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
        steps: Vec<ScenarioStep>,
    },
    ClearEvents,
}

impl ScenarioStep {
    pub(super) fn read_all(node: &Node, diags: &mut Diagnostics) -> Vec<Self> {
        if !node.is_list() {
            return node.expected("a list of steps", "- advance: 10s", diags).unwrap_or_default();
        }
        node.items().iter().filter_map(|node| Self::read(node, diags)).collect()
    }

    fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        if node.spelling().is_some_and(|text| text.as_str() == "clear_events") {
            return Some(Self { node: node.clone(), action: StepKind::ClearEvents });
        }
        let keys = || KEYS.iter().copied();
        let Some(key) = keys().find(|key| node.get(key).is_some()) else {
            return match node.children().first().filter(|_| node.is_map()) {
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
        let action = StepKind::read(key, &node, &mut fields, diags);
        fields.finish(diags);
        Some(Self { node, action: action? })
    }

    /// Whether it says something of what should happen.
    pub(super) fn can_fail(&self) -> bool {
        match &self.action {
            StepKind::WaitFor { .. } | StepKind::Expect(_) | StepKind::Start | StepKind::Call { .. } => true,
            StepKind::Repeat { steps, .. } => steps.iter().any(Self::can_fail),
            _ => false,
        }
    }
}

impl StepKind {
    fn read(key: &str, node: &Node, fields: &mut Fields, diags: &mut Diagnostics) -> Option<Self> {
        Some(match key {
            "clear_events" => Self::ClearEvents,
            _ if node.is_null() => return node.expected(&format!("something after `{key}`"), "advance: 10s", diags),
            "advance" | "skip" => Self::Advance { to: Moment::read(node, diags)?, skip: key == "skip" },
            "wait_for" => {
                let within =
                    WaitStepKeys::take(fields, diags).within.map_or(Some(DEFAULT_WAIT), |within| span(within, diags));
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
                let CallStepKeys { with, reply, refused, .. } = Keys::take(fields, diags);
                let (with, reply) = (with.cloned(), reply.cloned());
                let calls: Vec<_> = OPERATIONS.names().collect();
                Self::Call { name: node.one_of("call", &calls, diags)?.into(), with, reply, refused }
            }
            "repeat" => {
                let RepeatStepKeys { repeat, steps, .. } = Keys::take(fields, diags);
                let steps = steps.map(|steps| ScenarioStep::read_all(steps, diags));
                Self::Repeat { times: repeat?, steps: steps? }
            }
            _ => Self::Change,
        })
    }
}
