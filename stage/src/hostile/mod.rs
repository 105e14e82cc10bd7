//! The village against a hostile game. Two worlds get the same logical inputs: one plainly, and one with its steps
//! repeated and cut up, restarted from its records, and saved and loaded. Both must stay sound, and stay the same.

mod client;
mod game;
mod model;
mod removals;
#[path = "../../tests/stage/village.rs"]
mod village;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;

use serde_json::json;
use world_model::{Json, Rng, Time};

use crate::{Records, Stage};
use client::Client;
use game::Game;

/// As the server has it: the month allocates a great deal.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RARE_KINDS: [&str; 5] = ["died", "spawned", "despawned", "contest_ended", "ticket_withdrawn"];

/// All the coin that there is: in purses, in pots and in the poor box.
fn coin(stage: &Stage) -> f64 {
    let (world, schema) = (&stage.world, stage.world.schema());
    let purses =
        world.everyone().iter().map(|entity| world.attr_number(entity, schema.attribute_id(&"coin".into()).unwrap()));
    let pots = stage.scenes.running(world, 0).filter_map(|scene| scene.variables.get("pot")?.as_f64());
    purses.chain(pots).sum::<f64>() + world.variable(schema.variable_id(&"poor_box".into()).unwrap()).number()
}

/// Whether exactly the cast of a `scene_started` event meets its situation's conditions now.
fn fits(client: &mut Client, started: &Json) -> bool {
    let situation = client.stage.situation_library().situation(&started["situation"].as_str().unwrap().into()).unwrap();
    let size = |role: &solver::Role| match started["roles"][role.name.as_str()].as_array().unwrap().len() {
        0 if role.optional => Some(format!("{} == nobody", role.name)),
        size => (role.group && !role.optional).then(|| format!("len({}) == {size}", role.name)),
    };
    let sizes: Vec<_> = situation.pattern.roles().iter().filter_map(size).collect();
    let question = json!({"situation": started["situation"], "pin": started["roles"], "where": sizes, "live": false, "explain": false});
    // Before the start, a newcomer's id is unknown.
    client.call("preview_cast", question).is_ok_and(|reply| reply["status"] == "cast")
}

/// Brings the rough world to `end`, stopping around each start that the plain one has told of, to check its cast.
fn follow(rough: &mut Client, events: &[Json], end: Time, skip: bool, rng: &mut Rng) {
    let mut starts = BTreeMap::<Time, Vec<&Json>>::new();
    for event in events.iter().filter(|event| event["kind"] == "scene_started") {
        starts.entry(Time::from_seconds(event["time"].as_f64().unwrap())).or_default().push(event);
    }
    for (time, mut unproved) in starts {
        // Casting happens within the instant, so the cast fits the world on one side of it or the other.
        if time > rough.stage.now() {
            rough.step(json!({"time": (time - Time::TICK).seconds(), "skip": skip}), rng);
        }
        unproved.retain(|started| !fits(rough, started));
        rough.step(json!({"time": time.seconds(), "skip": skip}), rng);
        unproved.retain(|started| !fits(rough, started));
        assert!(unproved.is_empty(), "an invalid cast was started: {unproved:?}");
    }
    rough.step(json!({"time": end.seconds(), "skip": skip}), rng);
}

