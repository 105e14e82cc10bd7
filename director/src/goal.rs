//! Goals: the planner behind an NPC's `goal` node.

use std::sync::Arc;

use npc_runtime::{GoalQuestion, GoalStep, Library, Tree, TreeKind};
use serde::{Deserialize, Serialize};
use world_model::document::Keys;
use world_model::document::forms::Period;
use world_model::{Diagnostics, Json, Node, Reads, Schema, Scope, Time, Value, World};

use crate::frame::{Parameters, present};
use crate::model::{Attempt, GroundModel, Model, ModelKeys, ModelKind, PlannerMemory, RuleActionKeys};
use crate::planner::ActorChoice;
use crate::quota::Quota;

/// After so many rules that succeed with no time passing, it pauses.
const STEPS_IN_AN_INSTANT: u32 = 64;
/// How many instants it looks ahead at a time. If its deadline is further off, it waits that long and looks again.
const LOOKS_AHEAD: usize = 400;

world_model::keys! {
    pub struct GoalKeys {
        /// It fails if it still has a step to choose after this long. Default: 1h more than its waits.
        timeout: Period,
        ..model: ModelKeys,
    }
}

pub(crate) struct Goal {
    pub(crate) model: Model<Arc<Tree>>,
    timeout: Time,
    /// Whether it waits for a failed rule to come back. The time added for written waits is not for that.
    awaits_retries: bool,
    /// How often a rule may succeed after the deadline and put it off. None if the designer gave the `timeout`.
    most_extensions: usize,
}

/// One NPC's pursuit. His brain stores it with the node.
#[derive(Default, Serialize, Deserialize)]
struct GoalState {
    deadline: Time,
    memory: PlannerMemory,
    /// With the digest of the atoms that the rule leaves alone, as they were last seen.
    underway: Option<(Attempt, u64)>,
    quota: Quota,
    #[serde(default)]
    extensions: usize,

    /// While no way is left: how long it means to wait, and whether it has seen that there will be one then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hope: Option<(Time, bool)>,
}

impl Goal {
    pub(crate) fn read(node: &Node, schema: &Arc<Schema>, library: &Library, diags: &mut Diagnostics) -> Self {
        let keys = GoalKeys::of(node, diags);
        let nothing = Node::from_json(&serde_json::json!({"wait": 0}));
        let tree = |rule: &RuleActionKeys, params: &Parameters, diags: &mut Diagnostics| {
            if rule.run.is_none() && (rule.node.is_map() || rule.node.is_null()) {
                diags.missing(rule.node, "run");
            }
            let (key, run) = (format!("{}/run", &rule.node.path()[1..]), rule.run.unwrap_or(&nothing));
            // A tree has its own `self`.
            library.tree(&key, run, &Scope::new(schema), &params.0[1..], TreeKind::Plain, diags)
        };
        let model = Model::read(&keys.model, ModelKind::Goal, schema, diags, tree);
        let trees = model.rules.iter().filter_map(|rule| rule.action.as_ref());
        let usual = trees.fold(Time::HOUR, |sum, tree| sum + tree.literal_waits());
        let awaits_retries = model.retry < keys.timeout.unwrap_or(Time::HOUR);
        let most_extensions = if keys.timeout.is_some() { 0 } else { model.rules.len() };
        Self { model, timeout: keys.timeout.unwrap_or(usual), awaits_retries, most_extensions }
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.model.rules.iter().filter_map(|rule| rule.action.as_ref())
    }

    pub(crate) fn pursue(&self, world: &World, ask: GoalQuestion) -> GoalStep {
        let args: Vec<Value> = [Value::Entity(ask.npc)].into_iter().chain(ask.args.iter().cloned()).collect();
        if args.len() != self.model.params.0.len() {
            return GoalStep::Failed("its parameters have changed".into());
        }
        let fresh = || GoalState { deadline: world.now() + self.timeout, ..GoalState::default() };
        let mut memo = GoalState::deserialize(&*ask.memo).unwrap_or_else(|_| fresh());
        let (args, gone) = (present(&args, world), |entity| !world.exists(entity));
        memo.memory.forget(&gone, args.contains(&Value::default()));
        memo.underway.iter_mut().for_each(|(attempt, _)| attempt.rule.forget(&gone));
        let pursuit = self.decide(world, &args, &mut memo, ask.last, ask.reads).unwrap_or_else(GoalStep::Failed);
        *ask.memo = serde_json::to_value(&memo).unwrap_or(Json::Null);
        pursuit
    }

