//! The planner: given rules over atoms and what each actor desires, the best thing to do in every reachable state.
//!
//! It knows nothing of the world. Atoms, rules and actors are numbers here.

mod graph;
mod plan;
mod problem;
mod race;
mod search;
mod solve;
#[cfg(test)]
mod tests;

pub use graph::TooLarge;
pub use plan::{ActorChoice, Decision, Policy};
pub use problem::{AtomCounts, GroundDesire, GroundOutcome, GroundRule, PlanningProblem, RuleOwner, StateTest};
pub use search::PlanSearch;