/// Plays one seed, and counts what happened. With `is_close` it compares the worlds after every step, which is slow.
fn play(seed: u64, days: i64, is_close: bool) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    let (mut plain, mut rough) = (Client::new(village::stage(seed), false), Client::new(village::stage(seed), true));
    let (mut game, mut rng) = (Game::new(seed, &plain.stage), Rng::new(seed).and(1));
    let (mut expected, mut history) = (coin(&plain.stage), model::HistoryModel::new(&plain.stage));
    while plain.stage.now() < Time::DAY.times(days) {
        let turn = game.turn(&plain);
        let at = format!("seed {seed}, {}", plain.stage.now().clock());
        for (name, request) in &turn.calls {
            let outcomes = [&mut plain, &mut rough].map(|client| client.call(name, request.clone()).is_ok());
            assert_eq!(outcomes[0], outcomes[1], "{at}: {name}");
        }
        let end = plain.stage.now() + turn.span;
        let body = |client: &Client| json!({"changes": turn.changes, "reports": client.reports(&turn.reports), "skip": turn.skip, "interest": turn.interest});
        let (mut whole, first) = (body(&plain), body(&rough));
        whole["time"] = end.seconds().into();
        let before = plain.stage.now();
        let events = plain.step(whole, &mut rng);
        rough.step(first, &mut rng);
        // A start at the step's first instant came after its changes, so there is no world from just before it.
        let later: Vec<_> =
            events.iter().filter(|event| event["time"].as_f64() > Some(before.seconds())).cloned().collect();
        follow(&mut rough, &later, end, turn.skip, &mut rng);
        expected += turn.coin;
        events.iter().for_each(|event| history.hear(event));
        history.prune(&plain.stage);
        for client in [&plain, &rough] {
            client.check(&at);
            assert!(
                (coin(&client.stage) - expected).abs() < 1e-6,
                "{at}: {} coin, not {expected}",
                coin(&client.stage)
            );
        }
        if is_close {
            assert_same(&plain.stage, &rough.stage, &format!("{at}, after {turn:?}"));
        }
        if rng.chance(0.04) {
            *counts.entry(rough.upset(&mut rng, &at).into()).or_default() += 1;
            assert_same(&plain.stage, &rough.stage, &at);
            *counts.entry("tallies".into()).or_default() += history.check(&rough.stage, &at);
            *counts.entry("walkers".into()).or_default() += model::check_walkers(&rough.stage, &mut rng, &at);
        }
        *counts.entry("steps".into()).or_default() += 1;
        for event in events.iter().filter(|event| event["kind"] == "scene_ended") {
            *counts
                .entry(format!("{} {}", event["situation"].as_str().unwrap(), event["outcome"].as_str().unwrap()))
                .or_default() += 1;
        }
        for kind in events.iter().map(|event| event["kind"].as_str().unwrap()).filter(|kind| RARE_KINDS.contains(kind))
        {
            *counts.entry(kind.into()).or_default() += 1;
        }
        assert!(!events.iter().any(|event| event["kind"] == "restless"), "{at}");
    }
    assert_same(&plain.stage, &rough.stage, &format!("seed {seed}, at the end"));
    // A change that should alter no behaviour can be held to these.
    println!("seed {seed} ends in {}", plain.stage.hash());
    counts
}

/// The first few records that differ, among those with some keys.
fn differences(one: &Records, other: &Records, counts: fn(&str) -> bool) -> String {
    let [one, other] = [one, other].map(Records::listed);
    let differing = one.keys().chain(other.keys()).filter(|key| counts(key) && one.get(*key) != other.get(*key));
    differing.take(3).map(|key| format!("{key}:\n  {:.900?}\n  {:.900?}\n", one.get(key), other.get(key))).collect()
}

fn assert_same(plain: &Stage, rough: &Stage, at: &str) {
    let is_hashed = |key: &str| !key.starts_with("log-") && !key.starts_with("earlier-edition");
    let shown = || differences(&plain.snapshot(), &rough.snapshot(), is_hashed);
    assert!(plain.hash() == rough.hash(), "{at}: the worlds differ\n{}", shown());
}

fn play_all(seeds: std::ops::RangeInclusive<u64>, days: i64) {
    if let Ok(seed) = std::env::var("HOSTILE_SEED") {
        return drop(play(seed.parse().unwrap(), days, true));
    }
    let (seeds, outcomes, mut counts) = (Mutex::new(seeds), Mutex::new(Vec::new()), BTreeMap::<_, u64>::new());
    let next = || seeds.lock().unwrap().next();
    // Every game ends before the first failure is passed on, so that one run shows them all.
    let work = || {
        while let Some(seed) = next() {
            let outcome = std::panic::catch_unwind(|| play(seed, days, false));
            outcomes.lock().unwrap().push(outcome);
        }
    };
    thread::scope(|scope| (0..thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work))));
    for (what, count) in outcomes.into_inner().unwrap().into_iter().flat_map(Result::unwrap) {
        *counts.entry(what).or_default() += count;
    }
    println!("{counts:#?}");
    let total =
        |ending: &str| counts.iter().filter(|(what, _)| what.ends_with(ending)).map(|(_, count)| count).sum::<u64>();
    assert!(
        ["completed", "aborted", "restarts", "loads", "tallies", "walkers"]
            .iter()
            .chain(&RARE_KINDS)
            .all(|what| total(what) > 2),
        "the game was too gentle"
    );
}

#[test]
fn two_days_against_a_hostile_game() {
    play_all(1..=3, 2);
}

#[test]
#[ignore = "takes minutes: cargo test --release -p callboard-stage --lib -- --ignored --nocapture"]
fn a_month_against_a_hostile_game_on_twenty_seeds() {
    play_all(1..=20, 30);
}
