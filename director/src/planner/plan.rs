use serde::{Deserialize, Serialize};

use super::graph::{Move, StateGraph, TooLarge};
use super::meter::Meter;
use super::problem::{ActorChoice, AtomCounts, PlanningProblem};
use super::solve::{ActorValues, ValueSolver};

/// What a state is worth to an actor, and what he does there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub value: f64,
    pub choice: ActorChoice,
    /// False if planning stopped early in this state or in one that it leads to.
    pub settled: bool,
}

/// A preferred action for every state that can be reached from the first, which has number 0.
///
/// What it says of a state does not depend on which state was first.
#[derive(Debug)]
pub struct Policy {
    graph: StateGraph,
    actors: Vec<ActorValues>,
    /// For each state.
    settled: Vec<bool>,
}

impl Policy {
    pub(super) async fn make(problem: &PlanningProblem, first: &[u8], meter: &Meter) -> Result<Self, TooLarge> {
        let graph = StateGraph::expand(problem, first, meter).await?;
        let ValueSolver { actors, settled, .. } = ValueSolver::run(problem, &graph, meter).await?;
        Ok(Self { graph, actors, settled })
    }

    pub fn states(&self) -> &[AtomCounts] {
        &self.graph.states
    }

    /// A state's number, if it is in the graph.
    #[cfg(test)]
    pub fn find(&self, state: &[u8]) -> Option<usize> {
        self.graph.numbers.get(state).copied()
    }

    pub fn moves(&self, state: usize) -> &[Move] {
        &self.graph.moves[state]
    }

    pub fn verdict(&self, actor: usize, state: usize) -> Decision {
        let own = &self.actors[actor];
        Decision { value: own.values[state], choice: own.choices[state], settled: self.settled[state] }
    }

    /// False if the actors kept outguessing each other, or values were still creeping, when the planner stopped.
    pub fn settled(&self) -> bool {
        self.settled[0]
    }
}
