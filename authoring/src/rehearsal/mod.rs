//! Rehearsal: playing copies of a world on several seeds, to see what its content does.

mod findings;
mod game_events;
mod report;
mod run;
mod thresholds;
mod transcript;

use stage::reading::read_with;
use stage::{MAX_STEP, Result, Stage};
use world_model::document::forms::{Duration, Flag, Many, Or, Seed, Unread, Whole, Word};
use world_model::{Diagnostics, Json, Node, Time};

pub use report::{Abort, ContestReport, NeverFired, NpcReport, RehearsalReport, RunReport, SituationReport, Start};

use game_events::{GameEvent, GameEventKeys};
use run::RehearsalCounts;
use thresholds::{Thresholds, ThresholdsKeys};
use transcript::Transcript;

const MOST_SEEDS: usize = 1000;

/// What `read_seeds` reads.
pub(crate) type Seeds = Or<Whole<1, 1000>, Many<Seed>>;

world_model::keys! {
    /// What to rehearse.
    pub(crate) struct RehearsalRequest {
        /// The game time to play on each seed: seconds, or a duration such as `2d`. Default `1d`. All seeds together may
        /// play 366 days.
        duration as "for": Duration = Time::DAY,
        /// The first seed. Default: the world's own.
        seed: Seed,
        /// How many seeds to play, counting up from `seed`, or a list of seeds. Default 1.
        seeds: Seeds,
        /// Each one that is not met is listed in the report's `breaches`.
        thresholds: ThresholdsKeys<'n>,
        /// What a game would do meanwhile, in order of time.
        events: Many<GameEventKeys<'n>>,
        /// Whether to tell the story of the first seed. Default false.
        transcript: Flag = false,
        /// Tell it for this NPC alone, with all that he does.
        npc: Unread<Word>,
    }
}

/// A number of seeds, counting up from `first`, or a list of them.
pub(crate) fn read_seeds(node: &Node, first: u64, diags: &mut Diagnostics) -> Vec<u64> {
    match node.items().len() {
        _ if !node.is_list() => {
            (0..node.whole(1, MOST_SEEDS as i64, diags).unwrap_or(1)).map(|n| first.wrapping_add(n as u64)).collect()
        }
        1..=MOST_SEEDS => node.items().iter().filter_map(|seed| seed.seed(diags)).collect(),
        _ => node.expected(&format!("1 to {MOST_SEEDS} seeds"), "[1, 7]", diags).unwrap_or_default(),
    }
}

/// A why-not in a few lines: its gist, and then the blockers and repairs that the gist leaves out.
pub fn reasons(why_not: &Json) -> Vec<String> {
    let messages =
        |key| why_not[key].as_array().into_iter().flatten().skip(1).take(4).filter_map(|item| item["message"].as_str());
    let summary = why_not["summary"].as_str().map(str::to_owned);
    let blockers = messages("blockers").map(|message| format!("Also: {}.", message.trim_end_matches('.')));
    let unlisted = why_not["blockers"].as_array().map_or(0, |all| all.len().saturating_sub(5));
    let more = (unlisted > 0).then(|| "Also: others, which the JSON lists.".to_owned());
    summary
        .into_iter()
        .chain(blockers)
        .chain(more)
        .chain(messages("repairs").map(|repair| format!("Or {repair}.")))
        .collect()
}

/// Plays copies of this world, embodied NPCs included, and reports on them. The world itself does not change.
/// `progress` is told what share of the game time has been played.
pub fn rehearse(stage: &Stage, request: &Node, progress: &mut dyn FnMut(f64)) -> Result<RehearsalReport> {
    let (duration, seeds, thresholds, events, transcript) = read_with(request, |keys: RehearsalRequest, diags| {
        let first = keys.seed.unwrap_or(stage.world().seed());
        let seeds = keys.seeds.map_or(vec![first], |node| read_seeds(node, first, diags));
        if keys.duration.times(seeds.len() as i64) > MAX_STEP {
            let message = format!("all seeds together may play {MAX_STEP} at most");
            diags
                .error(request.get("for").unwrap_or(request), "out_of_range", message)
                .hint("use fewer seeds, or less time");
        }
        let npc =
            keys.npc.and_then(|node| stage.world().read_entity(node, diags)).map(|npc| stage.world().id(npc).clone());
        let transcript = (keys.transcript || npc.is_some()).then(|| Transcript::new(npc));
        let thresholds = keys.thresholds.map(|keys| Thresholds::read(keys, stage.world().schema(), diags));
        Some((
            keys.duration,
            seeds,
            thresholds,
            GameEvent::read_all(&keys.events, stage, keys.duration, diags),
            transcript,
        ))
    })?;
    let mut counts = RehearsalCounts::new(stage, duration, seeds.len(), transcript);
    for (index, &seed) in seeds.iter().enumerate() {
        counts.run(stage, seed, &events, &mut |share| progress((index as f64 + share) / seeds.len() as f64))?;
    }
    let mut report = counts.report(stage);
    let breaches = thresholds.map(|thresholds| thresholds.breaches(&report)).unwrap_or_default();
    report.breaches.extend(breaches);
    Ok(report)
}