    fn decide(
        &self,
        world: &World,
        args: &[Value],
        memo: &mut GoalState,
        last: Option<bool>,
        reads: &mut Reads,
    ) -> Result<GoalStep, String> {
        let (model, now) = (&self.model, world.now());
        let mut look =
            |memory: &PlannerMemory| GroundModel::new(model, args, memory, world, reads).map_err(|why| why.to_string());
        if let Some(succeeded) = last
            && let Some((mut attempt, _)) = memo.underway.take()
        {
            let concluded = succeeded && attempt.conclude(model, args, &mut memo.memory, None, world);
            if !concluded || !attempt.went_well(&look(&memo.memory)?, &mut memo.memory) {
                memo.memory.put_aside(attempt.rule, now + model.retry);
                // Failures cannot go round in a circle, and many targets may fail at once.
                memo.quota = Quota::default();
            } else if now >= memo.deadline && memo.extensions < self.most_extensions {
                // A long walk or a computed wait has used up the default time.
                (memo.deadline, memo.extensions) = (now + self.timeout, memo.extensions + 1);
            }
        }
        let recall = memo.memory.recall(now);
        let mut ground = look(&memo.memory)?;
        // What a tree itself brings about, and efforts that shift as he walks, are no reason to drop it halfway.
        if let Some((attempt, seen)) = &memo.underway
            && *seen == ground.digest_beside(model, &attempt.rule)
            && let Some(run) = self.run(attempt, args)
        {
            return Ok(run);
        }
        if let Some(ending) = ground.problem.ending(&ground.state) {
            let name = &model.desires[ground.desires[ending].0].name;
            let wanted = ground.problem.desires[ending].worth[0] > 0.0;
            return if wanted { Ok(GoalStep::Succeeded) } else { Err(format!("it ended in `{name}`")) };
        }
        if now >= memo.deadline {
            return Err(format!("it was not reached within {}", self.timeout));
        }
        let verdict = ground.pass_over_failures(model, &memo.memory).and_then(|()| ground.verdict(model));
        let (choice, before) = (verdict.map_err(|why| why.to_string())?.choice, memo.underway.take());
        let hope = memo.hope.take();
        let Some(rule) = ground.rule(choice) else {
            if choice == ActorChoice::Rest {
                memo.hope = self.hope(world, args, memo, hope, reads.clock);
                memo.hope.ok_or("no way is left that is worth its effort")?;
            }
            return Ok(GoalStep::Wait { until: memo.hope.map_or(memo.deadline, |(until, _)| until).min(recall) });
        };
        let attempt = match before {
            Some((attempt, _)) if attempt.rule == *rule => attempt,
            _ if memo.quota.take(now, STEPS_IN_AN_INSTANT) => Attempt::new(rule.clone(), &ground),
            _ => return Ok(GoalStep::Wait { until: now.next_multiple(world.schema().settings.recheck) }),
        };
        let run = self.run(&attempt, args).ok_or("its rules have changed")?;
        memo.underway = Some((attempt, ground.digest_beside(model, rule)));
        Ok(run)
    }

    /// Looks for an instant before the deadline at which time alone will have opened a way: a failed rule is back, or
    /// the clock, drift or an expiry has changed what the model reads. `timed` is whether it reads the clock.
    fn hope(
        &self,
        world: &World,
        args: &[Value],
        memo: &GoalState,
        old: Option<(Time, bool)>,
        timed: bool,
    ) -> Option<(Time, bool)> {
        let opens = |ahead: &mut World, memory: &mut PlannerMemory, time: Time| {
            ahead.advance_to(time);
            let recall = memory.recall(time);
            let ground = GroundModel::new(&self.model, args, memory, ahead, &mut Reads::default());
            let verdict =
                ground.and_then(|ground| Ok((ground.verdict(&self.model)?, ground.problem.ending(&ground.state))));
            let open = verdict.is_ok_and(|(verdict, ending)| match ending {
                Some(_) => verdict.value > 0.0,
                None => verdict.choice != ActorChoice::Rest,
            });
            (open, recall)
        };
        if let Some((until, seen)) = old.filter(|(until, _)| *until > world.now())
            && (!seen || opens(&mut world.clone(), &mut memo.memory.clone(), until).0)
        {
            return old;
        }
        let (mut ahead, mut memory) = (world.clone(), memo.memory.clone());
        let (mut time, mut recall) = (world.now(), memory.recall(world.now()));
        let last = if self.awaits_retries { memo.deadline } else { memo.deadline.min(recall) } - Time::TICK;
        for _ in 0..LOOKS_AHEAD {
            if time >= last {
                return None;
            }
            let recheck = if timed { time.next_multiple(world.schema().settings.recheck) } else { Time::NEVER };
            time = recall.min(recheck).min(last);
            let open;
            (open, recall) = opens(&mut ahead, &mut memory, time);
            if open {
                return Some((time, true));
            }
        }
        Some((time, false))
    }

    fn run(&self, attempt: &Attempt, args: &[Value]) -> Option<GoalStep> {
        let (_, tree) = self.model.action(&attempt.rule)?;
        Some(GoalStep::Run { tree: tree.clone(), args: attempt.rule.frame(&args[1..]) })
    }
}
