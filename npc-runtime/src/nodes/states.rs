//! `states`: a state machine. It runs one state's tree, and stops that, cleanups and all, before it enters the next.
//!
//! Its frame has the state in `step`, the time of entering in `until`, the last event heard in `mark`, whether the tree
//! has succeeded in `succeeded`, and while it stops a tree, where to go in `count`.

use world_model::document::Keys;
use world_model::document::forms::{Many, Named, Seconds, Statements, Unread, Word};
use world_model::expr::{Bindable, EventPattern, EventTestKeys};
use world_model::{Diagnostics, Name, Node, Time};

use crate::state::{NodeFailure, NodeStage};
use crate::tree::{
    ChildWaits, Machine, MachineExit, MachineState, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Syntax, Traits,
    TreeForm, literal_span,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick, event_topic};

/// What a transition counts as, so that a machine which goes round without taking time is soon held back.
const TRANSITION_WORK: u32 = 200;

world_model::keys! {
    struct StateKeys {
        /// The tree that runs in this state. It may be another `states`.
        run: TreeForm,
        /// An exit with only `if` waits until the state has lasted this long.
        at_least: Seconds,
        /// Ways out of it, tested in order while its tree runs and afterwards.
        exits: Many<StateExitKeys<'n>>,
        /// Where to go when its tree succeeds. Default: it waits for an exit, or with none the machine succeeds.
        next: Unread<Word>,
        /// Where to go when its tree fails. Default: `failed`.
        on_failure: Unread<Word>,
    }

    struct StateExitKeys {
        /// It fires on this event, or on any of a list.
        event: Many<Word>,
        /// It fires after this long in the state.
        after: Seconds,
        /// Statements that run all or none.
        effects: Statements,
        /// A state, or `succeeded` or `failed` to end the machine.
        to!: Unread<Word>,
        ..test: EventTestKeys,
    }
}

impl Syntax for Machine {
    const KINDS: &[NodeKind] = &[NodeKind::new::<Named<StateKeys>>(
        "states",
        "A state machine, which begins in the first of its states.",
        read,
    )];

    fn traits(&self, children: ChildWaits) -> Traits {
        let exits = || self.0.iter().flat_map(|state| &state.exits);
        let waits =
            exits().filter_map(|exit| literal_span(exit.after.as_ref())).fold(children.sum, |sum, after| sum + after);
        let usual = Traits::with_children(waits);
        Traits { takes_time: true, watches: true, writes: exits().any(|exit| !exit.effects.is_empty()), ..usual }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let entries = node.entries(reader.diags);
    if entries.is_empty() {
        return node.expected("one or more states", "{calm: {run: {do: graze()}}}", reader.diags);
    }
    let names: Vec<_> = entries.iter().map(Node::key).chain(["succeeded", "failed"].map(Name::fixed)).collect();
    draft.text = Some(names[..entries.len()].iter().map(Name::as_str).collect::<Vec<_>>().join(", ").into());
    let (count, nothing) = (entries.len() as u32, Node::from_json(&serde_json::json!({"sequence": []})));
    let destination = |node: Option<&Node>, reader: &mut NodeReader| {
        Some(reader.diags.find(node?, "state", &node?.spelling().cloned().unwrap_or_default(), names.iter())? as u32)
    };
    let (mut states, errors) = (Vec::new(), reader.diags.errors());
    for entry in entries {
        let keys = StateKeys::of(entry, reader.diags);
        reader.child(Some(keys.run.unwrap_or(&nothing)), draft);
        let mut exits = Vec::new();
        for exit in &keys.exits {
            if exit.event.is_empty() && exit.after.or(exit.test.condition).is_none() {
                reader
                    .diags
                    .error(exit.node, "missing_key", "nothing makes this exit fire")
                    .hint("add `event`, `if` or `after`");
            }
            let targets: Vec<_> = exit
                .test
                .bind
                .iter()
                .map(|entry| reader.scope.target(&entry.key_node(), reader.diags))
                .collect::<Option<_>>()?;
            let bound: Vec<_> =
                exit.test.bind.iter().zip(&targets).map(|(entry, target)| (entry.key(), target.ty.clone())).collect();
            let pattern = EventPattern::new(
                exit.event.clone(),
                &exit.test,
                &Bindable { what: "variable", names: &bound, scope: &reader.scope },
                reader.diags,
            );
            let effects = exit.effects.map(|node| reader.scope.statements(node, reader.diags)).unwrap_or_default();
            exits.push(MachineExit {
                pattern,
                targets,
                after: reader.span(exit.after),
                effects,
                to: destination(exit.to, reader).unwrap_or(count),
            });
        }
        let next = destination(keys.next, reader).or(exits.is_empty().then_some(count));
        states.push(MachineState {
            at_least: reader.span(keys.at_least),
            exits,
            next,
            on_failure: destination(keys.on_failure, reader).unwrap_or(count + 1),
        });
    }
    if reader.diags.errors() == errors {
        warn_of_unreached(entries, &states, reader.diags);
    }
    Some(NodeOp::Machine(Box::new(Machine(states))))
}

fn warn_of_unreached(entries: &[Node], states: &[MachineState], diags: &mut Diagnostics) {
    let (mut is_reached, mut waiting) = (vec![false; states.len()], vec![0]);
    while let Some(number) = waiting.pop().map(|number: u32| number as usize) {
        if let Some(state) = states.get(number).filter(|_| !std::mem::replace(&mut is_reached[number], true)) {
            waiting.extend(state.exits.iter().map(|exit| exit.to).chain(state.next).chain([state.on_failure]));
        }
    }
    for (entry, _) in entries.iter().zip(is_reached).filter(|(_, is_reached)| !is_reached) {
        let name = entry.key();
        let hint = format!("lead to it with `next: {name}` or an exit's `to: {name}`, or remove it");
        diags.warning(&entry.key_node(), "unreachable", format!("no way leads to the state `{name}`")).hint(hint);
    }
}

impl Behaviour for Machine {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        if tick.begins(id) {
            (tick.frame(id).until, tick.frame(id).mark) = (tick.turn.now, tick.turn.shared.tables.last_heard());
        }
        loop {
            if tick.frame(id).phase == NodeStage::Stopping {
                if !tick.stop(tick.children(id)) {
                    // What it hears meanwhile would be lost if the world were saved, so it hears none of it.
                    tick.frame(id).mark = u64::MAX;
                    return NodeStatus::Running;
                }
                let (now, heard) = (tick.turn.now, tick.turn.shared.tables.last_heard());
                let frame = tick.frame(id);
                (frame.phase, frame.step, frame.until, frame.succeeded, frame.mark) =
                    (NodeStage::Running, frame.count, now, false, frame.mark.min(heard));
            }
            let number = tick.frame(id).step as usize;
            let Some(state) = self.0.get(number) else {
                return if number == self.0.len() {
                    NodeStatus::Success
                } else if tick.state.failed.is_some() {
                    NodeStatus::Failure
                } else {
                    tick.fail(id, "ended in `failed`")
                };
            };
            if tick.turn.is_tired() {
                let failure = tick.describe(&NodeFailure::new(id, "goes from state to state without taking time"));
                if tick.turn.body.failure.as_ref().is_none_or(|last| last.reason != failure.reason) {
                    tick.turn.report_stall(failure);
                }
                tick.turn.waits_for(tick.turn.now + Time::SECOND);
                return NodeStatus::Running;
            }
            let Some(to) = tick.open_exit(id, state).or_else(|| tick.run_state(id, state)) else {
                return NodeStatus::Running;
            };
            tick.turn.spend(TRANSITION_WORK);
            let frame = tick.frame(id);
            (frame.phase, frame.count) = (NodeStage::Stopping, to);
        }
    }

