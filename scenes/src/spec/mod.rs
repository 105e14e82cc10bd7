//! Situations as written and as compiled.

mod booking;
mod exit;
mod names;
mod pacing;
mod phase;
mod playbook;
mod props;
mod role;
mod situation;
mod trigger;

pub(crate) use booking::{HandOver, Outcome};
pub(crate) use exit::{Destination, Exit, Keep, Way};
pub(crate) use pacing::{Counted, MAX_TIMES, Rule, Span};
pub(crate) use phase::Phase;
pub use playbook::{Playbook, SituationSections};
pub(crate) use role::{OnLoss, Role};
pub(crate) use situation::namesake;
pub use situation::{MAX_PRIORITY, Pins, Situation};
pub(crate) use trigger::Trigger;
