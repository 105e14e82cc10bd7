//! The handlers of a director's requests: asking about the world, steering it, and its plots.
//!
//! A write here works on a draft, which is dropped if it is refused. Nothing is cast until the next step.

pub(crate) mod controls;
pub(crate) mod edits;
mod fields;
pub(crate) mod guards;
pub(crate) mod plots;
pub(crate) mod queries;
pub(crate) mod scene_commands;
pub(crate) mod tickets;
pub(crate) mod watches;
