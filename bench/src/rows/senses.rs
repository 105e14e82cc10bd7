//! A living town whose people see and hear, beside the same town without senses.

use anyhow::{Result, ensure};
use serde_json::json;
use stage::Json;
use world_model::{Kind, Rng};

use super::living;
use crate::game::STEP;
use crate::local::{Door, at};
use crate::options::Options;
use crate::report::{Report, Table, count, figure, time};
use crate::timing::{Samples, timed};
use crate::town::Town;

/// One NPC in so many is watched for.
const STRANGERS: usize = 100;
const LOUDNESS: f64 = 40.0;

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (town, mut rng) = (Town::new(options.size(2_400).max(200), options.seed), Rng::new(options.seed));
    let (world, game) = living(options, &town, at(12, 0))?;
    let mut sides = [
        (world, game, Samples::default()),
        living(options, &town, at(12, 0)).map(|(world, game)| (world, game, Samples::default()))?,
    ];
    let senses =
        json!({"shout": {"at": "by", "seen": ["by"], "loudness": LOUDNESS}, "stranger": {"tags": ["stranger"]}});
    sides[1].0.ask("post_content", &json!({"senses": senses}))?;
    let strangers = (0..town.npcs.len())
        .step_by(STRANGERS)
        .map(|n| json!({"kind": "update", "id": format!("n{n}"), "add_tags": ["stranger"]}));
    let (strangers, mut witnesses) = (json!({"changes": strangers.collect::<Json>()}), 0);
    for step in 0..options.either(600, 30) {
        let shouter = format!("n{}", rng.below(town.npcs.len()));
        let shout = json!({"changes": [{"kind": "emit", "name": "shout", "args": {"by": shouter}}]}).to_string();
        for (side, (world, game, steps)) in sides.iter_mut().enumerate() {
            if step == 0 {
                world.ask("post_changes", &strangers)?;
            }
            let (before, shouting) = (world.0.world().log().head(), timed(|| world.call("post_changes", &shout))?.1);
            let state = world.0.world();
            let noticed = state.log().after(before).filter(|event| event.name().starts_with("shout_"));
            let told: usize = noticed.filter_map(|event| event.arg("witnesses")).map(|all| all.items().len()).sum();
            let source = state.find(&shouter.as_str().into()).and_then(|npc| state.pos(npc));
            let near = state
                .of_kind(Kind::Npc)
                .iter()
                .filter(|npc| state.pos(*npc).zip(source).is_some_and(|(a, b)| a.dist(b) <= LOUDNESS));
            ensure!(
                told == side * near.count().saturating_sub(1),
                "{told} noticed {shouter}, who are not all those in earshot"
            );
            witnesses += told;
            steps.0.push(shouting + game.step(world, STEP)?);
        }
    }
    let mut table = Table::new(&["", "mean step", "p99"]);
    for (name, (_, _, steps)) in ["without senses", "with senses"].into_iter().zip(&sides) {
        table.row([name.into(), time(steps.mean()), time(steps.percentile(99))]);
    }
    table.print(&format!("Senses: {} shouts, with {} witnesses", count(sides[1].2.0.len()), count(witnesses)));
    let ratio = sides[1].2.mean() / sides[0].2.mean();
    report.aim(
        &format!("{} NPCs with senses", count(town.npcs.len())),
        "the same without",
        "at most 2× the cost",
        &format!("{}×", figure(ratio)),
        ratio <= 2.0,
    );
    Ok(())
}
