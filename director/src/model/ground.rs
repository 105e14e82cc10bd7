use rustc_hash::FxHashMap;
use world_model::base::mix;
use world_model::{Eval, Formula, Name, Reads, Value, World};

use super::atom::Mention;
use super::instance::Instance;
use super::memory::PlannerMemory;
use super::premise::Premise;
use super::rule::ModelRule;
use super::spec::Model;
use crate::planner::{self, ActorChoice, AtomCounts, Decision, PlanningProblem, Policy, StateTest, TooLarge};

const MAX_ATOMS: usize = 256;
/// Of outcomes and desires together.
const MAX_INSTANCES: usize = 1_000;
/// In list items and evaluations.
const MAX_WORK: u64 = 1_000_000;
/// Rates, weights, efforts and desires are held to this, so that no sum overflows.
const HUGE: f64 = 1e12;

/// Why a model cannot be planned in this world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unplannable {
    #[error("its rules come to more than {MAX_ATOMS} atoms")]
    Atoms,
    #[error("its rules come to more than {MAX_INSTANCES} outcomes and desires")]
    Instances,
    #[error("its expressions visit more than {MAX_WORK} items")]
    Work,
    #[error(transparent)]
    Graph(TooLarge),
}

/// A model filled in from the world: the planner's problem, the present state, and what their numbers stand for.
pub(crate) struct GroundModel {
    pub(crate) problem: PlanningProblem,
    pub(crate) state: AtomCounts,
    pub(crate) atoms: Vec<Instance>,
    pub(crate) rules: Vec<Instance>,
    /// Each desire's number in the model, and its frame.
    pub(crate) desires: Vec<(usize, Vec<Value>)>,
}

struct Grounder<'a, A> {
    model: &'a Model<A>,
    args: &'a [Value],
    memory: &'a PlannerMemory,
    world: &'a World,
    reads: &'a mut Reads,
    numbers: FxHashMap<Instance, usize>,
    work: u64,
    instances: usize,
    ground: GroundModel,
}

impl GroundModel {
    /// Adds to `reads` all that it depends on, even if it is refused.
    pub(crate) fn new<A>(
        model: &Model<A>,
        args: &[Value],
        memory: &PlannerMemory,
        world: &World,
        reads: &mut Reads,
    ) -> Result<Self, Unplannable> {
        let problem = PlanningProblem { most: vec![], actors: model.actors.len(), rules: vec![], desires: vec![] };
        let ground = Self { problem, state: vec![], atoms: vec![], rules: vec![], desires: vec![] };
        let numbers = FxHashMap::default();
        let mut grounder = Grounder { model, args, memory, world, reads, numbers, work: 0, instances: 0, ground };
        for rule in &model.rules {
            for frame in grounder.frames(&rule.premise)? {
                grounder.add_rule(rule, &frame);
                grounder.check()?;
            }
        }
        for (number, desire) in model.desires.iter().enumerate() {
            for frame in grounder.frames(&desire.premise)? {
                grounder.add_desire(number, frame);
                grounder.check()?;
            }
        }
        Ok(grounder.ground)
    }

    /// Leaves out the rules that keep failing, as far as something is still left to do, so that each gets its turn.
    pub(crate) fn pass_over_failures<E>(
        &mut self,
        memory: &PlannerMemory,
        mut verdict: impl FnMut(&mut PlanningProblem, &[u8]) -> Result<Decision, E>,
    ) -> Result<(), E> {
        let failing: Vec<&Instance> = memory.last_resorts().filter(|rule| self.rules.contains(rule)).collect();
        if failing.is_empty() || !matches!(verdict(&mut self.problem, &self.state)?.choice, ActorChoice::Act(_)) {
            return Ok(());
        }
        for allowed in 0..failing.len() {
            let all = self.rules.iter().cloned().zip(self.problem.rules.iter().cloned());
            let (keys, rules) = all.filter(|(key, _)| !failing[allowed..].contains(&key)).unzip();
            let mut problem = PlanningProblem { rules, ..self.problem.clone() };
            if let ActorChoice::Act(_) = verdict(&mut problem, &self.state)?.choice {
                (self.rules, self.problem) = (keys, problem);
                break;
            }
        }
        Ok(())
    }

