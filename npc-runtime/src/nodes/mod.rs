//! The nodes of behaviour trees, a family to a file: how each is written, runs, is foreseen and is stopped.
//!
//! Each file implements `tree::Syntax` and `turn::Behaviour` for a family that `tree/op.rs` lists.

mod action;
mod composites;
mod contest;
mod decorators;
mod go_to;
mod goal;
mod instant;
mod loops;
mod messages;
mod reactive;
mod states;
mod subtree;
mod sync_points;
mod use_offer;
mod waits;

pub use contest::ContestForm;
