//! `callboard simulate`: a rehearsal.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Map, json};
use stage::{Json, Node};

use super::files::Project;
use super::source::ContentFiles;
use super::terminal::{self, pair};
use super::{CommandResult, report};

const PROGRESS_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub(crate) struct Simulate {
    #[command(flatten)]
    source: ContentFiles,
    /// The game time to play on each seed, such as 90m or 2d
    #[arg(long = "for", value_name = "DURATION", default_value = "1d")]
    duration: String,
    /// The first seed [default: 1, or that of the live or saved world]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<String>,
    /// How many seeds to play, counting up from --seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seeds: u32,
    /// Also write the report as one HTML page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the story of the first seed, in place of the report
    #[arg(long)]
    transcript: bool,
    /// Print the story of this NPC alone
    #[arg(long, value_name = "ID")]
    npc: Option<String>,
    /// A list of `{at, changes}`: what a game would do meanwhile
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Thresholds (the exit status is 1 if one is not met)")]
struct ThresholdFlags {
    /// The most situations that may never fire; manual ones do not count
    #[arg(long, value_name = "N")]
    max_never_fired: Option<u64>,
    /// The most NPCs that may never be cast
    #[arg(long, value_name = "N")]
    max_never_cast: Option<u64>,
    /// The most NPCs that may be overused
    #[arg(long, value_name = "N")]
    max_overused: Option<u64>,
    /// The most situations that may hang on one NPC
    #[arg(long, value_name = "N")]
    max_hanging: Option<u64>,
    /// The greatest share, from 0 to 1, of a situation's scenes that may abort
    #[arg(long, value_name = "SHARE")]
    max_abort_rate: Option<String>,
    /// The fewest scenes of a situation on every seed; may be repeated
    #[arg(long, value_name = "SITUATION=N", value_parser = pair)]
    min_fired: Vec<(String, String)>,
    /// The most scenes of a situation on any seed; may be repeated
    #[arg(long, value_name = "SITUATION=N", value_parser = pair)]
    max_fired: Vec<(String, String)>,
}

impl Simulate {
    pub(super) fn run(self) -> CommandResult {
        let Some(stage) = self.source.stage(1)? else { return Ok(false) };
        let events = Project::read(self.events.as_slice());
        if !events.unread.is_empty() {
            terminal::warn(&events.render(&events.unread, &std::io::stderr()));
            return Ok(false);
        }
        let flags = Node::from_json(&self.request());
        let request = flags.with_map(
            flags.children().iter().cloned().chain(events.content.first().map(|list| list.clone().keyed("events"))),
        );
        let style = ProgressStyle::with_template("Rehearsing {wide_bar} {percent}%, {eta} left")
            .expect("the template is valid");
        let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        let outcome = authoring::rehearsal::rehearse(&stage, &request, &mut |share| {
            bar.set_position((share * PROGRESS_STEPS as f64) as u64);
        });
        drop(bar);
        let Some(found) = self.source.reply(outcome)? else { return Ok(false) };
        if self.source.json {
            terminal::print_json(&found)
        } else if self.transcript || self.npc.is_some() {
            terminal::print(&terminal::printable(
                &found.transcript.iter().chain(&found.breaches).map(|line| format!("{line}\n")).collect::<String>(),
            ))
        } else {
            terminal::print(&report::text(&found))
        }
        if let Some(path) = &self.html {
            let page = report::html(&found, &self.source.title());
            std::fs::write(path, page).map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
        }
        Ok(found.breaches.is_empty())
    }

    fn request(&self) -> Json {
        let by_situation = |bounds: &[(String, String)]| {
            bounds.iter().map(|(name, bound)| (name.clone(), json!(bound))).collect::<Map<_, _>>()
        };
        let bounds = &self.thresholds;
        json!({"for": self.duration, "seed": self.seed, "seeds": self.seeds,
            "transcript": self.transcript, "npc": self.npc, "thresholds": {
            "max_never_fired": bounds.max_never_fired,
            "max_never_cast": bounds.max_never_cast,
            "max_overused": bounds.max_overused,
            "max_hanging": bounds.max_hanging,
            "max_abort_rate": bounds.max_abort_rate,
            "min_fired": by_situation(&bounds.min_fired),
            "max_fired": by_situation(&bounds.max_fired),
        }})
    }
}
