//! Story patterns: this event, then that one with the same people, and no such event between.

mod follow;
mod partial;
mod sift;
mod spec;
mod state;

pub use sift::{Sifted, StoryMatch};
pub use spec::{Story, StoryKeys};
pub(crate) use state::Stories;
