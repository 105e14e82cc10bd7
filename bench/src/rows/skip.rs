//! Eight hours in one step: a night, and in the smaller towns a working day too.

use anyhow::{Result, ensure};
use serde_json::json;
use stage::Time;

use super::living;
use crate::local::{Door, Local, at};
use crate::options::Options;
use crate::report::{Report, Table, time};
use crate::timing::timed;
use crate::town::Town;

pub fn run(options: &Options, _: &mut Report) -> Result<()> {
    let mut table = Table::default();
    for npcs in options.sizes() {
        let town = Town::new(npcs, options.seed).with_game();
        let night = skip(options, &town, at(22, 0))?;
        let day = options.plays_whole_day(npcs).then(|| skip(options, &town, at(9, 0))).transpose()?;
        table.column(npcs, &[("22:00 to 06:00", time(night)), ("09:00 to 17:00", day.map(time).unwrap_or_default())]);
    }
    table.print("An 8-hour skip");
    Ok(())
}

fn skip(options: &Options, town: &Town, from: Time) -> Result<f64> {
    let (mut world, _) = living(options, town, from)?;
    // Playing it all again is worth its time only in a small town.
    check_step_sizes(world.clone(), if town.npcs.len() <= 1000 { 28_800 } else { 180 })?;
    Ok(timed(|| world.call("step", r#"{"dt": 28800, "skip": true}"#))?.1)
}

fn check_step_sizes(mut world: Local, seconds: usize) -> Result<()> {
    let mut twin = world.clone();
    world.ask("step", &json!({"dt": seconds, "skip": true}))?;
    for step in 0..480 {
        twin.ask("step", &json!({"dt": seconds as f64 / 480.0, "skip": true}))?;
        if step == 100 {
            let save = twin.0.save();
            twin.0.load(&save, 1)?;
        }
    }
    ensure!(twin.0.hash() == world.0.hash(), "one step of {seconds} s ends unlike 480 short ones and a load");
    Ok(())
}
