//! Situations at run time: when to cast, phases, losses and effects.
//!
//! The modules stand in order, and each uses only those before it:
//!
//! - `spec` compiles situations;
//! - `state` holds what is stored, and `view` shows it;
//! - `casting` asks the solver who can play;
//! - `play` runs the scenes;
//! - `preview`, `requests` and `audit` are what the next floor calls.

mod audit;
mod casting;
mod play;
mod preview;
mod requests;
mod spec;
mod state;
mod view;

pub use preview::PreviewOptions;
pub use requests::{SceneRefusal, TicketSpec};
pub use spec::{MAX_PRIORITY, Pins, Situation, SituationLibrary, SituationSections};
pub use state::{Control, Ended, Guard, Scenes, Selector, TicketState, starts_record};
pub use view::{SceneView, TicketView, scene_number, ticket_id, ticket_number};
