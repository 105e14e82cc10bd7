//! Plots: a planning actor whose actions are situations and events.

mod requester;
mod run;
mod spec;
mod turn;
mod view;

pub use requester::{SceneRequest, SceneRequester};
pub(crate) use run::PlotRun;
pub use run::PlotStatus;
pub use run::RunKey;
pub(crate) use spec::{Plot, PlotKeys};
pub(crate) use turn::PlotTurn;
pub use view::PlotView;
