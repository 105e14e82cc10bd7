//! Situations at run time: when to cast, phases, losses and effects.
//!
//! `spec` compiles situations, `state` holds what is stored, `casting` asks the solver who can play, and `play` runs
//! the scenes. `steering` and `view` are what a director sees of it all.

mod audit;
mod casting;
mod play;
mod spec;
mod state;
mod steering;
mod view;

pub use casting::{Ask, Refusal};
pub use spec::{MAX_PRIORITY, Pins, Playbook, SECTIONS, Situation};
pub use state::{Control, Ended, Guard, Scenes, Selector, Tally, TicketState};
pub use steering::Request;
pub use view::{SceneView, TicketView, scene_number, ticket_id, ticket_number};