    /// The whole graph from the present state.
    pub(crate) fn plan(&self) -> Result<Policy, Unplannable> {
        Policy::new(&self.problem, &self.state).map_err(Unplannable::Graph)
    }

    /// The rule that a choice names.
    pub(crate) fn rule(&self, choice: ActorChoice) -> Option<&Instance> {
        if let ActorChoice::Act(rule) = choice { self.rules.get(rule) } else { None }
    }

    /// Of the atoms held, in whatever order they were met: for telling whether an action has changed anything.
    pub(super) fn digest(&self) -> u64 {
        self.digest_without(&[])
    }

    /// The same, but for the kinds of atom that a rule takes or gives.
    pub(crate) fn digest_beside<A>(&self, model: &Model<A>, rule: &Instance) -> u64 {
        let exchanges = model
            .action(rule)
            .into_iter()
            .flat_map(|(rule, _)| rule.outcomes.iter().map(|outcome| &outcome.exchange).chain([&rule.exchange]));
        let touched = exchanges.flat_map(|exchange| exchange.takes.iter().chain(&exchange.gives));
        self.digest_without(&touched.map(|mention| &model.atoms[mention.atom].name).collect::<Vec<_>>())
    }

    fn digest_without(&self, names: &[&Name]) -> u64 {
        let held = self.atoms.iter().zip(&self.state).filter(|(key, count)| **count > 0 && !names.contains(&&key.name));
        held.fold(0, |sum: u64, (key, count)| {
            let atom = key.args.iter().fold(key.name.digest(), |digest, entity| mix(digest, entity.index() as u64));
            sum.wrapping_add(mix(atom, (*count).into()))
        })
    }
}

