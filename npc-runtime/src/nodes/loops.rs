//! Nodes that run their child again and again. None of them can hold up a step.

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Expression, Or};
use world_model::{Formula, Node, Value};

use crate::state::NodeStage;
use crate::tree::{
    ChildWaits, Loop, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Order, Repeat, Syntax, Traits, TreeForm, literal,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct RetryKeys {
        /// The most tries.
        times!: Expression,
        /// The tree to run.
        run!: TreeForm,
    }

    struct RepeatKeys {
        /// It succeeds after this many laps.
        times: Expression,
        /// It succeeds when this is false before a lap.
        as_long_as as "while": Conditions,
        /// It succeeds when this is true after a lap.
        until: Conditions,
        /// The tree to run.
        run!: TreeForm,
    }

    struct ForEachKeys {
        /// The name for one item.
        each!: Expression,
        /// The list.
        list as "in"!: Expression,
        /// The tree to run.
        run!: TreeForm,
    }
}

impl Syntax for Loop {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<RetryKeys>("retry", "Runs the child until it succeeds.", read_retry),
        NodeKind::new::<Or<RepeatKeys, TreeForm>>(
            "repeat",
            "Runs the child again and again, until it fails.",
            read_repeat,
        ),
        NodeKind::new::<ForEachKeys>("for_each", "Runs the child for each item of a list.", read_for_each),
    ];

    /// A loop with no literal count has the waits of one lap.
    fn traits(&self, children: ChildWaits) -> Traits {
        let laps = |times| Traits::with_children(children.sum.times(literal(times).map_or(1, |n| n.ceil() as i64)));
        match self {
            Self::Retry(times) => laps(Some(times)),
            Self::Repeat(repeat) => {
                Traits { tests: repeat.as_long_as.is_some(), takes_time: true, ..laps(repeat.times.as_ref()) }
            }
            Self::ForEach { .. } => Traits { tests: true, ..laps(None) },
        }
    }
}

fn read_retry(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = RetryKeys::of(node, reader.diags);
    let times = draft.show(reader.number(keys.times))?;
    reader.child(keys.run, draft);
    Some(NodeOp::Loop(Box::new(Loop::Retry(times))))
}

fn read_repeat(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: RepeatKeys = reader.keys_or_child(node);
    let repeat = Repeat {
        times: draft.show(reader.number(keys.times)),
        as_long_as: draft.show(reader.condition(keys.as_long_as)),
        until: draft.show(reader.condition(keys.until)),
    };
    reader.child(keys.run, draft);
    Some(NodeOp::Loop(Box::new(Loop::Repeat(repeat))))
}

fn read_for_each(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = ForEachKeys::of(node, reader.diags);
    let (name, list, ty) = reader.each(keys.each, keys.list)?;
    draft.text = Some(format!("{name} in {}", list.text).into());
    reader.scoped(|reader| {
        let each = Loop::ForEach { list, items: reader.hidden("items", draft), item: reader.constant(&name, ty) };
        reader.child(keys.run, draft);
        Some(NodeOp::Loop(Box::new(each)))
    })
}

impl Behaviour for Loop {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::Retry(times) => tick.retry(id, times),
            Self::Repeat(repeat) => tick.repeat(id, repeat),
            Self::ForEach { list, items, item } => tick.for_each(id, list, *items, *item),
        }
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        let child = tick.children(id)[0];
        match self {
            Self::Retry(_) => tick.foresee(child, lookahead),
            Self::Repeat(Repeat { as_long_as: Some(go_on), .. }) if !tick.watch().holds(go_on) => NodeStatus::Success,
            Self::Repeat(_) => NodeStatus::running_unless(tick.foresee(child, lookahead) == NodeStatus::Failure),
            Self::ForEach { list, item, .. } => {
                let list = tick.watch().value_or_nobody(list);
                tick.foresee_each(list.items(), Order::Sequence, lookahead, |tick, value: &Value| {
                    tick.state.variables[*item] = value.clone();
                    child
                })
            }
        }
    }
}

impl Tick<'_, '_> {
    /// Runs its child until that succeeds, `times` times at most.
    fn retry(&mut self, id: NodeId, times: &Formula) -> NodeStatus {
        self.laps(id, NodeStatus::Failure, false, |tick, laps| {
            (f64::from(laps) >= tick.eval().score(times)).then_some(NodeStatus::Failure)
        })
    }

    /// Fails with its child. `while` is tested before each lap, and `until` after.
    fn repeat(&mut self, id: NodeId, repeat: &Repeat) -> NodeStatus {
        let endless = matches!(repeat, Repeat { times: None, as_long_as: None, until: None });
        self.laps(id, NodeStatus::Success, endless, |tick, laps| {
            let mut eval = tick.eval();
            let over = repeat.times.as_ref().is_some_and(|times| f64::from(laps) >= eval.score(times))
                || repeat.until.as_ref().is_some_and(|until| laps > 0 && eval.holds(until))
                || repeat.as_long_as.as_ref().is_some_and(|go_on| !eval.holds(go_on));
            over.then_some(NodeStatus::Success)
        })
    }

    /// Goes through the list as it was at the start, and fails with its child.
    fn for_each(&mut self, id: NodeId, list: &Formula, items: usize, item: usize) -> NodeStatus {
        self.laps(id, NodeStatus::Success, false, |tick, laps| {
            if laps == 0 {
                let evaluated = tick.eval().evaluate(list);
                match evaluated {
                    Ok(list) => tick.state.variables[items] = list,
                    Err(fault) => return Some(tick.fault(id, fault)),
                }
            }
            let variables = &mut tick.state.variables;
            let Some(next) = variables[items].items().get(laps as usize) else {
                variables[items] = Value::default();
                return Some(NodeStatus::Success);
            };
            variables[item] = next.clone();
            None
        })
    }

    /// Runs the child again whenever it gives `onward`, until `over` gives a result for the number of laps so far.
    fn laps(
        &mut self,
        id: NodeId,
        onward: NodeStatus,
        endless: bool,
        mut over: impl FnMut(&mut Self, u32) -> Option<NodeStatus>,
    ) -> NodeStatus {
        let now = self.turn.now.millis() as u64;
        loop {
            let (frame, acts) = (*self.frame(id), self.turn.acts);
            let fresh = frame.phase != NodeStage::Running;
            if fresh {
                if frame.phase == NodeStage::Waiting && self.turn.waits_for(frame.until) {
                    return NodeStatus::Running;
                }
                if let Some(status) = over(self, frame.step) {
                    return status;
                }
                let frame = self.frame(id);
                (frame.phase, frame.mark) = (NodeStage::Running, now);
            }
            let status = self.tick_child(id);
            if status != onward {
                return status;
            }
            let spins = self.turn.is_tired() || (endless && fresh && acts == self.turn.acts);
            let frame = self.frame(id);
            (frame.phase, frame.step) = (NodeStage::Start, frame.step.saturating_add(1));
            if frame.mark != now {
                frame.count = 0;
            } else if spins {
                self.hold_back(id);
            }
        }
    }
}
