//! Where one NPC is in one tree.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use world_model::{EntityId, Json, Name, Time, Value};

use super::{NodeFailure, QueueEntry};
use crate::tree::{NodeId, Tree};

/// How far a node has got. Each kind of node uses a few of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NodeStage {
    #[default]
    Start,
    Running,
    /// For a seat or a cue, or backing off.
    Waiting,
    /// Going through a door.
    Passing,
    /// Stopping its children.
    Stopping,
    Cleaning,
    /// Set aside with its task; `until` is then the time left.
    Paused,
    /// Over, with `succeeded` waiting for its parent to take it.
    Done,
}

/// The state of one active node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub node: NodeId,
    pub phase: NodeStage,
    pub succeeded: bool,
    /// The child that runs, or the laps so far.
    pub step: u32,
    /// The child to go to next, the back-offs in a row, or the doors passed.
    pub count: u32,
    pub until: Time,
    /// An action's number, a bit for each child, or when the lap began.
    pub mark: u64,
}

impl Frame {
    pub const VACANT: Self = Self::new(NodeId::MAX);

    pub const fn new(node: NodeId) -> Self {
        Self { node, phase: NodeStage::Start, succeeded: false, step: 0, count: 0, until: Time::ZERO, mark: 0 }
    }

    pub const fn done(node: NodeId, succeeded: bool) -> Self {
        Self { phase: NodeStage::Done, succeeded, ..Self::new(node) }
    }
}

/// One NPC's use of one offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub object: EntityId,
    pub offer: Name,
    /// The key of the offer's tree, which tells apart offers of one name.
    pub variant: Name,
    /// Whether it keeps scenes from reserving the object.
    pub claims: bool,
}

/// Another tree that a node runs: a subtree, an offer, or a goal's rule.
#[derive(Clone, Debug)]
pub(crate) struct CalledTree {
    pub node: NodeId,
    pub run: Option<TreeRun>,
    pub seat: Option<Seat>,
    /// The queues that the node stands in, until it has a seat.
    pub waits: ThinVec<QueueEntry>,
    /// What a goal's planner remembers.
    pub memo: Option<Box<Json>>,
}

impl CalledTree {
    pub fn new(node: NodeId, run: Option<TreeRun>) -> Self {
        Self { node, run, seat: None, waits: ThinVec::new(), memo: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TreeState {
    pub frames: Box<[Frame]>,
    pub variables: Box<[Value]>,
    pub calls: ThinVec<CalledTree>,
    /// The latest node to fail, and why.
    pub failed: Option<NodeFailure>,
}

#[derive(Clone, Debug)]
pub(crate) struct TreeRun {
    pub tree: Arc<Tree>,
    pub state: TreeState,
}

impl TreeRun {
    pub fn new(tree: &Arc<Tree>, me: EntityId, args: impl IntoIterator<Item = Value>) -> Self {
        let given = [Value::Entity(me)].into_iter().chain(args);
        let mut variables: Box<[Value]> = tree.variables.iter().map(|_| Value::default()).collect();
        variables.iter_mut().zip(given).for_each(|(variable, value)| *variable = value);
        let frames = vec![Frame::VACANT; tree.frames].into();
        Self { tree: tree.clone(), state: TreeState { frames, variables, calls: ThinVec::new(), failed: None } }
    }

    /// Puts nobody in the place of entities that are gone, in this run and all within it.
    pub fn forget(&mut self, is_gone: &impl Fn(EntityId) -> bool) {
        for value in &mut self.state.variables {
            value.without(is_gone).into_iter().for_each(|new| *value = new);
        }
        self.state.calls.iter_mut().filter_map(|call| call.run.as_mut()).for_each(|run| run.forget(is_gone));
    }

    /// Visits this run and all within it.
    pub fn each<'r>(&'r self, visit: &mut impl FnMut(&'r Self)) {
        visit(self);
        self.state.calls.iter().filter_map(|call| call.run.as_ref()).for_each(|run| run.each(visit));
    }
}

impl TreeState {
    #[inline]
    pub fn frame(&self, tree: &Tree, id: NodeId) -> Option<&Frame> {
        Some(&self.frames[tree.node(id).frame]).filter(|frame| frame.node == id)
    }

    pub fn call(&self, id: NodeId) -> Option<&CalledTree> {
        self.calls.iter().find(|call| call.node == id)
    }

    pub fn call_mut(&mut self, id: NodeId) -> Option<&mut CalledTree> {
        self.calls.iter_mut().find(|call| call.node == id)
    }

    pub fn take_call(&mut self, id: NodeId) -> Option<CalledTree> {
        self.calls.iter().position(|call| call.node == id).map(|at| self.calls.remove(at))
    }
}
