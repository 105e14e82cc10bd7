//! The plain state of one NPC, and the little that NPCs share.

mod action;
mod brain;
mod commons;
mod part;
mod run;
mod setback;

pub(crate) use action::{Action, Doorway, Outcome, Progress, Walk};
pub(crate) use brain::{Active, Body, Bookmark, Brain, Claimant, Failure, Layers, Pursued, Rest, Stage, Wake, Work};
pub(crate) use commons::{Commons, Message};
pub use part::{Cue, Part, PartNews, PartNotice};
pub(crate) use part::{Playing, Presence};
pub(crate) use run::{Call, Frame, Phase, Run, Seat, State};
pub(crate) use setback::Setback;
