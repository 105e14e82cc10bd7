//! `goal`: runs whatever tree the planner hands it, one after another.

use world_model::document::forms::Text;
use world_model::{Formula, Name, Node, Scope, Time, Value};

use crate::state::{CalledTree, NodeStage, TreeRun, Wake};
use crate::tree::{ChildWaits, EndsWhen, GoalCall, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Syntax, Traits};
use crate::turn::{Behaviour, GoalQuestion, GoalStep, Lookahead, NodeStatus, Tick, WHOLE};

/// What a question to the planner counts as.
const ASK_WORK: u32 = 200;

impl Syntax for GoalCall {
    const KINDS: &[NodeKind] = &[NodeKind::new::<Text>("goal", "Pursues a goal from `goals`: name(arguments).", read)];

    /// Its rules' trees are not known beforehand, so they are taken to write.
    fn traits(&self, _: ChildWaits) -> Traits {
        Traits { writes: true, ends: EndsWhen::ByPlan, ..Traits::lasting(None) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let (call, definitions) = (reader.scope.call(node, reader.diags)?, &reader.scope.schema().definitions);
    let Some(definition) = definitions.get("goals", &call.name) else {
        reader.diags.unknown(node, "goal", &call.name, definitions.section("goals").map(|(name, _)| name));
        return None;
    };
    // Mistakes in the goal itself are for its own reader to report.
    let params = Scope::read_params(definition.get("params"), &mut Default::default());
    let name = call.name.clone();
    draft.text = node.spelling().cloned();
    let args = call.arrange(&params, node, reader.diags)?;
    Some(NodeOp::GoalCall(GoalCall { goal: name, args, kept: reader.hidden("args", draft) }))
}

impl Behaviour for GoalCall {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        tick.goal(id, &self.goal, &self.args, self.kept)
    }

    fn foresee(&self, _: &mut Tick, _: NodeId, _: Lookahead) -> NodeStatus {
        NodeStatus::Running
    }
}

impl Tick<'_, '_> {
    fn goal(&mut self, id: NodeId, goal: &Name, args: &[Formula], kept: usize) -> NodeStatus {
        if self.begins(id) {
            match self.values::<Vec<_>>(args) {
                Ok(args) => self.state.variables[kept] = Value::list(args),
                Err(fault) => return self.fault(id, fault),
            }
            self.state.calls.push(CalledTree::new(id, None));
        }
        loop {
            let frame = *self.frame(id);
            let mut last = None;
            match frame.phase {
                NodeStage::Waiting if self.turn.waits_for(frame.until) => return NodeStatus::Running,
                NodeStage::Stopping if self.in_call(id, |inner| inner.stop(WHOLE)) == Some(false) => {
                    return NodeStatus::Running;
                }
                NodeStage::Stopping => self.set_rule(id, None),
                _ if self.rule(id).is_some() => {
                    let status = self.tick_call(id);
                    if status != NodeStatus::Running {
                        last = Some(status == NodeStatus::Success);
                        self.set_rule(id, None);
                    }
                }
                _ => {}
            }
            self.frame(id).phase = NodeStage::Running;
            let pursuit = self.ask(id, goal, kept, last);
            match (pursuit, self.rule(id)) {
                (GoalStep::Run { tree, args }, Some(run))
                    if tree.key() == run.tree.key() && self.same(&run.state.variables[1..], &args) =>
                {
                    return NodeStatus::Running;
                }
                (_, Some(_)) if self.turn.is_exhausted() => return NodeStatus::Running,
                (_, Some(_)) => self.frame(id).phase = NodeStage::Stopping,
                (GoalStep::Run { tree, args }, None) => {
                    self.set_rule(id, Some(TreeRun::new(&tree, self.turn.me, args)));
                    if self.turn.is_tired() {
                        self.hold_back(id);
                    }
                }
                (GoalStep::Wait { until }, None) => {
                    self.turn.waits_for(until.max(self.turn.now + Time::TICK));
                    return NodeStatus::Running;
                }
                (GoalStep::Succeeded, None) => {
                    self.end_call(id);
                    return NodeStatus::Success;
                }
                (GoalStep::Failed(reason), None) => {
                    self.end_call(id);
                    return self.mishap(id, format!("failed: {reason}"));
                }
            }
        }
    }

    /// Whether a tree has these arguments. One who has been removed is nobody, so a tree may use up its own target.
    fn same(&self, variables: &[Value], args: &[Value]) -> bool {
        let present = |value: &Value| self.turn.world.present(value.clone());
        variables.iter().take(args.len()).map(present).eq(args.iter().map(present))
    }

    fn rule(&self, id: NodeId) -> Option<&TreeRun> {
        self.state.call(id)?.run.as_ref()
    }

    fn set_rule(&mut self, id: NodeId, run: Option<TreeRun>) {
        if let Some(call) = self.state.call_mut(id) {
            call.run = run;
        }
    }

    fn ask(&mut self, id: NodeId, goal: &Name, kept: usize, last: Option<bool>) -> GoalStep {
        let Some(call) = self.state.calls.iter_mut().find(|call| call.node == id) else {
            return GoalStep::Failed("its plan was lost".into());
        };
        self.turn.spend(ASK_WORK);
        let (memo, args) = (&mut **call.memo.get_or_insert_default(), self.state.variables[kept].items());
        let (edition, npc, Wake { reads, due }) = (self.tree.edition(), self.turn.me, &mut self.turn.wake);
        self.turn.goals.pursue(self.turn.world, GoalQuestion { edition, goal, npc, args, memo, last, reads, due })
    }
}
