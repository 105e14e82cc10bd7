//! A living town over HTTP at ten steps a second: through the 08:00 rush, and then with 1,000 clients polling.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::living;
use crate::game::{Game, STEP};
use crate::local::{at, items};
use crate::machine::resident_bytes;
use crate::options::Options;
use crate::report::{Report, Table, count, size, time};
use crate::server::{Client, Server, WORLD, scratch};
use crate::timing::{Samples, wall};
use crate::town::Town;

const PACE: Duration = Duration::from_millis(100);

pub fn run(options: &Options, _: &mut Report) -> Result<()> {
    let mut table = Table::default();
    for npcs in options.sizes() {
        measure(options, &Town::new(npcs, options.seed).with_game(), &mut table)?;
    }
    table.print("A living town, over HTTP");
    Ok(())
}

fn measure(options: &Options, town: &Town, table: &mut Table) -> Result<()> {
    let (start, steps, pollers) = options.either((at(7, 55), 100, 1000), (at(7, 59), 10, 20));
    let (mut twin, mut game) = living(options, town, start)?;
    let (save, folder) = (twin.0.save(), scratch()?);
    let server = Server::callboard(options, folder.path())?;
    let client = server.client();
    client.load(&save)?;
    let mut twin_game = game.clone();
    // The first reply after a load brings every assignment.
    let first = game.request(0.0);
    game.hear(&client.step(&first)?)?;

    let snapshots = client.metric("snapshots_total")?;
    let alone = play(&client, &mut game, steps)?;
    let resident = || resident_bytes(server.id()).map(size).unwrap_or_default();
    let resident_alone = resident();
    let (polled, polls) = with_pollers(&server, town, pollers, || play(&client, &mut game, steps))?;
    let (snapshots, resident_polled) = (client.metric("snapshots_total")? - snapshots, resident());

    let hash = client.get_json(WORLD)?["hash"].take();
    drop(server);
    let (server, restart) = wall(|| {
        let server = Server::callboard(options, folder.path())?;
        server.client().get(&format!("{WORLD}/entities/n0"))?;
        Ok(server)
    })?;
    ensure!(server.client().get_json(WORLD)?["hash"] == hash, "the world came back changed");
    // Playing it all again takes too long in the largest town.
    if town.npcs.len() <= 10_000 {
        twin.0.load(&save, 1)?;
        twin_game.step(&mut twin, 0.0)?;
        (0..2 * steps).try_for_each(|_| twin_game.step(&mut twin, STEP).map(drop))?;
        ensure!(hash == twin.0.hash(), "the served world differs from one in process");
    }

    table.column(
        town.npcs.len(),
        &[
            ("step p50", time(alone.median())),
            ("step p99", time(alone.percentile(99))),
            ("worst step", time(alone.percentile(100))),
            ("resident memory", resident_alone),
            ("with pollers: step p50", time(polled.median())),
            ("with pollers: step p99", time(polled.percentile(99))),
            ("with pollers: polls answered", count(polls.0.len())),
            ("with pollers: poll p50", time(polls.median())),
            ("with pollers: poll p99", time(polls.percentile(99))),
            ("with pollers: resident memory", resident_polled),
            ("snapshots on the way", count(snapshots as usize)),
            ("restart after a kill, to the first reply", time(restart)),
        ],
    );
    Ok(())
}

fn sleep_until(time: Instant) {
    thread::sleep(time.saturating_duration_since(Instant::now()));
}

fn play(client: &Client, game: &mut Game, steps: u32) -> Result<Samples> {
    let began = Instant::now();
    let step = |number| {
        let request = game.request(STEP);
        sleep_until(began + PACE * number);
        let (reply, seconds) = wall(|| client.step(&request))?;
        game.hear(&reply).map(|_| seconds)
    };
    (1..=steps).map(step).collect()
}

/// Does `work` while each client, on a connection of its own, asks once a second what one NPC should be doing.
fn with_pollers<T>(
    server: &Server,
    town: &Town,
    pollers: usize,
    work: impl FnOnce() -> Result<T>,
) -> Result<(T, Samples)> {
    let (done, connected, began) = (AtomicBool::new(false), Barrier::new(pollers + 1), OnceLock::<Instant>::new());
    let poll = |poller: usize| {
        let (client, npc) = (server.client(), format!("n{}", poller * town.npcs.len() / pollers));
        let ask = || {
            let (page, seconds) = wall(|| client.get_json(&format!("{WORLD}/assignments?npc={npc}")))?;
            let assignment = items(&page["assignments"]).first().context("no assignment")?;
            ensure!(assignment["npc"] == npc, "another's assignment");
            Ok(seconds)
        };
        // Starting a thousand threads keeps both cores busy for seconds, which is not the server's time.
        let first = ask();
        connected.wait();
        first?;
        let mut due = *began.wait() + Duration::from_secs_f64(poller as f64 / pollers as f64);
        let mut times = Vec::new();
        while !done.load(Ordering::Relaxed) {
            sleep_until(due);
            times.push(ask()?);
            due = Instant::now().max(due + Duration::from_secs(1));
        }
        Ok(times)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..pollers).map(|poller| scope.spawn(move || poll(poller))).collect();
        connected.wait();
        sleep_until(*began.get_or_init(|| Instant::now() + Duration::from_secs(1)));
        let result = work();
        done.store(true, Ordering::Relaxed);
        let times = threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a poller panicked"))?);
        Ok((result?, Samples(times.collect::<Result<Vec<_>>>()?.concat())))
    })
}
