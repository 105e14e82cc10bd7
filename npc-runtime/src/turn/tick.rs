//! Going down one tree, and what all its nodes need.

use std::borrow::Cow;
use std::sync::Arc;

use world_model::{EntityId, Eval, Fault, Formula, Time, Value};

use super::{Turn, back_off};
use crate::state::{CalledTree, FailureNote, Frame, NodeFailure, NodeStage, TreeRun, TreeState};
use crate::tree::{NodeId, Tree};

/// How deep trees within trees may go, in nodes. It bounds the stack, and the nesting of a stored record.
const DEEPEST: usize = 400;
/// What even the smallest tree counts.
const LEAST_HEIGHT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeStatus {
    Running,
    Success,
    Failure,
}

impl NodeStatus {
    pub fn of(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }

    pub fn running_unless(fails: bool) -> Self {
        if fails { Self::Failure } else { Self::Running }
    }
}

/// What a tree hands down to the trees that it runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TreeContext {
    pub scene: Option<u64>,
    /// The `depth` of emitted events.
    pub chain: u32,
    /// Where a request is made unless it says otherwise: the object being used, or else the task's place.
    pub here: EntityId,
    pub depth: usize,
    /// Whether a scene or a `timeout` node will end what runs here.
    pub has_deadline: bool,
}

impl TreeContext {
    pub fn at(here: EntityId) -> Self {
        Self { scene: None, chain: 0, here, depth: 0, has_deadline: false }
    }
}

pub(crate) struct Tick<'a, 't> {
    pub turn: &'a mut Turn<'t>,
    pub tree: &'a Tree,
    pub state: &'a mut TreeState,
    pub context: TreeContext,
}

impl<'t> Turn<'t> {
    #[inline]
    pub fn enter<'a>(&'a mut self, run: &'a mut TreeRun, context: TreeContext) -> Tick<'a, 't> {
        let depth = context.depth + run.tree.height.max(LEAST_HEIGHT);
        Tick { turn: self, tree: &run.tree, state: &mut run.state, context: TreeContext { depth, ..context } }
    }
}

impl<'a, 't> Tick<'a, 't> {
    /// Runs the whole tree as far as it goes.
    #[inline]
    pub fn run(&mut self) -> NodeStatus {
        if self.is_too_deep() {
            return self.fail(Tree::ROOT, "lies within too many other trees");
        }
        self.tick(Tree::ROOT)
    }

    pub fn is_too_deep(&self) -> bool {
        self.context.depth > DEEPEST
    }

    #[inline]
    pub fn check(&mut self, id: NodeId, condition: &Formula) -> NodeStatus {
        if self.eval().holds(condition) { NodeStatus::Success } else { self.fail(id, "does not hold") }
    }

    #[inline]
    pub fn frame(&mut self, id: NodeId) -> &mut Frame {
        &mut self.state.frames[self.tree.node(id).frame]
    }

    /// Whether the node has just been entered. From now on it is running.
    #[inline]
    pub fn begins(&mut self, id: NodeId) -> bool {
        let phase = &mut self.frame(id).phase;
        let begins = *phase == NodeStage::Start;
        if begins {
            *phase = NodeStage::Running;
        }
        begins
    }

