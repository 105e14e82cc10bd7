//! Standing queries: patterns that emit an event when they become true or false.

mod spec;
mod state;

pub(crate) use spec::Watch;
pub use spec::WatchKeys;
pub use state::WatchView;
pub(crate) use state::Watches;
