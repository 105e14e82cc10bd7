//! How a town's heap grows over thirty days, most of it history.

use anyhow::Result;

use super::living;
use crate::heap;
use crate::local::{Door, at};
use crate::options::Options;
use crate::report::{Report, Table, size};
use crate::town::Town;

pub fn run(options: &Options, _: &mut Report) -> Result<()> {
    let town = Town::new(options.size(1_000), options.seed);
    let (before, mut heaps) = (heap::held(), Vec::new());
    let (mut world, _) = living(options, &town, at(8, 0))?;
    for day in 1..=options.either(30, 1) {
        world.call("step", options.either(r#"{"dt": "1d"}"#, r#"{"dt": "10m"}"#))?;
        if [1, 10, 30].contains(&day) {
            heaps.push((format!("after day {day}"), size((heap::held() - before) as f64 / town.npcs.len() as f64)));
        }
    }
    let mut table = Table::default();
    table.column(town.npcs.len(), &heaps.iter().map(|(day, heap)| (day.as_str(), heap.clone())).collect::<Vec<_>>());
    table.print("Heap for each NPC");
    Ok(())
}