    fn foresee(&self, _: &mut Tick, _: NodeId, _: Lookahead) -> NodeStatus {
        NodeStatus::Running
    }
}

impl Tick<'_, '_> {
    /// Where the tree's result leads, if it leads anywhere yet.
    fn run_state(&mut self, id: NodeId, state: &MachineState) -> Option<u32> {
        let frame = *self.frame(id);
        if frame.succeeded {
            return None;
        }
        let outer = self.context.has_deadline;
        self.context.has_deadline |= !state.exits.is_empty();
        let status = self.tick(self.children(id)[frame.step as usize]);
        self.context.has_deadline = outer;
        self.frame(id).succeeded = status == NodeStatus::Success;
        match status {
            NodeStatus::Running => None,
            NodeStatus::Success => state.next,
            NodeStatus::Failure => Some(state.on_failure),
        }
    }

    /// Fires the first exit that is ready: those for the events that have come, in their order, and then the others.
    fn open_exit(&mut self, id: NodeId, state: &MachineState) -> Option<u32> {
        let (entered, last) = (self.frame(id).until, self.frame(id).mark);
        let is_open = |tick: &mut Self, exit: &MachineExit| {
            let least = exit.after.as_ref().or(state.at_least.as_ref().filter(|_| exit.pattern.events.is_empty()));
            !least.is_some_and(|span| tick.turn.waits_for(entered + tick.span(span)))
        };
        state
            .exits
            .iter()
            .flat_map(|exit| &exit.pattern.events)
            .for_each(|name| self.turn.reads().add(event_topic(name)));
        let heard: Vec<_> = self
            .turn
            .shared
            .heard
            .iter()
            .filter(|(number, event)| *number > last && event.time == self.turn.now)
            .cloned()
            .collect();
        for (number, event) in heard {
            self.frame(id).mark = number;
            for exit in &state.exits {
                let Some(bound) = exit.pattern.bind(&*event, self.turn.world).filter(|_| is_open(self, exit)) else {
                    continue;
                };
                let mut before = Vec::new();
                for (place, value) in bound {
                    before.push((place, self.eval().evaluate(&exit.targets[place]).unwrap_or_default()));
                    exit.targets[place].assign(value, self.turn.world, &mut self.state.variables, self.context.scene);
                }
                if exit.pattern.condition.as_ref().is_none_or(|condition| self.eval().holds(condition))
                    && self.fire(id, exit)
                {
                    return Some(exit.to);
                }
                before.into_iter().for_each(|(place, value)| {
                    _ = exit.targets[place].assign(
                        value,
                        self.turn.world,
                        &mut self.state.variables,
                        self.context.scene,
                    )
                });
            }
        }
        let mut others = state.exits.iter().filter(|exit| exit.pattern.events.is_empty());
        others
            .find(|exit| {
                is_open(self, exit)
                    && exit.pattern.condition.as_ref().is_none_or(|condition| self.watch().holds(condition))
                    && self.fire(id, exit)
            })
            .map(|exit| exit.to)
    }

    /// An exit whose effects cannot apply does not fire.
    fn fire(&mut self, id: NodeId, exit: &MachineExit) -> bool {
        let fires = exit.effects.is_empty() || self.set(id, &exit.effects) == NodeStatus::Success;
        if fires {
            self.state.failed = None;
        }
        fires
    }
}
