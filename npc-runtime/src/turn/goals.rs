//! What a `goal` node asks of the planner, which is in a higher crate.

use std::sync::Arc;

use world_model::{EntityId, Json, Name, Reads, Time, Value, World};

use crate::tree::Tree;

/// A `goal` node's question. It is asked at the start, when a tree ends, and at every other turn of its NPC.
pub struct GoalQuestion<'a> {
    /// That of the tree which holds the node.
    pub edition: &'a Name,
    pub goal: &'a Name,
    pub npc: EntityId,
    pub args: &'a [Value],
    /// Null at the start, and then whatever the planner left in it. It is stored with the node.
    pub memo: &'a mut Json,
    /// Whether the tree succeeded, if one has just ended.
    pub last: Option<bool>,
    /// A change in any of these brings the question again.
    pub reads: &'a mut Reads,
    /// The question comes again by this time, which the planner may bring forward.
    pub due: &'a mut Time,
}

/// The answer. Anything but the tree that is running, with the same arguments, stops that tree and is asked for again.
#[derive(Clone, Debug)]
pub enum GoalStep {
    Run {
        tree: Arc<Tree>,
        args: Vec<Value>,
    },
    Wait {
        until: Time,
    },
    Succeeded,
    /// With the reason.
    Failed(String),
}

/// Plans for `goal` nodes.
pub trait Goals {
    fn pursue(&self, world: &World, ask: GoalQuestion<'_>) -> GoalStep;
}

/// For a world with no planner: every goal fails.
pub struct NoGoals;

impl Goals for NoGoals {
    fn pursue(&self, _: &World, _: GoalQuestion<'_>) -> GoalStep {
        GoalStep::Failed("there is no planner".into())
    }
}
