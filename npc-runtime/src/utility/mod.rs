//! Utility: how much an option is wanted, and which of several is taken.

mod appeal;
mod curve;
mod picker;

pub(crate) use appeal::{Affects, Appeal};
pub(crate) use picker::{Score, pick, stakes};
