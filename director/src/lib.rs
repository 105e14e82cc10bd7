//! Asking and planning: queries, standing queries, story patterns, the planner, and the plots and goals that use it.
//!
//! This crate knows nothing of scenes. A plot asks for one through a `SceneRequester`, and hears how it went from
//! the events.

mod director;
mod effects;
mod event_bindings;
mod frame;
mod goal;
mod library;
mod model;
mod planner;
mod plot;
mod query;
mod quota;
mod store;
mod story;
mod watch;

pub use director::Director;
pub use library::{DirectorLibrary, DirectorSections};
pub use model::LearntView;
pub use plot::{PlotStatus, PlotView, RunKey, SceneRequest, SceneRequester};
pub use query::{Query, QueryAnswer, QueryKeys};
pub use story::{Sifted, Story};
pub use watch::WatchView;
