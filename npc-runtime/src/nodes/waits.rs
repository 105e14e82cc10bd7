//! `wait` and `wait_until`.

use world_model::document::forms::{Conditions, Many, Or, Seconds};
use world_model::{Node, Time};

use crate::tree::{
    ChildWaits, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Resumes, Syntax, Traits, Waiting, literal_span,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct WaitUntilKeys {
        /// What to wait for.
        condition!: Conditions,
        /// It fails after this long. Default: as long as its scene or an enclosing `timeout` allows, or else 1h more than
        /// it waits for the clock.
        timeout: Seconds,
    }
}

impl Syntax for Waiting {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<Many<Seconds>>("wait", "Waits for a duration, or a random time between two.", read_wait),
        NodeKind::new::<Or<Conditions, WaitUntilKeys>>("wait_until", "Succeeds once the condition holds.", read_until),
    ];

    fn traits(&self, _: ChildWaits) -> Traits {
        match self {
            Self::For { shortest, longest } => {
                let waits = literal_span(Some(shortest)).max(literal_span(longest.as_ref())).unwrap_or_default();
                Traits { waits, resumes: Resumes::WithTimeLeft, ..Traits::lasting(Some(shortest)) }
            }
            Self::Until { condition, timeout } => {
                let usual = Traits { tests: true, watches: true, ..Traits::lasting(timeout.as_ref()) };
                Traits { waits: if timeout.is_some() { usual.waits } else { condition.clock_wait() }, ..usual }
            }
        }
    }
}

fn read_wait(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let (shortest, longest) = match node.items() {
        [only] => (only, None),
        [shortest, longest] => (shortest, Some(longest)),
        _ => return node.expected("a duration, or the shortest and the longest", "5s or [5s, 20s]", reader.diags),
    };
    let (shortest, longest) = (draft.show(reader.span(Some(shortest)))?, reader.span(longest));
    if let Some(longest) = &longest {
        draft.text = Some(format!("{} to {}", shortest.text, longest.text).into());
    }
    Some(NodeOp::Waiting(Box::new(Waiting::For { shortest, longest })))
}

fn read_until(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: WaitUntilKeys = reader.keys_or_value(node, "condition");
    let timeout = reader.span(keys.timeout);
    Some(NodeOp::Waiting(Box::new(Waiting::Until {
        condition: draft.show(reader.condition(keys.condition))?,
        timeout,
    })))
}

impl Behaviour for Waiting {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::For { shortest, longest } => {
                let span = |tick: &mut Tick| {
                    let shortest = tick.span(shortest);
                    let spread = longest
                        .as_ref()
                        .map(|longest| (tick.span(longest) - shortest).seconds() * tick.turn.rng().unit());
                    shortest + spread.map_or(Time::ZERO, Time::from_seconds)
                };
                if tick.has_time(id, span) { tick.until_deadline(id) } else { NodeStatus::Success }
            }
            Self::Until { condition, .. } if tick.watch().holds(condition) => NodeStatus::Success,
            Self::Until { timeout, .. } => tick.keep_waiting(id, timeout.as_ref(), tick.usual_timeout(id)),
        }
    }

    fn foresee(&self, tick: &mut Tick, _: NodeId, _: Lookahead) -> NodeStatus {
        match self {
            Self::Until { condition, .. } if tick.watch().holds(condition) => NodeStatus::Success,
            Self::For { .. } | Self::Until { .. } => NodeStatus::Running,
        }
    }
}
