//! What plots and goals share: atoms, rules and desires as content writes them, and how they meet the world.
//!
//! A `Model` has parameters and expressions. A `GroundModel` has them filled in from the world as it is, which gives the planner
//! a problem and the present state.

mod atom;
mod attempt;
mod cache;
mod context;
mod deliberation;
mod desire;
mod ground;
mod instance;
mod learners;
mod learning;
mod memory;
mod premise;
mod rule;
mod spec;

pub(crate) use attempt::Attempt;
pub(crate) use context::ModelKind;
pub(crate) use deliberation::{Deliberation, Planner, PlannerLoad, Undecided};
pub(crate) use ground::{GroundModel, Unplannable};
pub(crate) use instance::Instance;
pub(crate) use learners::Learners;
pub use learning::LearntView;
pub(crate) use learning::{Experience, Experiences};
pub(crate) use memory::PlannerMemory;
pub(crate) use rule::{RuleActionKeys, SceneRequestKeys};
pub(crate) use spec::{Model, ModelKeys};
