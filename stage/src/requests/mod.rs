//! The handlers of a game's and a designer's requests, one subject to a file, each with the keys that it reads.

pub(crate) mod assignments;
pub(crate) mod casts;
pub(crate) mod conflicts;
pub(crate) mod contests;
pub(crate) mod definitions;
pub(crate) mod entities;
pub(crate) mod events;
pub(crate) mod scenes;
pub(crate) mod step;
mod tell;
pub(crate) mod world;
