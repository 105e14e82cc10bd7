//! Story patterns: this event, then that one with the same people, and no such event between.

mod advance_matches;
mod partial;
mod sift;
mod spec;
mod stories;

pub use sift::Sifted;
pub use spec::{Story, StoryKeys};
pub(crate) use stories::Stories;
