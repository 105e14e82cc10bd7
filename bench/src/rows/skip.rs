//! Eight hours in one step: a night, and in the smaller towns a working day too.

use anyhow::{Result, ensure};
use serde_json::json;
use stage::Time;

use super::living;
use crate::local::{Door, at};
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
    let twin = (town.npcs.len() <= 1000).then(|| world.clone());
    let (_, seconds) = timed(|| world.call("step", r#"{"dt": 28800, "skip": true}"#))?;
    if let Some(mut twin) = twin {
        (0..480).try_for_each(|_| twin.ask("step", &json!({"dt": 60, "skip": true})).map(drop))?;
        ensure!(twin.0.hash() == world.0.hash(), "one step of 8 hours ends unlike 480 of a minute");
    }
    Ok(seconds)
}
