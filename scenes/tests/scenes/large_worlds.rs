//! Worlds so large that their tries are spread over rounds. What is cast must be as in a small one.

use std::collections::BTreeSet;

use serde_json::json;

use crate::theatre::{Theatre, content};

/// More than one instant takes on.
const CROWD: usize = 9_000;
/// So many of them have a `coin` above 5, and are spread through all the districts.
const FEW: usize = 60;
const STAY: &str = "phases: [{stay: true}]";

/// The `k`th of the few has `coin` 10 + k.
fn few(k: usize) -> String {
    format!("n{}", k * (CROWD / FEW))
}

fn large(situations: &str, links: &[(usize, usize)]) -> Theatre {
    let person = |n: usize| match n % (CROWD / FEW) {
        0 => format!("{{id: n{n}, attrs: {{coin: {}}}}}", 10 + n / (CROWD / FEW)),
        _ => format!("{{id: n{n}}}"),
    };
    // Everyone has a link, so that links do not make a role rare.
    let others = (0..CROWD).map(|n| format!("{{from: n{n}, type: knows, to: hub}}"));
    let links = links.iter().map(|&(a, b)| format!("{{from: {}, type: knows, to: {}}}", few(a), few(b))).chain(others);
    let people: Vec<_> = (0..CROWD).map(person).chain(["{id: hub, kind: place}".into()]).collect();
    let links = links.collect::<Vec<_>>().join(", ");
    Theatre::of(&format!("{}\nlinks: [{links}]", content(&people.join(", "), situations)), 1)
}

fn started(theatre: &Theatre, situation: &str) -> usize {
    theatre.scenes.tallies()[&situation.into()].started as usize
}

fn start_times(theatre: &Theatre) -> Vec<f64> {
    theatre.events("scene_started", "time").as_array().unwrap().iter().map(|time| time.as_f64().unwrap()).collect()
}

#[test]
fn a_short_when_reaches_everyone_within_a_minute() {
    for every in ["10s", "1m", "1h"] {
        let spec = format!("  s: {{every: {every}, when: 3600 <= time < 3601, roles: {{a: {{where: a.coin > 5}}}}}}");
        let mut theatre = large(&spec, &[]);
        theatre.step(3700);
        let times = start_times(&theatre);
        assert_eq!(times.len(), FEW, "every {every}");
        assert!(times.iter().all(|time| (3600.0..3660.0).contains(time)), "{times:?}");
        assert!(times.iter().map(|time| time.to_bits()).collect::<BTreeSet<_>>().len() > 10, "not spread: {times:?}");
    }
}

#[test]
fn a_when_that_its_own_scene_ends_stops_the_round() {
    let mut theatre = large("  s: {when: [time < 1, \"times('s') == 0\"], roles: {a: {where: a.coin > 5}}}", &[]);
    theatre.step(120);
    assert_eq!(started(&theatre, "s"), 1);
}

#[test]
fn weight_settles_a_contest_across_districts() {
    let couples: Vec<_> = (0..FEW / 2).map(|k| (k, FEW - 1 - k)).collect();
    for (weight, expected) in [(3, [0, FEW]), (5, [FEW / 2, 0])] {
        let specs = format!(
            "  pair: {{weight: {weight}, {STAY}, roles: {{a: {{where: a.coin >= 40}}, b: {{where: \"linked(a, 'knows', b)\"}}}}}}
  alone: {{weight: 2, every: 1m, {STAY}, roles: {{a: {{where: a.coin > 5}}}}}}"
        );
        let mut theatre = large(&specs, &couples);
        theatre.step(59);
        assert_eq!(["pair", "alone"].map(|name| started(&theatre, name)), expected, "weight {weight}");
    }
}

#[test]
fn a_situation_that_is_tried_at_once_does_not_get_ahead_of_a_heavier_one() {
    let specs = format!(
        "  light: {{max_running: 1, {STAY}, roles: {{a: {{where: a.coin == 50}}}}}}
  heavy: {{weight: 2, every: 1m, {STAY}, roles: {{a: {{where: a.coin > 5}}}}}}"
    );
    let mut theatre = large(&specs, &[]);
    theatre.step(59);
    assert_eq!(["light", "heavy"].map(|name| started(&theatre, name)), [0, FEW]);
}

