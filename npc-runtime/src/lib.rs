//! What NPCs do: behaviour trees, schedules, utility, sub-brains and behaviour objects.
//!
//! The modules stand in order, and each uses only those before it:
//!
//! - `utility` weighs options;
//! - `tree` compiles a tree into one flat, shared definition;
//! - `library` compiles the content sections of one edition;
//! - `state` is the plain state of one NPC;
//! - `schedule_queries` answers what schedules and routes say, without changing anything;
//! - `turn` runs one NPC's trees as far as they go at one instant;
//! - `nodes` says how each family of nodes is written and runs;
//! - `brains` holds every NPC, wakes those that are due, and stores them.

mod brains;
mod library;
mod nodes;
mod schedule_queries;
mod state;
mod tree;
mod turn;
mod utility;

pub use brains::{
    ActionState, Assignment, Brains, EndedActionView, GameMessage, GameMessageKeys, MOST_PATIENT_LAPS, Mind,
    ProtectionReason, Report, ReportKeys, Source,
};
pub use library::{Library, NpcSections};
pub use state::{EndedAction, EndedActions, Part, PartChange};
pub use tree::{SyncKind, Tree, TreeForm, TreeKind};
pub use turn::{GoalQuestion, GoalStep, Goals, NoGoals};
