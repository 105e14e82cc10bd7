//! The server's own clock.

use serde_json::json;

use crate::support::{Client, Server, eventually};

fn time(world: &Client) -> f64 {
    world.get("/clock").ok()["time"].as_f64().unwrap()
}

#[test]
fn the_clock_plays_the_world_as_steps_would_and_leaves_seq_alone() {
    let server = Server::start(&["--clock", "600"]);
    let world = server.town("town");
    eventually("scenes have ended", || world.get("/events").text().contains("scene_ended"));
    let paused = world.put("/clock", json!({"paused": true})).ok();
    assert_eq!((paused["rate"].as_f64(), &paused["paused"]), (Some(600.0), &json!(true)));
    assert_eq!(world.get("").ok()["seq"], 0);

    // A fork is paused like its source.
    world.post("/forks", json!({"id": "twin"})).ok();
    let twin = server.world("twin");
    let start = time(&world);
    world.put("/clock", json!({"paused": false})).ok();
    eventually("time has passed", || time(&world) > start + 120.0);
    let end = world.put("/clock", json!({"paused": true})).ok()["time"].clone();
    assert_eq!(time(&twin), start);
    twin.post("/step", json!({"time": end})).ok();
    assert_eq!(twin.get("").ok()["hash"], world.get("").ok()["hash"]);
}

#[test]
fn a_game_cannot_set_the_time_of_a_world_that_the_clock_drives() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let first = world.post("/step", json!({"seq": 1, "time": 5})).ok();
    world.put("/clock", json!({"rate": 1})).ok();
    assert_eq!(world.post("/step", json!({"seq": 1, "time": 5})).ok(), first);
    for time in [0, 9000] {
        let refusal = world.post("/step", json!({"seq": 2, "time": time}));
        assert!(refusal.status == 409 && refusal.text().contains("clock_running"), "{}", refusal.text());
    }
    world.post("/step", json!({"seq": 2})).ok();
    world.put("/clock", json!({"paused": true})).ok();
    assert_eq!(world.post("/step", json!({"seq": 3, "time": 9000})).ok()["time"], 9000);
}

#[test]
fn a_rate_outlives_a_restart_and_needs_no_request_to_go_on() {
    let mut server = Server::start(&[]);
    let (still, running) = (server.town("still"), server.town("running"));
    assert_eq!(still.get("/clock").ok(), json!({"time": 0.0, "rate": 0.0, "paused": false}));
    running.put("/clock", json!({"rate": 60})).ok();
    server.restart(&[]);
    eventually("the clock ticks", || server.metric("commit_seconds_count") > 1.0);
    assert_eq!(server.metric("loaded_worlds"), 1.0);
    assert!(time(&server.world("running")) > 0.0);
    assert_eq!(time(&server.world("still")), 0.0);
}

#[test]
fn a_skip_plays_embodied_npcs_and_bad_settings_are_refused() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let scene = world.post("/scenes", json!({"situation": "watch", "pin": {"watcher": ["guard"]}})).ok();
    assert_eq!(world.post("/clock/skip", json!({"dt": "6m"})).ok()["time"], 360.0);
    let events = world.get("/events?limit=1000").ok();
    let ended = events["events"].as_array().unwrap().iter().rfind(|event| event["scene"] == scene["id"]).unwrap();
    assert_eq!(ended["outcome"], "completed");
    for bad in [json!({"rate": -1}), json!({"rate": 1e9}), json!({"pause": true})] {
        assert_eq!(world.put("/clock", bad).status, 422);
    }
    assert_eq!(world.post("/clock/skip", json!({"dt": "9999d"})).status, 422);
    assert_eq!((time(&world), &world.get("").ok()["seq"]), (360.0, &json!(0)));
}
