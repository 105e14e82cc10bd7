//! What plots and goals share: atoms, rules and desires as content writes them, and how they meet the world.
//!
//! A `Model` has parameters and expressions. A `Survey` fills them in from the world as it is, which gives the planner
//! a problem and the present state.

mod atom;
mod attempt;
mod cache;
mod context;
mod desire;
mod instance;
mod memory;
mod premise;
mod rule;
mod spec;
mod survey;

pub(crate) use attempt::Attempt;
pub(crate) use context::Purpose;
pub(crate) use instance::Key;
pub(crate) use memory::Memory;
pub(crate) use rule::{RuleActionKeys, SceneRequestKeys};
pub(crate) use spec::{Model, ModelKeys};
pub(crate) use survey::{Refusal, Survey};
