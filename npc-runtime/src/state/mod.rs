//! The plain state of one NPC, and the little that NPCs share.

mod action;
mod brain;
mod failed_targets;
mod inboxes;
mod part;
mod queues;
mod run;
mod seats;
mod setback;

pub(crate) use action::{Action, Doorway, Outcome, Progress, Walk};
pub(crate) use brain::{
    Active, Body, Bookmark, Brain, Claimant, Dormant, Failure, Layers, Pursued, Rest, Stage, Wake, Work,
};
pub(crate) use failed_targets::{FailedTargets, Purpose};
pub(crate) use inboxes::{Inboxes, Message};
pub use part::{Cue, Part, PartNews, PartNotice};
pub(crate) use part::{Playing, Presence};
pub(crate) use queues::{Queues, Return, Wait};
pub(crate) use run::{Call, Frame, Phase, Run, Seat, State};
pub(crate) use seats::Seats;
pub(crate) use setback::Setback;

/// What one NPC's turn can change for others.
#[derive(Clone, Default)]
pub(crate) struct SharedState {
    pub inboxes: Inboxes,
    pub seats: Seats,
    /// For scenes.
    pub notices: Vec<PartNotice>,
    /// Whether the service plays embodied NPCs too. Unknown after a restore, until the next write says.
    pub skip: Option<bool>,
}
