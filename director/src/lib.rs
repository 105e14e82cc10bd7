//! Asking and planning: queries, standing queries, story patterns, the planner, and the plots and goals that use it.
//!
//! This crate knows nothing of scenes. A plot asks for one at a `Desk`, and hears how it went from the events.

mod cue;
mod director;
mod effects;
mod frame;
mod goal;
mod ledger;
mod model;
pub mod planner;
mod plot;
mod plots;
mod query;
mod quota;
mod story;
mod watch;

pub use director::Director;
pub use plot::{Booking, Desk, PlotEdge, PlotGraph, PlotLead, PlotSetback, PlotState, PlotStatus, PlotStep, PlotView};
pub use plots::{Plots, SECTIONS};
pub use query::{Query, QueryAnswer, QueryKeys, QueryRow};
pub use story::{Sifted, Story, StoryMatch};
pub use watch::WatchView;
