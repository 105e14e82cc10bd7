//! The plain state of one NPC, and the little that NPCs share.

mod action;
mod brain;
mod commons;
mod failed_targets;
mod part;
mod queues;
mod run;
mod setback;

pub(crate) use action::{Action, Doorway, Outcome, Progress, Walk};
pub(crate) use brain::{
    Active, Body, Bookmark, Brain, Claimant, Dormant, Failure, Layers, Pursued, Rest, Stage, Wake, Work,
};
pub(crate) use commons::{Commons, Message};
pub(crate) use failed_targets::{FailedTargets, Purpose};
pub use part::{Cue, Part, PartNews, PartNotice};
pub(crate) use part::{Playing, Presence};
pub(crate) use queues::{Queues, Return, Wait};
pub(crate) use run::{Call, Frame, Phase, Run, Seat, State};
pub(crate) use setback::Setback;
