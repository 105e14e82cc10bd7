//! Utility: how much an option is wanted, and which of several is taken.

mod curve;
mod picker;
mod spec;

pub(crate) use picker::{Score, pick, stakes};
pub(crate) use spec::{Affects, UtilityKeys, UtilitySpec};
