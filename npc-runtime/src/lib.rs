//! What NPCs do: behaviour trees, schedules, utility, sub-brains and behaviour objects.
//!
//! The modules stand in order, and each uses only those before it:
//!
//! - `utility` weighs options;
//! - `tree` compiles a tree into one flat, shared definition;
//! - `contest` compiles a contest, and searches for its moves;
//! - `library` compiles the content sections of one edition;
//! - `state` is the plain state of one NPC;
//! - `schedule_queries` answers what schedules and routes say, without changing anything;
//! - `turn` runs one NPC's trees as far as they go at one instant;
//! - `nodes` says how each family of nodes is written and runs;
//! - `brains` holds every NPC, wakes those that are due, and stores them.

mod brains;
mod contest;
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
pub use brains::{BoutView, MarkView};
pub use contest::{Contest, Decision, Game, Method, Move, MoveValue, Position, SearchMethod, Thought};
pub use library::{Library, LineText, NpcSections};
pub use nodes::ContestForm;
pub use state::{EndedAction, EndedActions, Part, PartChange};
pub use state::{Mark, Rank};
pub use tree::{SyncKind, Tree, TreeForm, TreeKind};
pub use turn::{GoalQuestion, GoalStep, Goals, NoGoals};
