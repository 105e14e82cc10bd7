//! Long polls and server-sent events.

use std::thread;

use serde_json::{Value, json};

use crate::support::{Client, Server, eventually};

fn start_watch(world: &Client) -> Value {
    world.post("/scenes", json!({"situation": "watch", "pin": {"watcher": ["guard"]}})).ok()
}

/// Makes a long poll, and does something once it is waiting.
fn poll_across(server: &Server, path: &str, act: impl FnOnce()) -> crate::support::Reply {
    eventually("nobody is waiting", || server.metric("listeners") == 0.0);
    thread::scope(|scope| {
        let poll = scope.spawn(|| server.world("town").get(&format!("{path}&wait=80")));
        eventually("the poll is waiting", || server.metric("listeners") == 1.0);
        act();
        poll.join().unwrap()
    })
}

#[test]
fn a_long_poll_outlasts_writes_that_do_not_concern_it() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let page = poll_across(&server, "/events?situation=watch", || {
        world.post("/step", json!({"dt": 100})).ok();
        start_watch(&world);
    });
    let page = page.ok();
    assert_eq!(
        (page["events"][0]["kind"].as_str(), page["events"][0]["time"].as_f64()),
        (Some("scene_started"), Some(100.0))
    );
    assert_eq!(world.get(&format!("/events?after={}&wait=0.05", page["cursor"])).ok()["events"], json!([]));
    assert_eq!(world.get("/events?wait=soon").status, 422);
    poll_across(&server, "/events?kind=never", || drop(world.delete("").ok())).refused(404, "unknown_world");
}

#[test]
fn a_polling_client_gets_only_the_assignments_that_changed() {
    let server = Server::start(&[]);
    let world = server.town("town");
    world.post("/step", json!({})).ok();
    let all = world.get("/assignments?wait=80").ok();
    assert_eq!(all["assignments"].as_array().unwrap().len(), 5);
    let path = format!("/assignments?since={}", all["cursor"].as_str().unwrap());
    let changed = poll_across(&server, &path, || drop(start_watch(&world))).ok();
    let [only] = &changed["assignments"].as_array().unwrap()[..] else { panic!("{changed}") };
    assert_eq!((&only["npc"], &only["role"]), (&json!("guard"), &json!("watcher")));
}

#[test]
fn a_stream_gives_each_event_once_resumes_by_id_and_is_told_of_a_load() {
    let server = Server::start(&[]);
    let world = server.town("town");
    world.post("/step", json!({"dt": 100})).ok();
    let mut stream = world.stream("/events/stream?limit=3");
    world.post("/step", json!({"dt": 100})).ok();
    let events = world.get("/events").ok()["events"].as_array().unwrap().clone();
    assert!(events.len() > 10);
    for event in &events {
        assert_eq!(stream.next(), Some((event["cursor"].to_string(), event.clone())));
    }
    let mut resumed = world.with("last-event-id", &events[4]["cursor"].to_string()).stream("/events/stream?last=0");
    assert_eq!(resumed.next().unwrap().1, events[5]);

    let mut from_now = world.stream("/events/stream?last=0");
    let scene = start_watch(&world);
    assert_eq!(from_now.next().unwrap().1["scene"], scene["id"]);
    world.send("PUT", "/save", &world.get("/save").bytes).ok();
    assert_eq!(stream.last().unwrap().1["code"], "cursor_before_load");
}

#[test]
fn a_stream_of_assignments_gives_all_and_then_what_changes() {
    let server = Server::start(&[]);
    let world = server.town("town");
    // Everyone takes up a task, and no scene starts.
    world.post("/changes", json!({})).ok();
    let mut stream = world.stream("/assignments/stream");
    let mut npcs = || {
        let page = stream.next().unwrap().1;
        (page["assignments"].as_array().unwrap().len(), page["removed"].clone(), page["resync"] == true)
    };
    assert_eq!(npcs(), (5, json!([]), false));
    start_watch(&world);
    assert_eq!(npcs(), (1, json!([]), false));
    world.post("/changes", json!({"changes": [{"kind": "remove", "id": "Žofie"}]})).ok();
    assert_eq!(npcs(), (0, json!(["Žofie"]), false));
    world.send("PUT", "/save", &world.get("/save").bytes).ok();
    assert_eq!(npcs(), (4, json!([]), true));
}
