//! The plain state of one NPC, and the little that NPCs share.

mod action;
mod bout;
mod brain;
mod ended_actions;
mod failed_targets;
mod inboxes;
mod node_failure;
mod part;
mod queues;
mod run;
mod seats;
mod tables;

pub use action::{ActionDetails, SaidLine};
pub(crate) use action::{ActionResult, Doorway, Progress, RunningAction, SteeredWalk, Walk};
pub(crate) use bout::{Bout, MoveInPlay};
pub(crate) use brain::{
    ActiveEntry, BackOff, Brain, ChosenTask, Dormant, FailureNote, Layers, RunState, SharedRunState, SuspendedTask,
    WaitingSubBrain, Wake, Work,
};
pub use ended_actions::{EndedAction, EndedActions};
pub(crate) use failed_targets::{FailedTargets, TargetUse};
pub(crate) use inboxes::{Inboxes, Message};
pub(crate) use node_failure::NodeFailure;
pub use part::{Mark, Part, PartChange, PartNotice, Rank, SyncPoint};
pub(crate) use part::{PartStage, PartState};
pub(crate) use queues::{QueueEntry, Queues, ReturningAsker};
pub(crate) use run::{CalledTree, Frame, NodeStage, Seat, TreeRun, TreeState};
pub(crate) use seats::Seats;
pub(crate) use tables::SharedTables;

/// What one NPC's turn can change for others.
#[derive(Clone, Default)]
pub(crate) struct SharedState {
    pub inboxes: Inboxes,
    pub seats: Seats,
    pub tables: SharedTables,
    /// The events of this instant that some state machine waits for, each with its number.
    pub heard: Vec<(u64, std::sync::Arc<world_model::Event>)>,
    /// The instant, and how many events that were set off by perceiving have been perceived in it.
    pub perceived: (world_model::Time, usize),
    /// Whether each action that starts is an event, for a transcript. It is not stored.
    pub announces_actions: bool,
    pub ended: EndedActions,
    /// For scenes.
    pub notices: Vec<PartNotice>,
    /// Whether no turn has added to them since they were last taken.
    pub no_turn_has_told: bool,
    /// Whether the service plays embodied NPCs too. Unknown after a restore, until the next write says.
    pub skip: Option<bool>,
}