#[test]
fn nobody_is_tried_twice_in_a_round_and_a_cap_counts_for_all_of_it() {
    let specs = "  each: {every: 1h, cooldown: 0, roles: {a: {where: a.coin > 5, reserve: false}, b: {where: [b.coin > 5, b.coin == a.coin + 1]}}}";
    let mut theatre = large(specs, &[]);
    theatre.change(&format!("{{kind: update, id: {}, embodied: true}}", few(30)));
    theatre.step(600);
    assert_eq!(started(&theatre, "each"), FEW - 1);

    let capped = |n| {
        format!(
            "  s{n}: {{every: 1h, cooldown: 0, max_running: 2, roles: {{a: {{where: [a.coin > 5, a.coin % 9 == {n}]}}}}}}\n"
        )
    };
    let mut theatre = large(&(0..9).map(capped).collect::<String>(), &[]);
    theatre.step(600);
    assert!((0..9).all(|n| started(&theatre, &format!("s{n}")) == 2));
    assert!(start_times(&theatre).iter().any(|time| *time > 0.0), "none was spread");
}

#[test]
fn the_embodied_are_tried_on_time_and_the_others_within_a_minute_of_it() {
    let mut theatre = large(&format!("  s: {{{STAY}, roles: {{a: {{where: a.mood > 0}}}}}}"), &[]);
    theatre.change(&format!("{{kind: update, id: {}, embodied: true}}", few(33)));
    theatre.step(125);
    (0..FEW).for_each(|k| theatre.change(&format!("{{kind: update, id: {}, attrs: {{mood: 9}}}}", few(k))));
    theatre.step(5);
    let roles = theatre.running("roles");
    assert!(
        roles.as_array().unwrap().contains(&json!({"a": [few(33)]})) && started(&theatre, "s") < FEW / 2,
        "{roles}"
    );
    theatre.step(60);
    assert_eq!(started(&theatre, "s"), FEW);
}

#[test]
fn a_round_goes_on_after_a_restart_as_it_would_have() {
    let specs = format!("  s: {{chance: 0.5, every: 1m, {STAY}, roles: {{a: {{where: a.coin > 5}}}}}}");
    let mut theatre = large(&specs, &[]);
    theatre.step(21);
    let mut restarted = theatre.clone();
    restarted.scenes = theatre.restore(&theatre.records()).unwrap();
    [&mut theatre, &mut restarted].into_iter().for_each(|theatre| theatre.step(38));
    assert_eq!(restarted.records(), theatre.records());
    assert!((FEW / 4..3 * FEW / 4).contains(&started(&theatre, "s")), "{}", started(&theatre, "s"));
}

#[test]
fn a_busy_world_tries_each_minutes_situations_at_most_a_minute_late() {
    let idle: String = (0..30).map(|n| format!("  idle{n}: {{every: 1d, roles: {{a: {{tags: none}}}}}}\n")).collect();
    let specs = format!("{idle}  s: {{every: 1m, {STAY}, roles: {{a: {{where: a.mood > 0}}}}}}");
    for wait in [170, 230] {
        let mut theatre = large(&specs, &[]);
        theatre.change(&format!("{{kind: update, id: {}, embodied: true}}", few(33)));
        theatre.step(wait);
        (0..FEW).for_each(|k| theatre.change(&format!("{{kind: update, id: {}, attrs: {{mood: 9}}}}", few(k))));
        theatre.step(10);
        assert!(theatre.running("roles").as_array().unwrap().contains(&json!({"a": [few(33)]})));
        theatre.step(50);
        assert!((FEW / 4..3 * FEW / 4).contains(&started(&theatre, "s")), "{}", started(&theatre, "s"));
        theatre.step(60);
        assert_eq!(started(&theatre, "s"), FEW);
    }
}

#[test]
fn rare_anchors_that_have_waited_long_do_not_all_start_at_once() {
    let idle: String = (0..30).map(|n| format!("  idle{n}: {{every: 1d, roles: {{a: {{tags: none}}}}}}\n")).collect();
    let mut theatre = large(&format!("{idle}  s: {{every: 15m, {STAY}, roles: {{a: {{tags: rare}}}}}}"), &[]);
    theatre.step(800);
    (0..CROWD).step_by(30).for_each(|n| theatre.change(&format!("{{kind: put, entity: {{id: n{n}, tags: [rare]}}}}")));
    theatre.step(400);
    let times = start_times(&theatre);
    assert_eq!(times.len(), CROWD / 30);
    assert!(times.chunk_by(|a, b| a == b).all(|together| together.len() <= 18), "{times:?}");
}
