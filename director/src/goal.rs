//! Goals: the planner behind an NPC's `goal` node.

use std::sync::Arc;

use npc_runtime::{GoalAsk, Library, Pursuit, Tree, TreeKind};
use serde::{Deserialize, Serialize};
use world_model::{Diagnostics, Fields, Json, Node, Reads, Schema, Scope, Time, Value, World};

use crate::frame::Params;
use crate::model::{Attempt, Memory, Model, Purpose, Survey};
use crate::planner::Choice;
use crate::quota::Quota;

const STEPS_IN_AN_INSTANT: u32 = 64;

pub(crate) struct Goal {
    pub(crate) model: Model<Arc<Tree>>,
    timeout: Time,
}

/// One NPC's pursuit. His brain stores it with the node.
#[derive(Default, Serialize, Deserialize)]
struct Memo {
    deadline: Time,
    memory: Memory,
    /// With the digest of the atoms that the rule leaves alone, as they were last seen.
    underway: Option<(Attempt, u64)>,
    quota: Quota,
}

impl Goal {
    pub(crate) fn read(node: &Node, schema: &Arc<Schema>, library: &Library, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let nothing = Node::from_json(&serde_json::json!({"wait": 0}));
        let tree = |fields: &mut Fields, params: &Params, diags: &mut Diagnostics| {
            let (key, run) = (format!("{}/run", &fields.node().path()[1..]), fields.require("run").unwrap_or(&nothing));
            // A tree has its own `self`.
            library.tree(&key, run, &Scope::new(schema), &params.0[1..], TreeKind::Plain, diags)
        };
        let model = Model::read(&mut fields, Purpose::Goal, schema, diags, tree);
        let timeout = fields.get("timeout").and_then(|node| node.period(diags)).unwrap_or(Time::HOUR);
        fields.finish(diags);
        Self { model, timeout }
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.model.rules.iter().filter_map(|rule| rule.action.as_ref())
    }

    pub(crate) fn pursue(&self, world: &World, ask: GoalAsk) -> Pursuit {
        let args: Vec<Value> = [Value::Entity(ask.npc)].into_iter().chain(ask.args.iter().cloned()).collect();
        if args.len() != self.model.params.0.len() {
            return Pursuit::Failed("its parameters have changed".into());
        }
        let fresh = || Memo { deadline: world.now() + self.timeout, ..Memo::default() };
        let mut memo = Memo::deserialize(&*ask.memo).unwrap_or_else(|_| fresh());
        let pursuit = self.decide(world, &args, &mut memo, ask.last, ask.reads).unwrap_or_else(Pursuit::Failed);
        *ask.memo = serde_json::to_value(&memo).unwrap_or(Json::Null);
        pursuit
    }

    fn decide(
        &self,
        world: &World,
        args: &[Value],
        memo: &mut Memo,
        last: Option<bool>,
        reads: &mut Reads,
    ) -> Result<Pursuit, String> {
        let (model, now) = (&self.model, world.now());
        let mut look = |memory: &Memory| Survey::take(model, args, memory, world, reads).map_err(|why| why.to_string());
        if let Some(succeeded) = last
            && let Some((mut attempt, _)) = memo.underway.take()
        {
            let concluded = succeeded && attempt.conclude(model, args, &mut memo.memory, None, world);
            if !concluded || !attempt.went_well(&look(&memo.memory)?, &mut memo.memory) {
                memo.memory.put_aside(attempt.rule, now + model.retry);
            }
        }
        let recall = memo.memory.recall(now);
        let survey = look(&memo.memory)?;
        // What a tree itself brings about, and efforts that shift as he walks, are no reason to drop it halfway.
        if let Some((attempt, seen)) = &memo.underway
            && *seen == survey.digest_beside(model, &attempt.rule)
            && let Some(run) = self.run(attempt, args)
        {
            return Ok(run);
        }
        if let Some(ending) = survey.problem.ending(&survey.state) {
            let name = &model.desires[survey.desires[ending].0].name;
            let wanted = survey.problem.desires[ending].worth[0] > 0.0;
            return if wanted { Ok(Pursuit::Succeeded) } else { Err(format!("it ended in `{name}`")) };
        }
        if now >= memo.deadline {
            return Err(format!("it was not reached within {}", self.timeout));
        }
        let (choice, before) = (survey.verdict(model).map_err(|why| why.to_string())?.choice, memo.underway.take());
        let Some(rule) = survey.rule(choice) else {
            let wait = Pursuit::Wait { until: recall.min(memo.deadline) };
            return if choice == Choice::Wait {
                Ok(wait)
            } else {
                Err("no way is left that is worth its effort".into())
            };
        };
        let attempt = match before {
            Some((attempt, _)) if attempt.rule == *rule => attempt,
            _ if memo.quota.take(now, STEPS_IN_AN_INSTANT) => Attempt::new(rule.clone(), &survey),
            _ => return Err(format!("it took {STEPS_IN_AN_INSTANT} steps with no time passing")),
        };
        let run = self.run(&attempt, args).ok_or("its rules have changed")?;
        memo.underway = Some((attempt, survey.digest_beside(model, rule)));
        Ok(run)
    }

    fn run(&self, attempt: &Attempt, args: &[Value]) -> Option<Pursuit> {
        let (_, tree) = self.model.action(&attempt.rule)?;
        Some(Pursuit::Run { tree: tree.clone(), args: attempt.rule.frame(&args[1..]) })
    }
}
