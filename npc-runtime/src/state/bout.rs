//! One playing of a contest. Both sides' nodes share it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use world_model::base::mix;
use world_model::{Aspect, EntityId, Name, Time};

use crate::contest::{Decision, Move, Position, Thought};

/// A move whose action has yet to decide it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MoveInPlay {
    pub ends: Time,
    /// Whether its action is over.
    pub is_played: bool,
    /// The outcome that the game has named, if any.
    pub outcome: Option<Name>,
    pub has_failed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bout {
    pub contest: Name,
    pub sides: [EntityId; 2],
    pub position: Position,
    /// Whether each side's own tree plays it. Otherwise its moves are no actions.
    pub attends: [bool; 2],
    pub in_play: [Option<MoveInPlay>; 2],
    /// The search that is under way.
    pub thought: Option<Thought>,
    /// While it waits for the player: until when, and then his move with any outcome.
    pub awaited: Option<Time>,
    pub offered: Option<(Move, Option<Name>)>,
    /// Why each side made its latest move.
    pub decisions: [Option<Decision>; 2],
    pub used: BTreeMap<Name, u32>,
    /// Set when it is over: its worth to side 0.
    pub score: Option<f64>,
    pub is_given_up: bool,
}

impl Bout {
    /// It fits a tree's variable exactly.
    pub fn key(contest: &Name, sides: [EntityId; 2]) -> u64 {
        sides.iter().fold(contest.digest(), |key, side| mix(key, side.index() as u64)) >> 12
    }

    pub fn aspect(key: u64) -> Aspect {
        Aspect::named("bout", key)
    }
}
