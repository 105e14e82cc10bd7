use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::meter::Meter;
use super::problem::{AtomCounts, PlanningProblem};

/// The most states that a graph may have.
pub const MAX_STATES: usize = 10_000;
const MAX_EDGES: usize = 200_000;
/// What it costs to build them.
const STATE_WORK: usize = 100;
const EDGE_WORK: usize = 40;

/// Why the planner refuses a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum TooLarge {
    #[error("its graph has more than {MAX_STATES} states")]
    States,
    #[error("its graph has more than {MAX_EDGES} edges")]
    Edges,
    #[error("its values do not settle within the planner's budget")]
    Work,
}

/// A rule that applies in a state.
#[derive(Clone, Debug)]
pub struct Move {
    pub rule: usize,
    /// For each outcome, the number of the state that it leads to, and its probability.
    pub leads: Vec<(usize, f64)>,
}

/// Every state that can be reached from the first, which has number 0.
#[derive(Debug)]
pub(super) struct StateGraph {
    pub(super) states: Vec<AtomCounts>,
    pub(super) numbers: FxHashMap<AtomCounts, usize>,
    pub(super) moves: Vec<Vec<Move>>,
}

impl StateGraph {
    pub(super) async fn expand(problem: &PlanningProblem, first: &[u8], meter: &Meter) -> Result<Self, TooLarge> {
        let mut graph = Self { states: Vec::new(), numbers: FxHashMap::default(), moves: Vec::new() };
        graph.number(first.to_vec())?;
        let mut edges = 0;
        while let Some(state) = graph.states.get(graph.moves.len()).cloned() {
            let moves =
                if problem.ending(&state).is_some() { Vec::new() } else { graph.moves_from(problem, &state)? };
            let leads = moves.iter().map(|step| step.leads.len()).sum::<usize>();
            meter.spend(STATE_WORK + 2 * (problem.rules.len() + problem.desires.len()) + EDGE_WORK * leads).await;
            edges += leads;
            if edges > MAX_EDGES {
                return Err(TooLarge::Edges);
            }
            graph.moves.push(moves);
        }
        Ok(graph)
    }

    fn moves_from(&mut self, problem: &PlanningProblem, state: &[u8]) -> Result<Vec<Move>, TooLarge> {
        let (here, mut moves) = (self.moves.len(), Vec::new());
        for (number, rule) in problem.rules.iter().enumerate().filter(|(_, rule)| rule.test.passes(state)) {
            let total: f64 = rule.outcomes.iter().map(|outcome| outcome.weight).sum();
            let mut leads = Vec::new();
            for outcome in &rule.outcomes {
                leads.push((self.number(problem.after(state, outcome))?, outcome.weight / total));
            }
            // A rule that can change nothing is no move, and so races nobody.
            if leads.iter().any(|(to, _)| *to != here) {
                moves.push(Move { rule: number, leads });
            }
        }
        Ok(moves)
    }

    fn number(&mut self, state: AtomCounts) -> Result<usize, TooLarge> {
        if let Some(&number) = self.numbers.get(&state) {
            return Ok(number);
        }
        if self.states.len() == MAX_STATES {
            return Err(TooLarge::States);
        }
        self.numbers.insert(state.clone(), self.states.len());
        self.states.push(state);
        Ok(self.states.len() - 1)
    }

    /// The groups of states that lead to each other, each after those that it leads to. A group is ordered by its
    /// atoms, so that its values come out the same to the last bit from whichever state the graph was expanded.
    pub(super) fn components(&self) -> Vec<Vec<usize>> {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in &self.states {
            graph.add_node(());
        }
        for (from, moves) in self.moves.iter().enumerate() {
            for (to, _) in moves.iter().flat_map(|step| &step.leads) {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(*to), ());
            }
        }
        let ordered = |nodes: Vec<NodeIndex>| {
            let mut states: Vec<usize> = nodes.into_iter().map(NodeIndex::index).collect();
            states.sort_by(|a, b| self.states[*b].cmp(&self.states[*a]));
            states
        };
        // Unlike `tarjan_scc`, this one does not recurse.
        petgraph::algo::kosaraju_scc(&graph).into_iter().map(ordered).collect()
    }
}
