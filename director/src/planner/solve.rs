//! Values and choices, from the last states back to the first.
//!
//! Where states lead round in a circle, the actors answer each other's choices in turn until none changes his mind.

use super::graph::{Move, StateGraph, TooLarge};
use super::meter::Meter;
use super::problem::{ActorChoice, PlanningProblem, RuleOwner};
use super::race::Race;

/// Actors who still outguess each other after this many rounds always will.
const ROUNDS: usize = 12;
const SWEEPS: usize = 20_000;
/// In edges followed.
const BUDGET: usize = 100_000_000;
/// What one actor's look at a state costs, besides its edges.
const STATE_WORK: usize = 50;
const SETTLED: f64 = 1e-13;
const TIE: f64 = 1e-9;

/// One actor's view of every state.
#[derive(Clone, Debug)]
pub(super) struct ActorValues {
    pub(super) values: Vec<f64>,
    pub(super) choices: Vec<ActorChoice>,
    /// How long until he has nothing more to do or wait for. Of equally good ways he takes the quickest, which
    /// also keeps him out of circles that cost nothing.
    times: Vec<f64>,
}

pub(super) struct ValueSolver<'a> {
    problem: &'a PlanningProblem,
    graph: &'a StateGraph,
    desires: Vec<Vec<f64>>,
    budget: usize,
    meter: &'a Meter,
    pub(super) actors: Vec<ActorValues>,
    /// For each state.
    pub(super) settled: Vec<bool>,
}

fn within(tolerance: f64, a: f64, b: f64) -> bool {
    (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0)
}

impl<'a> ValueSolver<'a> {
    pub(super) async fn run(
        problem: &'a PlanningProblem,
        graph: &'a StateGraph,
        meter: &'a Meter,
    ) -> Result<Self, TooLarge> {
        let count = graph.states.len();
        let blank =
            ActorValues { values: vec![0.0; count], choices: vec![ActorChoice::Rest; count], times: vec![0.0; count] };
        let desires = graph.states.iter().map(|state| problem.desire(state)).collect();
        let actors = vec![blank; problem.actors];
        let mut solver = Self { problem, graph, desires, budget: BUDGET, meter, actors, settled: vec![true; count] };
        for states in graph.components() {
            solver.negotiate(&states).await?;
            let mut leads = states.iter().flat_map(|state| &graph.moves[*state]).flat_map(|step| &step.leads);
            if leads.any(|(to, _)| !solver.settled[*to]) {
                solver.unsettle(&states);
            }
        }
        Ok(solver)
    }

    /// The planner answers last, so his plan is the best against what the others are taken to do, agreed or not.
    async fn negotiate(&mut self, states: &[usize]) -> Result<(), TooLarge> {
        for _ in 0..ROUNDS {
            let mut changed = false;
            for actor in (0..self.problem.actors).rev() {
                changed |= self.answer(actor, states).await?;
            }
            if !changed || self.problem.actors == 1 {
                return Ok(());
            }
        }
        self.unsettle(states);
        Ok(())
    }

    /// Finds one actor's best choices, given the others'. Returns whether any changed.
    async fn answer(&mut self, actor: usize, states: &[usize]) -> Result<bool, TooLarge> {
        let mut races = Vec::new();
        for &state in states {
            let own = self.races(actor, state);
            // Dearer than following an edge, which also bounds the memory that races take.
            self.spend(20 * own.iter().map(|race| race.next.len()).sum::<usize>()).await?;
            self.meter.spend(STATE_WORK).await;
            races.push(own);
        }
        // Starting afresh from the desires matters: in a circle, an old value would hold itself up.
        let mut values = std::mem::take(&mut self.actors[actor].values);
        for &state in states {
            values[state] = self.desires[state][actor];
        }
        let worth = |race: &Race, values: &[f64]| race.expect(values) - race.effort;
        self.iterate(states, &races, &mut values, |races, old, values| {
            races.iter().map(|race| worth(race, values)).fold(old, f64::max)
        })
        .await?;

        let mut times = std::mem::take(&mut self.actors[actor].times);
        for (&state, races) in states.iter().zip(&mut races) {
            let content = within(TIE, values[state], self.desires[state][actor]);
            races.retain(|race| !content && within(TIE, worth(race, &values), values[state]));
            times[state] = 0.0;
        }
        let time = |race: &Race, times: &[f64]| race.time + race.expect(times);
        let least = |races: &[Race], times: &[f64]| races.iter().map(|race| time(race, times)).reduce(f64::min);
        self.iterate(states, &races, &mut times, |races, _, times| least(races, times).unwrap_or(0.0)).await?;

        let (own, mut changed) = (&mut self.actors[actor], false);
        for (&state, races) in states.iter().zip(&races) {
            let least = least(races, &times).unwrap_or(0.0);
            let quickest = races.iter().find(|race| time(race, &times) <= least * (1.0 + TIE));
            let choice = quickest.map_or(ActorChoice::Rest, |race| race.choice);
            changed |= std::mem::replace(&mut own.choices[state], choice) != choice;
        }
        (own.values, own.times) = (values, times);
        Ok(changed)
    }

    /// Waiting comes first, so that it wins a tie.
    fn races(&self, actor: usize, state: usize) -> Vec<Race> {
        let (problem, moves) = (self.problem, &self.graph.moves[state]);
        let happens = |step: &&Move| match problem.rules[step.rule].by {
            RuleOwner::Chance => true,
            RuleOwner::Agent(other) => {
                other != actor && self.actors[other].choices[state] == ActorChoice::Act(step.rule)
            }
        };
        let events: Vec<&Move> = moves.iter().filter(happens).collect();
        let own = moves.iter().filter(|step| problem.rules[step.rule].by == RuleOwner::Agent(actor));
        let actions = std::iter::once(None).chain(own.map(Some));
        actions.filter_map(|action| Race::new(problem, state, action, &events)).collect()
    }

    /// Updates each state's quantity from its races until none moves.
    async fn iterate(
        &mut self,
        states: &[usize],
        races: &[Vec<Race>],
        quantity: &mut [f64],
        update: impl Fn(&[Race], f64, &[f64]) -> f64,
    ) -> Result<(), TooLarge> {
        let edges: usize = races.iter().flatten().map(|race| race.next.len()).sum();
        for _ in 0..SWEEPS {
            self.spend(edges + states.len()).await?;
            let mut moved = false;
            for (&state, races) in states.iter().zip(races) {
                let new = update(races, quantity[state], quantity);
                moved |= !within(SETTLED, std::mem::replace(&mut quantity[state], new), new);
            }
            if !moved || states.len() == 1 {
                return Ok(());
            }
        }
        self.unsettle(states);
        Ok(())
    }

    fn unsettle(&mut self, states: &[usize]) {
        states.iter().for_each(|state| self.settled[*state] = false);
    }

    async fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.budget = self.budget.checked_sub(work).ok_or(TooLarge::Work)?;
        self.meter.spend(work).await;
        Ok(())
    }
}
