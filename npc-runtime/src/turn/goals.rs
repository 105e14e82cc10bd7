//! The `goal` node, which runs whatever tree a planner on a higher floor hands it.

use std::sync::Arc;

use world_model::{EntityId, Formula, Json, Name, Reads, Time, Value, World};

use super::stop::WHOLE;
use super::{Status, Tick};
use crate::state::{Call, Phase, Run};
use crate::tree::{NodeId, Tree};

/// What a question to the planner counts as.
const ASK_WORK: u32 = 200;

/// A `goal` node's question. It is asked at the start, when a tree ends, and at every other turn of its NPC.
pub struct GoalAsk<'a> {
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
}

/// The answer. Anything but the tree that is running, with the same arguments, stops that tree and is asked for again.
#[derive(Clone, Debug)]
pub enum Pursuit {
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
    fn pursue(&self, world: &World, ask: GoalAsk<'_>) -> Pursuit;
}

/// For a world with no planner: every goal fails.
pub struct NoGoals;

impl Goals for NoGoals {
    fn pursue(&self, _: &World, _: GoalAsk<'_>) -> Pursuit {
        Pursuit::Failed("there is no planner".into())
    }
}

impl Tick<'_, '_> {
    pub(super) fn goal(&mut self, id: NodeId, goal: &Name, args: &[Formula], kept: usize) -> Status {
        if self.begins(id) {
            match self.values::<Vec<_>>(args) {
                Ok(args) => self.state.variables[kept] = Value::list(args),
                Err(fault) => return self.fault(id, fault),
            }
            self.state.calls.push(Call::new(id, None));
        }
        loop {
            let frame = *self.frame(id);
            let mut last = None;
            match frame.phase {
                Phase::Waiting if self.turn.waits_for(frame.until) => return Status::Running,
                Phase::Stopping if self.in_call(id, |inner| inner.stop(WHOLE)) == Some(false) => {
                    return Status::Running;
                }
                Phase::Stopping => self.set_rule(id, None),
                _ if self.rule(id).is_some() => {
                    let status = self.tick_call(id);
                    if status != Status::Running {
                        last = Some(status == Status::Success);
                        self.set_rule(id, None);
                    }
                }
                _ => {}
            }
            self.frame(id).phase = Phase::Running;
            let pursuit = self.ask(id, goal, kept, last);
            match (pursuit, self.rule(id)) {
                (Pursuit::Run { tree, args }, Some(run))
                    if tree.key() == run.tree.key() && self.same(&run.state.variables[1..], &args) =>
                {
                    return Status::Running;
                }
                (_, Some(_)) if self.turn.is_exhausted() => return Status::Running,
                (_, Some(_)) => self.frame(id).phase = Phase::Stopping,
                (Pursuit::Run { tree, args }, None) => {
                    self.set_rule(id, Some(Run::new(&tree, self.turn.me, args)));
                    if self.turn.is_tired() {
                        self.hold_back(id);
                    }
                }
                (Pursuit::Wait { until }, None) => {
                    self.turn.waits_for(until.max(self.turn.now + Time::TICK));
                    return Status::Running;
                }
                (Pursuit::Succeeded, None) => {
                    self.end_call(id);
                    return Status::Success;
                }
                (Pursuit::Failed(reason), None) => {
                    self.end_call(id);
                    return self.mishap(id, format!("failed: {reason}"));
                }
            }
        }
    }

    /// Whether a tree has these arguments. One who has been removed is nobody, so a tree may use up its own target.
    fn same(&self, variables: &[Value], args: &[Value]) -> bool {
        let present = |value: &Value| Some(value.entity()).filter(|entity| self.turn.world.exists(*entity));
        variables.iter().take(args.len()).map(present).eq(args.iter().map(present))
    }

    fn rule(&self, id: NodeId) -> Option<&Run> {
        self.state.call(id)?.run.as_ref()
    }

    fn set_rule(&mut self, id: NodeId, run: Option<Run>) {
        if let Some(call) = self.state.call_mut(id) {
            call.run = run;
        }
    }

    fn ask(&mut self, id: NodeId, goal: &Name, kept: usize, last: Option<bool>) -> Pursuit {
        let Some(call) = self.state.calls.iter_mut().find(|call| call.node == id) else {
            return Pursuit::Failed("its plan was lost".into());
        };
        self.turn.spend(ASK_WORK);
        let (memo, args) = (&mut **call.memo.get_or_insert_default(), self.state.variables[kept].items());
        let (edition, npc, reads) = (self.tree.edition(), self.turn.me, &mut self.turn.wake.reads);
        self.turn.goals.pursue(self.turn.world, GoalAsk { edition, goal, npc, args, memo, last, reads })
    }
}
