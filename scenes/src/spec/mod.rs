//! Situations as written and as compiled.

mod dead_ends;
mod deck;
mod exit;
mod hand_over;
mod library;
mod mark;
mod names;
mod pacing;
mod phase;
mod props;
mod role;
mod situation;
mod trigger;

pub(crate) use deck::Deck;
pub(crate) use exit::{Destination, Exit, Keep, Transition};
pub(crate) use hand_over::{HandOver, SceneOutcome};
pub use library::{SituationLibrary, SituationSections};
pub(crate) use mark::{Arrangement, MarkSpec};
pub(crate) use pacing::{CountedBy, MAX_TIMES, PacingRule, PacingSpan};
pub(crate) use phase::Phase;
pub(crate) use role::{OnLoss, RoleSpec};
pub(crate) use situation::namesake;
pub use situation::{MAX_PRIORITY, Pins, Situation};
pub(crate) use trigger::Trigger;
