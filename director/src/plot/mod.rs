//! Plots: a planning actor whose actions are situations and events.

mod desk;
mod run;
mod spec;
mod turn;
mod view;

pub use desk::{Booking, Desk};
pub use run::PlotStatus;
pub(crate) use run::Run;
pub(crate) use spec::{Plot, PlotKeys};
pub(crate) use turn::Turn;
pub use view::{PlotEdge, PlotGraph, PlotLead, PlotSetback, PlotState, PlotStep, PlotView};
