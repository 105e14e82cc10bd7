//! The default time-out lets written waits run out, and still ends a stuck scene.

use serde_json::json;

use crate::theatre::{Theatre, content, people};

const HOUR: i64 = 3600;

/// Why and when the one scene of a spec ends.
fn ending(keys: &str) -> (String, i64) {
    let spec = format!(
        "  s: {{start: manual, roles: {{a: {{}}, g: {{count: 3}}}}, variables: {{n: 0}}, {keys}}}
trees: {{nap: {{params: {{hours: number}}, run: {{wait: hours * 1h}}}}, night: {{run: {{wait: 8h}}}}}}
settings: {{recheck: 1h}}"
    );
    let mut theatre = Theatre::new(&format!("{}, {{id: far, kind: place, pos: [25200, 0]}}", people(4)), &spec);
    theatre.start("s", "{a: n0}");
    while theatre.count("scene_ended") == 0 {
        assert!(theatre.world.now().day() < 60, "{keys} does not end");
        theatre.step(HOUR);
        theatre.scenes = theatre.restore(&theatre.records()).unwrap();
    }
    let field = |field| theatre.events("scene_ended", field)[0].clone();
    (field("reason").as_str().unwrap().into(), field("time").as_i64().unwrap())
}

fn playing(tree: &str) -> (String, i64) {
    ending(&format!("phases: [{{play: {{a: {tree}}}}}]"))
}

#[test]
fn a_tree_may_take_as_long_as_it_says() {
    for (tree, hours) in [
        ("{wait: 3d}", 72),
        ("[{wait: 2h}, {subtree: night()}]", 10),
        ("{do: {action: work(), duration: 5h}}", 5),
        ("{repeat: {times: 720, run: {do: work()}}}", 2),
        ("{wait: a.coin * 1h}", 5),
        ("[{subtree: nap(1)}, {subtree: nap(4)}, {wait: 2h}]", 7),
        ("{repeat: {times: a.coin, run: {wait: 1h}}}", 5),
        ("{for_each: {each: x, in: g, run: {wait: 2h}}}", 6),
        ("{force_success: {wait_until: {condition: n > 0, timeout: a.coin * 1h}}}", 5),
        ("{force_success: {timeout: {after: 4h, run: {repeat: {wait: 1m}}}}}", 4),
        ("{repeat: {until: n == 6, run: [{wait: 1h}, {set: n += 1}]}}", 6),
        ("{repeat: {until: day == 1, run: {wait: 1h}}}", 24),
        ("{do: go_to(entity('far'))}", 5),
    ] {
        assert_eq!(playing(tree), ("finished".into(), hours * HOUR), "{tree}");
    }
}

#[test]
fn phases_exits_and_turns_may_take_as_long_as_they_say() {
    for (keys, hours) in [
        ("phases: [{stay: true, exits: [{after: 3d, to: completed}]}]", 72),
        ("phases: [{stay: true}], exits: [{after: 2d, to: completed}]", 48),
        ("phases: [{stay: true, exits: [{if: hour >= 2, for: 5h, to: completed}]}]", 7),
        ("phases: [{play: {g: {turn: {wait: 2h}}}}]", 6),
        ("phases: [{play: {g: {turn: {wait: 1h}}}}]", 3),
        ("phases: [{play: {a: [{wait: 3h}, {barrier: b}], g: [{barrier: b}, {wait: 3h}]}}]", 6),
        ("phases: [{name: p, play: {a: {wait: 1h}}, effects: n += 1, next: [{if: n < 5, to: p}]}]", 5),
        (
            "phases: [{name: p, play: {a: {wait: 2h}}, effects: n += 1, next: p}], exits: [{if: n == 4, to: completed}]",
            8,
        ),
        ("phases: [{play: {a: {repeat: [{wait: 2h}, {set: n += 1}]}}, exits: [{if: n == 4, to: completed}]}]", 8),
    ] {
        let (reason, time) = ending(keys);
        assert!(reason != "timeout" && time == hours * HOUR, "{keys}: {reason} at {time}");
    }
}

#[test]
fn a_stuck_scene_ends_an_hour_after_its_waits() {
    for (keys, seconds) in [
        ("phases: [{stay: true}]", HOUR),
        ("phases: [{play: {a: {wait: 2h}}}, {stay: true}]", 3 * HOUR),
        ("phases: [{play: {a: {wait: a.coin * 1h}}, stay: true}]", 6 * HOUR),
        ("phases: [{stay: true, exits: [{after: 1d, if: n > 0, to: completed}]}]", 25 * HOUR),
        ("phases: [{play: {a: {repeat: {wait: 7}}}}]", HOUR + 7),
        ("phases: [{play: {a: {repeat: [{wait: 7}, {set: n += 1}]}}}]", HOUR + 7),
        ("phases: [{play: {a: {repeat: {until: n > 0, run: {wait: 7}}}}}]", HOUR + 7),
        ("phases: [{name: p, play: {a: {wait: 7}}, effects: n += 1, next: p}]", HOUR + 7),
        ("phases: [{name: p, stay: true, exits: [{after: 7, to: p}]}]", HOUR + 7),
        ("timeout: 2h, phases: [{play: {a: {wait: 3d}}}]", 2 * HOUR),
    ] {
        assert_eq!(ending(keys), ("timeout".into(), seconds), "{keys}");
    }
    let (reason, time) = playing("{repeat: {until: n < 0, run: [{wait: 1m}, {set: n += 1}]}}");
    assert!(reason == "timeout" && (1000 * 60..1062 * 60).contains(&time), "{reason} at {time}");
}

#[test]
fn a_phase_that_an_event_brings_back_waits_in_full_again() {
    let spec = "  s: {limit: 1, roles: {}, phases: [{name: p, stay: true, exits: [{event: clue, to: p}, {after: 3h, to: completed}]}]}";
    let mut theatre = Theatre::new("", spec);
    for _ in 0..3 {
        theatre.step(2 * HOUR);
        theatre.run("emit('clue')");
    }
    theatre.step(4 * HOUR);
    assert_eq!(
        (theatre.events("scene_ended", "time"), theatre.value("times('s:completed')")),
        (json!([9 * HOUR]), json!(1))
    );
}

#[test]
fn a_stream_of_newcomers_does_not_keep_a_scene_for_ever() {
    let spec = "
  s:
    limit: 1
    every: 1m
    roles: {g: {count: [0, 1], join: true, where: g.mood > -1, leave: g.coin > 5}}
    phases: [{stay: true, play: {g: [{wait: 7m}, {set: self.coin += 1}, {set: self.mood = -9}]}}]";
    let mut theatre = Theatre::of(&content(&people(60), spec).replace(", per_hour: -1", ""), 1);
    theatre.step(3 * HOUR);
    assert_eq!(theatre.events("scene_ended", "reason"), json!(["timeout"]));
}

#[test]
fn waits_that_start_over_for_ever_do_not_keep_a_scene_for_ever() {
    let tree = "{reactive_fallback: [{reactive_sequence: [{check: hour % 2 < 1}, {wait: 90m}]}, {wait: 90m}]}";
    let spec = format!(
        "  s: {{start: manual, roles: {{a: {{}}}}, phases: [{{play: {{a: {tree}}}}}]}}\nsettings: {{recheck: 1h}}"
    );
    let mut theatre = Theatre::new(&people(1), &spec);
    theatre.start("s", "{}");
    theatre.step(3000 * HOUR);
    assert_eq!(theatre.events("scene_ended", "detail"), json!(["its default time-out was put off 1000 times"]));
}
