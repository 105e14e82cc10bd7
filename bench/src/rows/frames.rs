//! A game's frame loop through the C library, across the morning rush.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use stage::Time;

use super::warm_up;
use crate::game::Game;
use crate::library::LibraryWorld;
use crate::local::{Door, at};
use crate::options::Options;
use crate::report::{Report, Table, count, figure, time};
use crate::timing::Samples;
use crate::town::Town;

/// Sixty steps a second, at twenty times real time.
const FRAME: f64 = 20.0 / 60.0;

struct Frames {
    steps: Samples,
    /// The game time that the slowest step reached.
    worst_at: Time,
    scenes: usize,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let town = Town::new(options.size(100_000), options.seed).with_game();
    let ours = play(options, &town, &options.own_folder()?)?;
    let baseline = options.baseline.as_ref().map(|folder| play(options, &town, folder)).transpose()?;

    let mut table = Table::new(&["library", "mean", "p50", "p99", "worst", "scenes started"]);
    for (name, frames) in [("this one", &ours)].into_iter().chain(baseline.iter().map(|frames| ("baseline", frames))) {
        let [mean, p99, worst] = frames.figures().map(time);
        let worst = format!("{worst} at {} s", frames.worst_at.seconds());
        table.row([name.into(), mean, time(frames.steps.median()), p99, worst, count(frames.scenes)]);
    }
    let work = format!("frames, {} NPCs", count(town.npcs.len()));
    table.print(&work);
    let [_, p99, worst] = ours.figures();
    let measured = format!("p99 {}, worst {}", time(p99), time(worst));
    report.aim(&work, "a frame's budget", "p99 under 5 ms, none over 16 ms", &measured, p99 < 5e-3 && worst < 16e-3);
    if let Some(baseline) = baseline {
        let [mean, p99, worst] = [0, 1, 2].map(|n| baseline.figures()[n] / ours.figures()[n]);
        let share = 100.0 * ours.scenes as f64 / baseline.scenes as f64;
        report.aim(
            &work,
            "the baseline",
            "mean 3×, p99 4×, worst 10× faster; 90% of its scenes",
            &format!("{}×, {}×, {}×; {}%", figure(mean), figure(p99), figure(worst), figure(share)),
            mean >= 3.0 && p99 >= 4.0 && worst >= 10.0 && share >= 90.0,
        );
    }
    Ok(())
}

impl Frames {
    /// The mean, the p99 and the worst.
    fn figures(&self) -> [f64; 3] {
        [self.steps.mean(), self.steps.percentile(99), self.steps.percentile(100)]
    }
}

fn play(options: &Options, town: &Town, folder: &Path) -> Result<Frames> {
    let half = at(0, options.either(5, 1));
    let (from, to) = (options.frames_at() - half, options.frames_at() + half);
    let mut world = LibraryWorld::new(folder, options.seed)?;
    world.ask("step", &json!({"time": (from - warm_up(options)).seconds()}))?;
    world.ask("post_content", &town.content()?)?;
    let mut game = Game::new(town, &mut world, from - warm_up(options))?;
    game.play_until(&mut world, from)?;
    game.scenes_started = 0;
    let (mut steps, mut worst) = (Samples::default(), (0.0, from));
    while game.now < to.seconds() {
        let seconds = game.step(&mut world, FRAME)?;
        if seconds > worst.0 {
            worst = (seconds, Time::from_seconds(game.now));
        }
        steps.0.push(seconds);
    }
    ensure!(game.scenes_started > 0, "no scene started");
    Ok(Frames { steps, worst_at: worst.1, scenes: game.scenes_started })
}
