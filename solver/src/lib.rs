//! Casting: binding entities to the roles of a [`Pattern`], alone or jointly, and saying why not.
//!
//! A pattern's conditions are lowered to `term`s and split into the clauses of a `plan`. `direct`, `search` and `sat` are
//! the engines, `engine` chooses between them, and `verify` has the last word on every cast. `joint` and `explain` are built
//! on those.

mod budget;
mod cast;
mod criteria;
mod direct;
mod division;
mod engine;
mod explain;
mod joint;
mod merit;
mod narrowed;
mod packing;
mod pattern;
mod plan;
mod preview;
mod problem;
mod rules;
mod sat;
mod search;
mod solution;
mod stretch;
mod term;
mod verify;

pub use budget::{DEFAULT_BUDGET, JOINT_BUDGET};
pub use cast::{Cast, Members};
pub use division::Division;
pub use engine::{is_impossible, solve};
pub use explain::{Cited, Funnel, Miss, Repair, Sieve, WhyNot, why_not};
pub use joint::{Chance, Entry, Outcome, Verdict, joint};
pub use pattern::{Condition, Pattern, PatternKeys, Role, RolePatternKeys, WholeCastKeys};
pub use preview::{CastReply, PlanReply, PlanStep, Preview, preview, preview_briefly};
pub use problem::Problem;
pub use rules::{Access, Blocker, Cooldown, Obstacle, Rules};
pub use solution::{Mode, Solution, Status};

#[cfg(test)]
mod tests;
