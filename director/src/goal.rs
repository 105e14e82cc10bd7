//! Goals: the planner behind an NPC's `goal` node.

use std::sync::Arc;

use npc_runtime::{GoalQuestion, GoalStep, Library, Tree, TreeKind};
use serde::{Deserialize, Serialize};
use world_model::document::Keys;
use world_model::document::forms::Period;
use world_model::{Diagnostics, Json, Node, Reads, Schema, Scope, Time, Value, World};

use crate::frame::{Parameters, present};
use crate::model::{
    Attempt, Deliberation, Experience, Experiences, GroundModel, Model, ModelKeys, ModelKind, Planner, PlannerLoad,
    PlannerMemory, RuleActionKeys, Undecided,
};
use crate::planner::ActorChoice;
use crate::quota::Quota;

/// After so many rules that succeed with no time passing, it pauses.
const STEPS_IN_AN_INSTANT: u32 = 64;
/// How many instants it looks ahead at a time. If its deadline is further off, it waits that long and looks again.
const LOOKS_AHEAD: usize = 400;
/// What each of those counts as in the planner's work, besides its plan.
const LOOK_WORK: u64 = 2_500;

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
    /// While it waits for the planner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deliberation: Option<Deliberation>,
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

    pub(crate) fn pursue(
        &self,
        world: &World,
        load: &mut PlannerLoad,
        experiences: &mut Experiences,
        mut ask: GoalQuestion,
    ) -> GoalStep {
        let args: Vec<Value> = [Value::Entity(ask.npc)].into_iter().chain(ask.args.iter().cloned()).collect();
        if args.len() != self.model.params.0.len() {
            return GoalStep::Failed("its parameters have changed".into());
        }
        let fresh = || GoalState { deadline: world.now() + self.timeout, ..GoalState::default() };
        let mut memo = GoalState::deserialize(&*ask.memo).unwrap_or_else(|_| fresh());
        let (args, gone) = (present(&args, world), |entity| !world.exists(entity));
        memo.memory.forget(&gone, args.contains(&Value::default()));
        memo.underway.iter_mut().for_each(|(attempt, _)| attempt.rule.forget(&gone));
        let mut planner = Planner { model: &self.model, load, world };
        let pursuit =
            self.decide(&mut planner, &args, (&mut memo, experiences), &mut ask).unwrap_or_else(GoalStep::Failed);
        *ask.memo = serde_json::to_value(&memo).unwrap_or(Json::Null);
        pursuit
    }

    fn decide(
        &self,
        planner: &mut Planner<Arc<Tree>>,
        args: &[Value],
        (memo, experiences): (&mut GoalState, &mut Experiences),
        GoalQuestion { goal, last, reads, due, .. }: &mut GoalQuestion,
    ) -> Result<GoalStep, String> {
        let (model, world, now) = (&self.model, planner.world, planner.world.now());
        let mut look =
            |memory: &PlannerMemory| GroundModel::new(model, args, memory, world, reads).map_err(|why| why.to_string());
        if let Some(succeeded) = *last
            && let Some((mut attempt, _)) = memo.underway.take()
        {
            let outcome = succeeded.then(|| attempt.conclude(model, args, &mut memo.memory, None, world)).flatten();
            let went_well = outcome.is_some() && attempt.went_well(&look(&memo.memory)?, &mut memo.memory);
            let result = (outcome.filter(|_| went_well), now - attempt.began);
            Experience::record(experiences, (goal, model), (&attempt.rule, args), result, world);
            if !went_well {
                memo.memory.put_aside(attempt.rule, now + model.retry);
                // Failures cannot go round in a circle, and many targets may fail at once.
                memo.quota = Quota::default();
            } else if now >= memo.deadline && memo.extensions < self.most_extensions {
                // A long walk or a computed wait has used up the default time.
                (memo.deadline, memo.extensions) = (now + self.timeout, memo.extensions + 1);
            }
        }
        memo.memory.experiences = experiences.iter().filter(|one| one.goal == **goal).cloned().collect();
        let recall = memo.memory.recall(now);
        let mut ground = look(&memo.memory)?;
        // What a tree itself brings about, and efforts that shift as he walks, are no reason to drop it halfway.
        if let Some((attempt, seen)) = &memo.underway
            && *seen == ground.digest_beside(model, &attempt.rule)
            && let Some(run) = self.run(attempt, args)
        {
            memo.deliberation = None;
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
        let (verdict, is_stale) = match planner.decide(&mut ground, &memo.memory, &mut memo.deliberation) {
            Ok(decided) => decided,
            Err(Undecided::Refused(why)) => return Err(why.to_string()),
            Err(Undecided::Until(time)) => {
                // Meanwhile he goes on with what he is doing.
                **due = time.min(**due);
                let run = memo.underway.as_ref().and_then(|(attempt, _)| self.run(attempt, args));
                return Ok(run.unwrap_or(GoalStep::Wait { until: time.min(memo.deadline) }));
            }
        };
        reads.clock |= is_stale;
        let (choice, before) = (verdict.choice, memo.underway.take());
        let hope = memo.hope.take();
        let Some(rule) = ground.rule(choice) else {
            if choice == ActorChoice::Rest {
                memo.hope = self.hope(planner, args, memo, hope, reads.clock);
                memo.hope.ok_or("no way is left that is worth its effort")?;
            }
            return Ok(GoalStep::Wait { until: memo.hope.map_or(memo.deadline, |(until, _)| until).min(recall) });
        };
        let attempt = match before {
            Some((attempt, _)) if attempt.rule == *rule => attempt,
            _ if memo.quota.take(now, STEPS_IN_AN_INSTANT) => Attempt::new(rule.clone(), &ground, now),
            _ => return Ok(GoalStep::Wait { until: now.next_multiple(world.schema().settings.recheck) }),
        };
        let run = self.run(&attempt, args).ok_or("its rules have changed")?;
        memo.underway = Some((attempt, ground.digest_beside(model, rule)));
        Ok(run)
    }

    /// Looks for an instant before the deadline at which time alone will have opened a way: a failed rule is back, or
    /// the clock, drift or an expiry has changed what the model reads. `timed` is whether it reads the clock.
    ///
    /// Where the planner has no room for more, it looks again soon.
    fn hope(
        &self,
        planner: &mut Planner<Arc<Tree>>,
        args: &[Value],
        memo: &GoalState,
        old: Option<(Time, bool)>,
        timed: bool,
    ) -> Option<(Time, bool)> {
        let world = planner.world;
        let mut opens = |ahead: &mut World, memory: &mut PlannerMemory, time: Time| {
            planner.load.take(LOOK_WORK, world).then_some(())?;
            ahead.advance_to(time);
            let recall = memory.recall(time);
            let Ok(mut ground) = GroundModel::new(&self.model, args, memory, ahead, &mut Reads::default()) else {
                return Some((false, recall));
            };
            let open = match planner.decide_at_once(&mut ground) {
                Ok(verdict) if ground.problem.ending(&ground.state).is_some() => verdict.value > 0.0,
                Ok(verdict) => verdict.choice != ActorChoice::Rest,
                Err(Undecided::Refused(_)) => false,
                Err(Undecided::Until(_)) => return None,
            };
            Some((open, recall))
        };
        if let Some((until, seen)) = old.filter(|(until, _)| *until > world.now())
            && (!seen || opens(&mut world.clone(), &mut memo.memory.clone(), until).is_none_or(|(open, _)| open))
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
            match opens(&mut ahead, &mut memory, time) {
                Some((true, _)) => return Some((time, true)),
                Some((false, next)) => recall = next,
                None => return Some((time.min(world.now() + world.schema().settings.recheck), false)),
            }
        }
        Some((time, false))
    }

    fn run(&self, attempt: &Attempt, args: &[Value]) -> Option<GoalStep> {
        let (_, tree) = self.model.action(&attempt.rule)?;
        Some(GoalStep::Run { tree: tree.clone(), args: attempt.rule.frame(&args[1..]) })
    }
}
