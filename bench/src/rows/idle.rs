//! One ward awake in a town that sleeps, beside the same ward alone.

use anyhow::{Result, ensure};

use super::living;
use crate::game::STEP;
use crate::local::{Door, at, members};
use crate::options::Options;
use crate::report::{Report, Table, count, figure, time};
use crate::timing::Samples;
use crate::town::{Town, WARD, number};

/// The two take turns of so many steps.
const TURN: usize = 100;

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let npcs = options.size(100_000);
    let (alone, mut asleep) = (Town::new(npcs, options.seed).first_ward(), Town::new(npcs, options.seed));
    asleep.npcs[WARD..].iter_mut().for_each(|npc| npc.schedule = "asleep");
    let start = |town| anyhow::Ok((living(options, town, at(15, 0))?, Samples::default()));
    let mut sides = [start(&alone)?, start(&asleep)?];
    for _ in 0..options.either(24, 2) {
        for ((world, game), steps) in &mut sides {
            for _ in 0..TURN {
                steps.0.push(game.step(world, STEP)?);
            }
            for scene in world.list("list_scenes", "scenes")? {
                let npcs = members(&scene).into_iter().filter(|id| id.starts_with('n'));
                ensure!(npcs.filter_map(number).all(|npc| npc < WARD), "a sleeper was cast in {scene}");
            }
        }
    }
    let mut table = Table::default();
    for (((_, game), steps), town) in sides.iter().zip([&alone, &asleep]) {
        ensure!(game.scenes_started > 0, "no scene started");
        let (mean, worst, scenes) = (time(steps.mean()), time(steps.percentile(99)), count(game.scenes_started));
        table.column(town.npcs.len(), &[("mean step", mean), ("p99", worst), ("scenes started", scenes)]);
    }
    table.print("100 NPCs awake");
    let ratio = sides[1].1.mean() / sides[0].1.mean();
    let work = format!("a step with {WARD} NPCs active and {} asleep", count(asleep.npcs.len() - WARD));
    report.aim(&work, "the same 100 alone", "at most 2× the cost", &format!("{}×", figure(ratio)), ratio <= 2.0);
    Ok(())
}
