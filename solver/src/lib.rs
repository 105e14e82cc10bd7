//! Casting: binding entities to the roles of a [`Pattern`], alone or jointly, and saying why not.
//!
//! From the bottom up, each importing only from those before it:
//!
//! - `pattern` is what the designer wrote, compiled, and `problem` is a pattern in a world, under rules.
//! - `candidates` says who may fill each role.
//! - `join` (everyday patterns), `search` (any pattern) and `sat` find casts, and `engine` chooses between them.
//! - `joint` casts several situations together, and `explain` says why there is no cast.
//! - `solve`, `newcomers`, `preview` and `anchors` are what other crates ask for.

mod anchors;
mod budget;
mod candidates;
mod cast;

mod engine;
mod explain;
mod join;
mod joint;
mod newcomers;
mod pattern;
mod preview;
mod problem;
mod sat;
mod search;
mod solution;
mod solve;

pub use anchors::list_required;
pub use budget::DEFAULT_BUDGET;
pub use cast::{Cast, Members};

pub use engine::is_impossible;
pub(crate) use explain::CastReply;
pub use explain::WhyNot;
pub use joint::{Chance, JointOutcome, JointRequest, JointVerdict, joint};
pub use newcomers::{Newcomers, cast_with_newcomers};
pub use pattern::{Condition, Pattern, PatternKeys, Role, RolePatternKeys, WholeCastKeys};
pub use preview::{Preview, preview, preview_briefly};
pub use problem::{Access, Blocker, CastProblem, Cooldown, Obstacle, Rules};
pub(crate) use solution::Solution;
pub use solution::{Mode, Status};
pub use solve::solve;

#[cfg(test)]
mod tests;
