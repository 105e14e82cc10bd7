//! One module for each row of the table.

pub mod casts;
pub mod day;
pub mod duels;
pub mod durable;
pub mod frames;
pub mod idle;
pub mod joint;
pub mod month;
pub mod search;
pub mod senses;
pub mod served;
pub mod skip;
pub mod steering;
pub mod trees;
pub mod ways;

use anyhow::Result;
use stage::Time;

use crate::game::Game;
use crate::local::{Local, at};
use crate::options::Options;
use crate::town::Town;

/// How long a new town plays before it is measured. At first every situation is due and nobody is on cooldown.
fn warm_up(options: &Options) -> Time {
    at(0, options.either(15, 2))
}

/// A town that has warmed up and stands at `time`, and its game.
fn living<'t>(options: &Options, town: &'t Town, time: Time) -> Result<(Local, Game<'t>)> {
    let name = format!("town-{}", town.npcs.len());
    let (mut world, _) = Local::new(options, &name, time - warm_up(options), town.content()?)?;
    let mut game = Game::new(town, &mut world, time - warm_up(options))?;
    game.play_until(&mut world, time)?;
    Ok((world, game))
}
