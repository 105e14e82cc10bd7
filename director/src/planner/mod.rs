//! The planner: given rules over atoms and what each actor desires, the best thing to do in every reachable state.
//!
//! It knows nothing of the world. Atoms, rules and actors are numbers here.

mod graph;
mod plan;
mod problem;
mod race;
mod solve;

pub use graph::{MAX_STATES, Move, TooLarge};
pub use plan::{Choice, Plan, Verdict};
pub use problem::{Actor, Desire, Outcome, Problem, Rule, State, Test};
