use super::graph::{Graph, Move, TooLarge};
use super::problem::{Problem, State};
use super::solve::{Outlook, Solver};

/// What an actor prefers in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Nothing to come is better than this state.
    Rest,
    /// Chance or the others will do better than he could.
    Wait,
    /// Use the rule with this number.
    Act(usize),
}

/// What a state is worth to an actor, and what he does there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub value: f64,
    pub choice: Choice,
    /// False if planning stopped early in this state or in one that it leads to.
    pub settled: bool,
}

/// A preferred action for every state that can be reached from the first, which has number 0.
///
/// What it says of a state does not depend on which state was first, so a plan may be kept as a cache.
#[derive(Debug)]
pub struct Plan {
    graph: Graph,
    outlooks: Vec<Outlook>,
    /// For each state.
    settled: Vec<bool>,
}

impl Plan {
    pub fn new(problem: &Problem, first: &[u8]) -> Result<Self, TooLarge> {
        let graph = Graph::expand(problem, first)?;
        let Solver { outlooks, settled, .. } = Solver::run(problem, &graph)?;
        Ok(Self { graph, outlooks, settled })
    }

    pub fn states(&self) -> &[State] {
        &self.graph.states
    }

    /// A state's number, if it is in the graph.
    pub fn find(&self, state: &[u8]) -> Option<usize> {
        self.graph.numbers.get(state).copied()
    }

    pub fn moves(&self, state: usize) -> &[Move] {
        &self.graph.moves[state]
    }

    pub fn verdict(&self, actor: usize, state: usize) -> Verdict {
        let outlook = &self.outlooks[actor];
        Verdict { value: outlook.values[state], choice: outlook.choices[state], settled: self.settled[state] }
    }

    /// False if the actors kept outguessing each other, or values were still creeping, when the planner stopped.
    pub fn settled(&self) -> bool {
        self.settled[0]
    }
}