    #[inline]
    pub fn children(&self, id: NodeId) -> &'a [NodeId] {
        &self.tree.node(id).children
    }

    /// Runs the node's only child, or its first.
    pub fn tick_child(&mut self, id: NodeId) -> NodeStatus {
        self.tick(self.children(id)[0])
    }

    #[inline]
    pub fn eval(&self) -> Eval<'_> {
        let eval = Eval::new(self.turn.world, &self.state.variables).drawing(self.turn.body.spent);
        if self.context.scene.is_some() { eval.on(self.context.scene) } else { eval }
    }

    /// As `eval`, but a change in what is read brings the next turn.
    #[inline]
    pub fn watch(&mut self) -> Eval<'_> {
        let eval = Eval::new(self.turn.world, &self.state.variables)
            .drawing(self.turn.body.spent)
            .recording(&mut self.turn.wake.reads);
        if self.context.scene.is_some() { eval.on(self.context.scene) } else { eval }
    }

    /// Looks at the world once: what `look` reads brings no turn.
    pub fn unwatched<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let wake = std::mem::take(&mut self.turn.wake);
        let result = look(self);
        self.turn.wake = wake;
        result
    }

    pub fn values<C: FromIterator<Value>>(&self, formulas: &[Formula]) -> Result<C, Fault> {
        let mut eval = self.eval();
        formulas.iter().map(|formula| eval.evaluate(formula)).collect()
    }

    pub fn span(&self, seconds: &Formula) -> Time {
        Time::from_seconds(self.eval().score(seconds).clamp(0.0, 1e12))
    }

    /// Starts the node's clock if the node is new, or again if it was paused. Returns whether time is left.
    pub fn has_time(&mut self, id: NodeId, span: impl FnOnce(&mut Self) -> Time) -> bool {
        let left = match self.frame(id).phase {
            NodeStage::Start => Some(span(self)),
            NodeStage::Paused => Some(self.frame(id).until),
            _ => None,
        };
        if let Some(left) = left {
            let until = self.turn.now + left;
            let frame = self.frame(id);
            (frame.phase, frame.until) = (NodeStage::Running, until);
        }
        let until = self.frame(id).until;
        until > self.turn.now
    }

    /// How long `wait_until` and `receive` wait unless they say otherwise.
    pub fn usual_timeout(&self, id: NodeId) -> Time {
        if self.context.has_deadline { Time::NEVER } else { Time::HOUR + self.tree.traits(id).waits }
    }

    /// Running until the timeout, and then a failure.
    pub fn keep_waiting(&mut self, id: NodeId, timeout: Option<&Formula>, usual: Time) -> NodeStatus {
        if self.has_time(id, |tick| timeout.map_or(usual, |timeout| tick.span(timeout))) {
            self.until_deadline(id)
        } else {
            self.fail(id, "waited in vain")
        }
    }

    /// Makes a node wait, and longer each time in a row.
    pub fn hold_back(&mut self, id: NodeId) {
        let (now, streak) = (self.turn.now, self.frame(id).count.saturating_add(1));
        let frame = self.frame(id);
        (frame.phase, frame.count, frame.until) = (NodeStage::Waiting, streak, now + back_off(streak));
        if streak == 1 {
            let failure = self.describe(&NodeFailure::new(id, "goes round without taking time, so it backs off"));
            self.turn.report_stall(failure);
        }
    }

    /// Leaves the node running, with a turn at its deadline.
    pub fn until_deadline(&mut self, id: NodeId) -> NodeStatus {
        let until = self.frame(id).until;
        self.turn.waits_for(until);
        NodeStatus::Running
    }

    #[inline]
    pub fn fail(&mut self, id: NodeId, reason: impl Into<Cow<'static, str>>) -> NodeStatus {
        self.state.failed = Some(NodeFailure::new(id, reason));
        NodeStatus::Failure
    }

    pub fn fault(&mut self, id: NodeId, fault: Fault) -> NodeStatus {
        self.fail(id, format!("has no value: {fault}"))
    }

    /// As `fail`, for what a designer wants to see even if the tree recovers from it.
    pub fn mishap(&mut self, id: NodeId, reason: impl Into<Cow<'static, str>>) -> NodeStatus {
        self.fail(id, reason);
        self.turn.body.failure = Some(Arc::new(self.failure()));
        NodeStatus::Failure
    }

    /// The latest failure in this tree.
    pub fn failure(&self) -> FailureNote {
        self.describe(self.state.failed.as_ref().unwrap_or(&NodeFailure::default()))
    }

    pub fn describe(&self, failure: &NodeFailure) -> FailureNote {
        let (node, reason) = (self.tree.node(failure.node).label.path.clone(), failure.describe(self.tree));
        FailureNote { time: self.turn.now, tree: self.tree.key().clone(), node, reason }
    }

    /// Fails because another tree has, which is over.
    pub fn fail_with(&mut self, id: NodeId, reason: &'static str, inner: TreeRun) -> NodeStatus {
        let within = Some(Box::new((inner.tree, inner.state.failed.unwrap_or_default())));
        self.state.failed = Some(NodeFailure { within, ..NodeFailure::new(id, reason) });
        NodeStatus::Failure
    }

    pub fn start_call(&mut self, id: NodeId, run: TreeRun) -> &mut CalledTree {
        let place = self.state.calls.len();
        self.state.calls.push(CalledTree::new(id, Some(run)));
        &mut self.state.calls[place]
    }

    /// Does something with the tree that this node is running, if there is one.
    pub fn in_call<T>(&mut self, id: NodeId, work: impl FnOnce(&mut Tick<'_, 't>) -> T) -> Option<T> {
        let call = self.state.call_mut(id)?;
        let here = call.seat.as_ref().map_or(self.context.here, |seat| seat.object);
        Some(work(&mut self.turn.enter(call.run.as_mut()?, TreeContext { here, ..self.context })))
    }

    /// Goes on with the tree that this node is running, and takes its failure as its own.
    pub fn tick_call(&mut self, id: NodeId) -> NodeStatus {
        match self.in_call(id, |inner| inner.run()).unwrap_or(NodeStatus::Failure) {
            NodeStatus::Failure => match self.state.call_mut(id).and_then(|call| call.run.take()) {
                Some(inner) => self.fail_with(id, "failed", inner),
                None => self.fail(id, "lost its tree"),
            },
            status => status,
        }
    }

    /// Drops the tree that this node was running, and gives up its seat or its place in a queue.
    pub fn end_call(&mut self, id: NodeId) {
        if let Some(call) = self.state.take_call(id) {
            call.waits.iter().for_each(|wait| self.turn.leave_queue(wait));
            call.seat.iter().for_each(|seat| self.leave(seat));
        }
    }

    /// As `tick_call`, and then `end_call` if it is over.
    pub fn finish_call(&mut self, id: NodeId) -> NodeStatus {
        let status = self.tick_call(id);
        if status != NodeStatus::Running {
            self.end_call(id);
        }
        status
    }
}
