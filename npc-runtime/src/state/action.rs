//! An order that is open.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utoipa::ToSchema;
use world_model::base::{Items, Stretch};
use world_model::{Json, Name, Pos, Time};

use crate::tree::ActionDef;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionResult {
    Succeeded,
    Failed,
    Cancelled,
    TimedOut,
    NoWay,
    /// A walk's target kept ahead of it.
    Outrun,
    /// A walk that set out again has a door on its new way, which only its node can deal with.
    Rerouted,
}

impl ActionResult {
    /// Why its node fails, if it does.
    pub(crate) fn complaint(self) -> Option<&'static str> {
        match self {
            Self::Succeeded | Self::Rerouted => None,
            Self::Failed => Some("was reported as failed"),
            Self::Cancelled => Some("was cancelled by the game"),
            Self::TimedOut => Some("got no report in time"),
            Self::NoWay => Some("found no way there"),
            Self::Outrun => Some("could not catch up with its target"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Progress {
    Running,
    /// The game has been told to stop it.
    Cancelling,
    /// Its node has yet to hear.
    Ended(ActionResult),
}

/// A walk that the service plays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Walk {
    /// Where the NPC last was, and when.
    pub from: Pos,
    pub since: Time,
    pub speed: f64,
    /// The points still to reach, each with its time; the next is last.
    pub ahead: SmallVec<[(Pos, Time); 1]>,
    /// When it stops going after a target that keeps moving.
    pub deadline: Time,
    /// The digest of the ground that it was planned on.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub ground: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steered: Option<Box<SteeredWalk>>,
}

fn is_zero(digest: &u64) -> bool {
    *digest == 0
}

/// A steered walk has only its present step in `ahead`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SteeredWalk {
    /// The points still to pass; the next is last.
    pub path: Vec<Pos>,
    /// The least that has been left of the way, and since when.
    pub best: (f64, Time),
    /// Until then it takes no notice of others, since they have held it up.
    pub pushes_until: Time,
}

/// A line as the game is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SaidLine {
    /// The same in every language.
    pub id: Name,
    /// What its text may show.
    #[schema(value_type = BTreeMap<String, world_model::world::Literal>)]
    pub values: Json,
}

/// What only some actions have. Each field is left out if it is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ActionDetails {
    /// For each argument that is a line.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<Name, SaidLine>,
    /// Actions that start together share it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<Name>,
    /// For a walk in a world with `ground`: the points that the service would walk through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub way: Vec<Pos>,
}

impl ActionDetails {
    pub(crate) fn boxed(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }
}

impl Walk {
    pub fn stretch(&self) -> Option<Stretch> {
        self.ahead.last().map(|&(to, until)| Stretch { from: self.from, since: self.since, to, until })
    }
}

/// The way through a door whose tree the walker has run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Doorway {
    pub from: Pos,
    pub beyond: Pos,
    pub length: f64,
}

impl Doorway {
    /// How far it is to the far side. `None` unless the point lies between the two.
    pub fn left_from(&self, point: Pos) -> Option<f64> {
        let (whole, left) = (self.from.dist(self.beyond), point.dist(self.beyond));
        (left > 0.0 && left.max(point.dist(self.from)) <= whole).then(|| self.length * (left / whole))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RunningAction {
    pub number: u64,
    pub def: Arc<ActionDef>,
    pub args: Items,
    pub progress: Progress,
    /// Whether the game plays it.
    pub by_game: bool,
    /// Whether its tree was dropped, so that it only waits for the game's word.
    pub orphan: bool,
    pub started: Time,
    pub duration: Time,
    /// When it ends, times out or reaches a waypoint.
    pub due: Time,
    /// Only one of an NPC's actions has one at a time. Other walks that the service plays wait for it.
    pub walk: Option<Box<Walk>>,
    /// For a walk to a door, the near end of the door's edge.
    pub threshold: Option<Box<Pos>>,
    /// For a walk from a door, until the NPC is known to be through.
    pub doorway: Option<Box<Doorway>>,
    /// For a walk that the game plays: where the NPC was when `due` was set.
    pub last_pos: Option<Box<Pos>>,
    /// What the game's report gave.
    pub result: Option<Box<Json>>,
    pub details: Option<Box<ActionDetails>>,
}

impl RunningAction {
    pub fn is_open(&self) -> bool {
        !matches!(self.progress, Progress::Ended(_))
    }

    /// An argument that is a number, if it is given and above 0.
    pub fn positive(&self, at: usize) -> Option<f64> {
        self.args.get(at).map(|value| value.number().min(Pos::LIMIT)).filter(|number| *number > 0.0)
    }

    pub fn end(&mut self, outcome: ActionResult) {
        (self.progress, self.due, self.walk) = (Progress::Ended(outcome), Time::NEVER, None);
    }
}
