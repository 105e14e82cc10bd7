//! The plain state of one NPC, and the little that NPCs share.

mod action;
mod brain;
mod ended_actions;
mod failed_targets;
mod inboxes;
mod node_failure;
mod part;
mod queues;
mod run;
mod seats;

pub(crate) use action::{ActionResult, Doorway, Progress, RunningAction, Walk};
pub(crate) use brain::{
    ActiveEntry, BackOff, Brain, ChosenTask, Dormant, FailureNote, Layers, RunState, SharedRunState, SuspendedTask,
    WaitingSubBrain, Wake, Work,
};
pub use ended_actions::{EndedAction, EndedActions};
pub(crate) use failed_targets::{FailedTargets, TargetUse};
pub(crate) use inboxes::{Inboxes, Message};
pub(crate) use node_failure::NodeFailure;
pub use part::{Part, PartChange, PartNotice, SyncPoint};
pub(crate) use part::{PartStage, PartState};
pub(crate) use queues::{QueueEntry, Queues, ReturningAsker};
pub(crate) use run::{CalledTree, Frame, NodeStage, Seat, TreeRun, TreeState};
pub(crate) use seats::Seats;

/// What one NPC's turn can change for others.
#[derive(Clone, Default)]
pub(crate) struct SharedState {
    pub inboxes: Inboxes,
    pub seats: Seats,
    pub ended: EndedActions,
    /// For scenes.
    pub notices: Vec<PartNotice>,
    /// Whether no turn has added to them since they were last taken.
    pub no_turn_has_told: bool,
    /// Whether the service plays embodied NPCs too. Unknown after a restore, until the next write says.
    pub skip: Option<bool>,
}
