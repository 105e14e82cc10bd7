//! The planner: given rules over atoms and what each actor desires, the best thing to do in every reachable state.
//!
//! It knows nothing of the world. Atoms, rules and actors are numbers here.

mod graph;
mod meter;
mod plan;
mod problem;
mod race;
mod search;
mod solve;
#[cfg(test)]
mod tests;

pub use graph::TooLarge;
pub use plan::{Decision, Policy};
pub use problem::{
    ActorChoice, AtomCounts, GroundDesire, GroundOutcome, GroundRule, PlanningProblem, RuleOwner, StateTest,
};
pub use search::PlanSearch;
