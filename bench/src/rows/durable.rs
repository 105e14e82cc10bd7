//! A durable step over HTTP with 200 moved NPCs, beside a bare axum handler that is sent the same bodies.

use anyhow::{Result, ensure};

use super::living;
use crate::local::at;
use crate::options::Options;
use crate::peers::bare;
use crate::report::{Report, Table, count, figure, size, time};
use crate::server::{Server, WORLD, scratch};
use crate::timing::{Samples, wall};
use crate::town::Town;

/// The game seconds in a step: ten steps a second, in real time. The `served` row has steps of 6 s.
const STEP: f64 = 0.1;

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let mut town = Town::new(options.size(10_000), options.seed);
    town.embodied = 200;
    let (world, mut game) = living(options, &town, at(10, 0))?;
    let folder = scratch()?;
    let database = folder.path().join("bare.db");
    let servers = [Server::callboard(options, folder.path())?, Server::bare(&database)?];
    let [callboard, bare] = servers.each_ref().map(Server::client);
    callboard.load(&world.0.save())?;

    let (steps, mut ours, mut theirs) = (options.either(1200, 20), Samples::default(), Samples::default());
    for _ in 0..steps {
        let request = game.request(STEP);
        let (reply, seconds) = wall(|| callboard.step(&request))?;
        ours.0.push(seconds);
        let (parsed, seconds) = wall(|| bare.step(&request))?;
        theirs.0.push(seconds);
        ensure!(parsed == town.embodied.to_string().as_bytes(), "the bare handler missed some changes");
        game.hear(&reply)?;
    }
    let committed = callboard.metric("committed_bytes_total")? / steps as f64;
    let waited = callboard.metric("commit_seconds_sum")? / callboard.metric("commit_seconds_count")?;

    // Both are killed, and must have kept all that they acknowledged.
    let before = callboard.get_json(WORLD)?;
    drop(servers);
    ensure!(bare::committed(&database)? == steps, "the bare handler lost steps");
    let after = Server::callboard(options, folder.path()).and_then(|server| server.client().get_json(WORLD))?;
    ensure!(before == after, "Callboard was killed at {before}, and came back at {after}");

    let mut table = Table::new(&["", "p50", "mean", "p99"]);
    for (name, samples) in [("Callboard", &ours), ("bare axum", &theirs)] {
        table.row([name.into(), time(samples.median()), time(samples.mean()), time(samples.percentile(99))]);
    }
    table.print(&format!("A durable step: Callboard commits {} in {} on average", size(committed), time(waited)));
    let (median, mean) = (ours.median() / theirs.median(), ours.mean() / theirs.mean());
    report.aim(
        &format!("a durable step over HTTP, 200 of {} NPCs moved", count(town.npcs.len())),
        "a bare axum handler",
        "at most 3× the time",
        &format!("{}× at the median, {}× in the mean", figure(median), figure(mean)),
        median.max(mean) <= 3.0,
    );
    Ok(())
}
