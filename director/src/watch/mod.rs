//! Standing queries: patterns that emit an event when they become true or false.

mod spec;
mod standing;

pub(crate) use spec::Watch;
pub use spec::WatchKeys;
pub use standing::WatchView;
pub(crate) use standing::Watches;
