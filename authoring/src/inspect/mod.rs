//! Reads for tools that show a world to its designers.

mod map;
mod trial;

pub use map::{MapEntity, MapReply};
pub use trial::{ConditionPlace, Trial, TrialRequest};
