//! Contests: games between two sides, and the search for a move.
//!
//! `spec` is what the designer wrote. `game` makes that flat for two given sides, and knows the rules. `alpha_beta` and
//! `mcts` search it, and `thought` spreads either over as many calls as it takes.

mod alpha_beta;
mod game;
mod mcts;
mod position;
mod spec;
mod thought;

pub use game::Game;
pub(crate) use game::Next;
pub use position::{Move, Position};
pub(crate) use spec::ContestKeys;
pub use spec::{Contest, Method, SearchMethod};
pub use thought::{Decision, MoveValue, Thought};
