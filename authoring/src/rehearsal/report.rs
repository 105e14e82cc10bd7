//! What a rehearsal found. Times are in seconds, and counts are over all seeds.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Json, Name};

/// What a rehearsal found. Times are in seconds, and counts are over all seeds.
#[derive(Debug, Serialize, ToSchema)]
pub struct RehearsalReport {
    /// The world's time when it began.
    pub from: f64,
    /// How long each seed was played.
    pub duration: f64,
    pub runs: Vec<RunReport>,
    /// In order of name.
    pub situations: Vec<SituationReport>,
    /// The NPCs who were in a scene, the most used first.
    pub npcs: Vec<NpcReport>,
    /// Those in over three times as many scenes as the mean NPC, and in at least three a seed. Quiet scenes do not count.
    pub overused: Vec<Name>,
    pub never_cast: Vec<Name>,
    /// Those that were played to an end, in order of name.
    pub contests: Vec<ContestReport>,
    /// The thresholds that were not met and the game's `events` that did not apply, in words.
    pub breaches: Vec<String>,
    /// The story of the first seed, if it was asked for.
    pub transcript: Vec<String>,
}

/// How one contest fared.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct ContestReport {
    pub name: Name,
    /// How many bouts side 0 won, and side 1.
    pub wins: [u64; 2],
    pub draws: u64,
    /// How often each move was made.
    pub moves: BTreeMap<Name, u64>,
}

/// One seed.
#[derive(Debug, Serialize, ToSchema)]
pub struct RunReport {
    pub seed: u64,
    /// How many scenes started.
    pub scenes: u64,
    /// How many events the log dropped before they were counted, since one instant had more than `event_retention`.
    /// Unless it is 0, all that the report says beyond `fired`, `completed` and `aborted` is incomplete.
    pub events_missed: u64,
    /// The world's hash at the end.
    pub hash: String,
}

/// What starts a situation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SituationStart)]
pub enum Start {
    #[default]
    Auto,
    Trigger,
    Deck,
    /// A request, a plot, or another scene.
    Manual,
}

/// How one situation fared.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct SituationReport {
    pub name: Name,
    pub start: Start,
    pub fired: u64,
    pub completed: u64,
    pub aborted: u64,
    /// In the order of `runs`.
    pub fired_by_seed: Vec<u64>,
    /// By the hour of the day, from 0 to 23.
    pub fired_by_hour: Vec<u64>,
    /// Of the scenes that began and ended within the rehearsal.
    pub mean_duration: Option<f64>,
    /// How often each named outcome was reached.
    pub endings: BTreeMap<String, u64>,
    /// Why scenes aborted, the commonest first.
    pub aborts: Vec<Abort>,
    /// Tickets that could not be cast in time.
    pub expired: u64,
    /// Tries that ran out of budget.
    pub out_of_budget: u64,
    /// The NPCs who were in every scene of it, and without whom it had no cast at any moment that was examined.
    pub hangs_on: Vec<Name>,
    /// How often each other situation started when this one had a cast and did not.
    pub lost_to: BTreeMap<Name, u64>,
    /// Null if it fired.
    pub never_fired: Option<NeverFired>,
}

/// One reason for which scenes aborted.
#[derive(Debug, Serialize, ToSchema)]
pub struct Abort {
    pub reason: String,
    pub count: u64,
    /// The `detail` of the first.
    pub example: Option<String>,
}

/// Why a situation never fired, at the most telling of the moments that were examined.
#[derive(Debug, Serialize, ToSchema)]
pub struct NeverFired {
    pub seed: u64,
    pub time: f64,
    /// For people.
    pub reasons: Vec<String>,
    /// Null if it could have been cast, had anything started it.
    #[schema(value_type = Option<solver::WhyNot>)]
    pub why_not: Json,
}

/// How much one NPC was used.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct NpcReport {
    pub id: Name,
    /// The scenes that it was in, but for quiet ones.
    pub scenes: u64,
    /// The same, by situation.
    pub situations: BTreeMap<Name, u64>,
}
