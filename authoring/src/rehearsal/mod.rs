//! Rehearsal: playing copies of a world on several seeds, to see what its content does.

mod findings;
mod report;
mod run;
mod thresholds;

use utoipa::ToSchema;
use world_model::{Diagnostics, Json, Node, Time};

pub use report::{Abort, NeverFired, NpcReport, RehearsalReport, RunReport, SituationReport, Start};
pub use thresholds::Thresholds;

use crate::requests::read;
use crate::{MAX_STEP, Outcome, Stage};
use run::Counts;

const MOST_SEEDS: usize = 1000;

/// What to rehearse.
#[derive(ToSchema)]
pub struct RehearsalRequest {
    /// The game time to play on each seed: seconds, or a duration such as `2d`. Default `1d`. All seeds together may
    /// play 366 days.
    #[schema(rename = "for", value_type = Option<String>)]
    pub duration: Time,
    /// The first seed. Default: the world's own.
    pub seed: Option<u64>,
    /// How many seeds to play, counting up from `seed`, or a list of seeds. Default 1.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 1000)]
    pub seeds: Vec<u64>,
    #[schema(required = false)]
    pub thresholds: Thresholds,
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

impl Stage {
    /// Plays copies of this world, embodied NPCs included, and reports on them. The world itself does not change.
    pub fn rehearse(&self, request: &Node) -> Outcome<RehearsalReport> {
        self.rehearse_with(request, &mut |_| {})
    }

    /// The same, telling `progress` what share of the game time has been played.
    pub fn rehearse_with(&self, request: &Node, progress: &mut dyn FnMut(f64)) -> Outcome<RehearsalReport> {
        let request = self.read_rehearsal(request)?;
        let (mut counts, runs) = (Counts::new(self, &request), request.seeds.len() as f64);
        for (index, &seed) in request.seeds.iter().enumerate() {
            counts.run(self, seed, &mut |share| progress((index as f64 + share) / runs));
        }
        let mut report = counts.report(self);
        report.breaches = request.thresholds.breaches(&report);
        Ok(report)
    }

    fn read_rehearsal(&self, request: &Node) -> Outcome<RehearsalRequest> {
        read(request, |fields, diags| {
            let duration = fields.get("for").map_or(Some(Time::DAY), |node| node.duration(diags));
            let seed = fields.get("seed").and_then(|node| node.seed(diags));
            let first = seed.unwrap_or(self.world.seed());
            let seeds = fields.get("seeds").map_or(vec![first], |node| read_seeds(node, first, diags));
            let thresholds = fields.get("thresholds").map(|node| Thresholds::read(node, self.world.schema(), diags));
            if duration?.times(seeds.len() as i64) > MAX_STEP {
                let message = format!("all seeds together may play {MAX_STEP} at most");
                diags
                    .error(request.get("for").unwrap_or(request), "out_of_range", message)
                    .hint("use fewer seeds, or less time");
            }
            Some(RehearsalRequest { duration: duration?, seed, seeds, thresholds: thresholds.unwrap_or_default() })
        })
    }
}
