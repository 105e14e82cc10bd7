//! The world is true at every instant, for every reader.

use authoring::scenario::Suite;
use serde_json::json;
use stage::{Diagnostics, Json, Stage};
use world_model::testing::yaml;

use crate::{call, each, world};

fn value(stage: &mut Stage, expression: &str) -> Json {
    call(stage, "query", &json!({"select": {"it": expression}}).to_string())["rows"][0]["values"]["it"].take()
}

fn times_of(stage: &mut Stage, kind: &str) -> Json {
    each(&call(stage, "list_events", &format!("{{kind: {kind}}}"))["events"], "time")
}

/// The thief passes the guard between 495 s and 505 s, with no waypoint anywhere near.
const STREET: &str = r#"
entities:
  - {id: den, kind: place, pos: [1000, 0], radius: 1}
  - {id: thief, tags: [thief], pos: [0, 0], speed: 1, schedules: [flee]}
  - {id: guard, tags: [guard], pos: [500, 0]}
schedules: {flee: {entries: [{from: "00:00", to: "24:00", place: den}]}}
watches: {close: {roles: {a: {tags: [guard]}, b: {tags: [thief], where: "dist(a, b) <= 5"}}}}
situations:
  stare:
    roles: {a: {tags: [guard]}, b: {tags: [thief], reserve: false, where: "b in near(a, 25)"}}
    keep: ["dist(a, b) < 45"]
    phases: [{name: stare, stay: true}]
"#;

#[test]
fn casting_keep_and_watches_follow_a_walker_whatever_the_steps_and_restarts() {
    let (mut whole, mut cut) = (world(STREET), world(STREET));
    call(&mut whole, "step", "{time: 700}");
    for _ in 0..100 {
        call(&mut cut, "step", "{dt: 7}");
        cut = Stage::restore("test", &cut.snapshot()).unwrap();
    }
    assert_eq!(whole.hash(), cut.hash());
    for stage in [&mut whole, &mut cut] {
        let times = ["scene_started", "watch_true", "watch_false", "scene_ended"].map(|kind| times_of(stage, kind));
        assert_eq!(json!(times), json!([[480], [500], [510], [550]]));
        assert_eq!(call(stage, "get_entity", "{id: thief}")["pos"], json!([700.0, 0.0]));
    }
}

#[test]
fn a_watch_hears_of_the_games_moves_at_once_while_someone_walks() {
    let mut stage = world(STREET);
    call(&mut stage, "step", "{time: 103}");
    call(&mut stage, "step", "{dt: 1, changes: [{kind: update, id: guard, pos: [100, 0]}]}");
    assert_eq!(times_of(&mut stage, "watch_true"), json!([103]));
}

#[test]
fn a_watch_and_casting_follow_a_dormant_npcs_needs() {
    let mut stage = world(
        r#"
attributes: {hunger: {type: number}}
schedules: {day: {needs: {hunger: {"00:00": 0, "10:00": 1}}}}
entities: [{id: ada, schedules: [day], detail: low}]
watches: {hungry: {roles: {a: {where: a.hunger >= 0.5}}}}
situations: {pity: {limit: 1, roles: {a: {reserve: false, where: a.hunger >= 0.25}}}}"#,
    );
    call(&mut stage, "step", "{dt: 6h}");
    assert_eq!(json!(["scene_started", "watch_true"].map(|kind| times_of(&mut stage, kind))), json!([[9000], [18000]]));
}

#[test]
fn history_has_both_sides_of_a_joining_and_forgets_when_asked() {
    let mut stage = world(
        r#"
entities: [{id: host, tags: [host]}, {id: guest}]
situations:
  party:
    forget_after: 1d
    cooldown: 1000d
    roles: {host: {tags: [host]}, guests: {count: [0, 9], tags: [invited], join: true}}
    phases: [{name: wait, play: {host: {wait: 1m}}}]"#,
    );
    call(&mut stage, "step", "{dt: 15}");
    call(&mut stage, "step", "{dt: 1h, changes: [{kind: update, id: guest, add_tags: [invited]}]}");
    let counts = "[times(entity(a), label, entity(b)) for label in ['party', 'party.host', 'party:completed'] \
        for a in ['host', 'guest'] for b in ['host', 'guest'] if a != b] + [times('party')]";
    assert_eq!(value(&mut stage, counts), json!([1, 1, 1, 0, 1, 1, 1]));
    call(&mut stage, "step", "{dt: 1d}");
    assert_eq!(value(&mut stage, counts), json!([0, 0, 0, 0, 0, 0, 0]));
}

#[test]
fn a_tree_hears_at_once_that_what_it_held_is_gone() {
    let mut stage = world(
        r#"
entities: [{id: ada, brains: [b]}, {id: bo}]
brains: {b: {run: [{let: {x: 'entity("bo")'}}, {wait_until: x == nobody}, {set: 'emit("gone")'}, {wait: 1d}]}}"#,
    );
    call(&mut stage, "step", "{dt: 3}");
    call(&mut stage, "step", "{dt: 3, changes: [{kind: remove, id: bo}]}");
    assert_eq!(times_of(&mut stage, "emitted"), json!([3]));
}

#[test]
fn a_limit_that_is_reached_is_said() {
    let mut stage = world(
        r#"
messages: {news: {}}
entities: [{id: ada, brains: [b]}]
brains:
  b:
    run:
      - repeat: {times: 1001, run: {send: {message: news, to: self}}}
      - force_success: {check: len(range(1e9)) > 0}
      - wait: 1d"#,
    );
    let events = call(&mut stage, "step", "{dt: 1}")["events"].clone();
    assert_eq!(each(&events, "kind"), json!(["inbox_full", "expression_too_costly"]));
    assert_eq!(events[1]["expression"], "len(range(1e9)) > 0");
    assert_eq!(call(&mut stage, "explain_entity", "{id: ada}")["inbox"].as_array().unwrap().len(), 1000);
}

#[test]
fn no_default_time_out_cuts_short_a_wait_for_the_clock_or_for_a_partner() {
    for (phase, end) in [
        ("play: {a: {wait_until: hour >= 6}}", 6 * 3600),
        ("stay: true, exits: [{if: weekday == 2, to: completed}]", 48 * 3600),
        ("play: {a: [{wait: 2h}, {send: {message: done, to: b}}], b: {receive: done}}", 2 * 3600),
    ] {
        let situation = format!("{{limit: 1, roles: {{a: {{}}, b: {{}}}}, phases: [{{{phase}}}]}}");
        let mut stage = world(&format!(
            "{{messages: {{done: {{}}}}, entities: [{{id: a}}, {{id: b}}], situations: {{s: {situation}}}}}"
        ));
        let ended = call(&mut stage, "step", "{dt: 3d}")["events"].as_array().unwrap().last().unwrap().clone();
        assert_eq!((&ended["outcome"], &ended["time"]), (&json!("completed"), &json!(end)), "{phase}");
    }
}

#[test]
fn defaults_removals_and_low_detail_give_right_answers() {
    let mut diags = Diagnostics::default();
    let suite = Suite::read(&yaml(include_str!("truth.yaml")), &mut diags);
    let failed = suite.scenarios.iter().filter_map(|scenario| scenario.run(&[]).err()).flatten();
    let faults: Vec<_> = diags.into_vec().into_iter().chain(failed).map(|fault| fault.to_string()).collect();
    assert!(faults.is_empty() && suite.scenarios.len() > 18, "{faults:#?}");
}