impl<A> Grounder<'_, A> {
    fn check(&self) -> Result<(), Unplannable> {
        match () {
            () if self.work > MAX_WORK => Err(Unplannable::Work),
            () if self.ground.atoms.len() > MAX_ATOMS => Err(Unplannable::Atoms),
            () if self.instances > MAX_INSTANCES => Err(Unplannable::Instances),
            () => Ok(()),
        }
    }

    fn eval<T>(&mut self, frame: &[Value], evaluate: impl FnOnce(&mut Eval) -> T) -> T {
        let mut eval = Eval::new(self.world, frame).recording(self.reads);
        let value = evaluate(&mut eval);
        self.work += eval.work() + 1;
        value
    }

    fn number(&mut self, formula: &Formula, frame: &[Value]) -> f64 {
        self.eval(frame, |eval| eval.score(formula)).clamp(-HUGE, HUGE)
    }

    /// One for each instance.
    fn frames(&mut self, premise: &Premise) -> Result<Vec<Vec<Value>>, Unplannable> {
        let mut frames = vec![self.args.to_vec()];
        for list in &premise.lists {
            for frame in std::mem::take(&mut frames) {
                let items = self.eval(&frame, |eval| eval.evaluate(list)).unwrap_or_default();
                self.work += 10 * items.items().len() as u64;
                self.check()?;
                frames.extend(items.items().iter().map(|item| [&frame[..], std::slice::from_ref(item)].concat()));
            }
        }
        if let Some(condition) = &premise.condition {
            frames.retain(|frame| self.check().is_ok() && self.eval(frame, |eval| eval.holds(condition)));
        }
        self.check().map(|()| frames)
    }

    /// Their numbers; `None` if an argument reads a missing entity.
    fn atoms<'m>(&mut self, mentions: impl IntoIterator<Item = &'m Mention>, frame: &[Value]) -> Option<Vec<usize>> {
        mentions.into_iter().map(|mention| self.atom(mention, frame)).collect()
    }

    fn atom(&mut self, mention: &Mention, frame: &[Value]) -> Option<usize> {
        self.check().ok()?;
        let atoms = &self.model.atoms;
        let key = self.eval(frame, |eval| mention.key(atoms, eval)).ok()?;
        if let Some(number) = self.numbers.get(&key) {
            return Some(*number);
        }
        let atom = &atoms[mention.atom];
        let count = match &atom.follows {
            Some(formula) => {
                let value = self.eval(&key.frame(self.args), |eval| eval.evaluate(formula));
                (value.map_or(0.0, |value| value.number()) as u8).min(atom.max)
            }
            None => self.memory.count(atom, &key),
        };
        self.numbers.insert(key.clone(), self.ground.atoms.len());
        self.ground.atoms.push(key);
        self.ground.state.push(count);
        self.ground.problem.most.push(atom.max);
        Some(self.ground.atoms.len() - 1)
    }

    fn test(&mut self, premise: &Premise, also: &[Mention], frame: &[Value]) -> Option<StateTest> {
        let needs = self.atoms(premise.needs.iter().chain(also), frame)?;
        Some(StateTest { needs, unless: self.atoms(&premise.unless, frame)? })
    }

    /// A rule that is set aside or cannot happen still brings in its atoms, so that the state stays comparable.
    fn add_rule(&mut self, rule: &ModelRule<A>, frame: &[Value]) -> Option<()> {
        let test = self.test(&rule.premise, &rule.exchange.takes, frame)?;
        let mut outcomes = Vec::new();
        for outcome in &rule.outcomes {
            let takes = self.atoms(rule.exchange.takes.iter().chain(&outcome.exchange.takes), frame)?;
            let gives = self.atoms(rule.exchange.gives.iter().chain(&outcome.exchange.gives), frame)?;
            outcomes.push(planner::GroundOutcome { weight: self.number(&outcome.weight, frame), takes, gives });
        }
        self.instances += outcomes.len();
        let (mut effort, rate) = (self.number(&rule.effort, frame).max(0.0), self.number(&rule.rate, frame));
        let key =
            Instance { name: rule.name.clone(), args: frame[self.args.len()..].iter().map(Value::entity).collect() };
        if let Some(experience) = self.memory.experiences.iter().find(|one| one.rule == key) {
            let mut weights: Vec<_> = outcomes.iter().map(|outcome| outcome.weight.max(0.0)).collect();
            let failing = experience.adjust(self.model, &mut weights, &mut effort, self.world.now()).unwrap_or(0.0);
            outcomes.iter_mut().zip(weights).for_each(|(outcome, weight)| outcome.weight = weight);
            outcomes.push(planner::GroundOutcome { weight: failing, takes: Vec::new(), gives: Vec::new() });
        }
        outcomes.retain(|outcome| outcome.weight >= 1.0 / HUGE);
        let set_aside = self.memory.set_aside.iter().any(|(other, _)| *other == key);
        (rate >= 1.0 / HUGE && !outcomes.is_empty() && !set_aside).then(|| {
            self.ground.problem.rules.push(planner::GroundRule { by: rule.by, test, outcomes, effort, rate });
            self.ground.rules.push(key);
        })
    }

    fn add_desire(&mut self, number: usize, frame: Vec<Value>) -> Option<()> {
        let desire = &self.model.desires[number];
        let test = self.test(&desire.premise, &[], &frame)?;
        let mut worth = vec![0.0; self.model.actors.len()];
        for (actor, formula) in &desire.worth {
            worth[*actor] = self.number(formula, &frame);
        }
        self.instances += 1;
        self.ground.problem.desires.push(planner::GroundDesire { test, worth, ends: desire.ends });
        self.ground.desires.push((number, frame));
        Some(())
    }
}
