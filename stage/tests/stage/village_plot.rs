//! The village's plot, played among everything else that goes on there.

use serde_json::{Value, json};
use stage::{Stage, Time};

use crate::{call, village};

fn plot(stage: &mut Stage) -> Value {
    call(stage, "get_plot", "name: crooked_guard")
}

fn plan(stage: &mut Stage) -> Vec<Value> {
    let graph = plot(stage)["graph"].take();
    let rule = |edge: &Value| graph["edges"][edge.as_u64().unwrap() as usize]["rule"].clone();
    graph["plan"].as_array().unwrap().iter().map(rule).collect()
}

fn steps(stage: &mut Stage) -> Vec<Value> {
    let log = call(stage, "list_events", "kind: plot_step");
    log["events"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["plot"] == "crooked_guard")
        .map(|event| event["rule"].clone())
        .collect()
}

#[track_caller]
fn play_until(stage: &mut Stage, step: Time, done: impl Fn(&mut Stage) -> bool) {
    while !done(stage) {
        assert!(stage.now() < Time::DAY.times(3), "the plot is stuck: {}", call(stage, "list_plots", "{}"));
        stage.advance(step, false);
    }
}

fn finish(stage: &mut Stage) {
    play_until(stage, Time::HOUR, |stage| plot(stage)["status"] == "ended");
    assert_eq!(plot(stage)["ending"], "justice");
}

/// The witness has complained, and has yet to testify.
fn after_the_complaint() -> Stage {
    let mut stage = village::stage(1);
    assert_eq!(plan(&mut stage), ["complain", "testify", "dismiss"]);
    play_until(&mut stage, Time::HOUR, |stage| steps(stage).len() == 2);
    stage
}

#[test]
fn left_alone_it_takes_the_short_way() {
    let mut stage = after_the_complaint();
    finish(&mut stage);
    assert_eq!(steps(&mut stage), ["complain", "testify", "dismiss"]);
}

#[test]
fn without_its_witness_it_ends_by_a_second_way_and_a_load_midway_changes_nothing() {
    let mut stage = after_the_complaint();
    call(&mut stage, "post_changes", "changes: [{kind: remove, id: zed}]");
    assert_eq!(plan(&mut stage), ["search", "hand_over", "dismiss"]);

    // Midway through the plot, through one of its scenes, and through the searcher's own goal.
    let has_key =
        |stage: &mut Stage| call(stage, "list_links", "{type: owns, to: strongroom_key}")["links"] != json!([]);
    play_until(&mut stage, Time::SECOND.times(2), has_key);
    assert!(plot(&mut stage)["step"]["scene"].is_string());
    let mut loaded = Stage::new("other", 9, 9);
    loaded.load(&stage.save(), 2).unwrap();

    finish(&mut stage);
    assert_eq!(steps(&mut stage), ["complain", "testify", "search", "hand_over", "dismiss"]);
    loaded.advance(stage.now() - loaded.now(), false);
    assert_eq!(loaded.hash(), stage.hash());
}
