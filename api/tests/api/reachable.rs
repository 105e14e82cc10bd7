//! A world can be reached however busy it is.

use std::io::Write;
use std::net::TcpStream;
use std::thread::{JoinHandle, spawn};

use serde_json::{Value, json};

use crate::support::{Client, Reply, Server, eventually};

/// A world in which a day would take hours to play.
fn busy(server: &Server) -> Client {
    server.post("/v1/worlds", json!({"id": "busy"})).ok();
    let entities: Vec<_> = (0..40).map(|n| json!({"id": format!("n{n}")})).collect();
    let fidget = json!({"every": "1ms", "cooldown": 0, "roles": {"a": {}}});
    let world = server.world("busy");
    world.post("/content", json!({"entities": entities, "situations": {"fidget": fidget}})).ok();
    world
}

fn begin_skip(world: &Client) -> JoinHandle<Reply> {
    let caller = world.clone();
    let skip = spawn(move || caller.post("/clock/skip", json!({"dt": "300d"})));
    wait_for_progress(world);
    skip
}

fn wait_for_progress(world: &Client) {
    eventually("it shows progress", || world.get("/clock").ok()["advancing"]["reached"].as_f64() > Some(0.0));
}

/// Its caller goes away when the connection is dropped.
fn post_and_hold(server: &Server, path: &str, body: Value) -> TcpStream {
    let (mut socket, body) = (TcpStream::connect(&server.url["http://".len()..]).unwrap(), body.to_string());
    let head = format!("POST /v1/worlds/busy{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}", body.len());
    write!(socket, "{head}\r\n\r\n{body}").unwrap();
    socket
}

#[test]
fn a_long_skip_holds_up_no_read_pause_or_deletion_and_can_be_stopped() {
    let server = Server::start(&[]);
    let world = busy(&server);
    let before = world.get("").ok();
    let skip = begin_skip(&world);
    assert_eq!(world.get("").ok(), before);
    assert_eq!(world.put("/clock", json!({"paused": true})).ok()["advancing"]["to"], 300.0 * 86_400.0);
    world.delete("/clock/skip").ok();
    skip.join().unwrap().refused(409, "abandoned");
    assert_eq!(world.get("").ok(), before);
    assert_eq!(world.get("/clock").ok(), json!({"time": 0.0, "rate": 0.0, "paused": true}));

    let skip = begin_skip(&world);
    world.delete("").ok();
    skip.join().unwrap().refused(409, "abandoned");
    assert_eq!(server.metric("panics_total"), 0.0);
}

#[test]
fn work_whose_caller_has_gone_is_abandoned() {
    let server = Server::start(&[]);
    let (world, other) = (busy(&server), server.town("other"));
    let rehearsal = post_and_hold(&server, "/rehearsals", json!({"for": "300d"}));
    let changes = json!([{"kind": "remove", "id": "n0"}]);
    let step = post_and_hold(&server, "/step", json!({"seq": 1, "dt": "300d", "changes": changes}));
    wait_for_progress(&world);
    drop((step, rehearsal));
    world.delete("/situations/fidget").ok();
    assert_eq!(world.post("/step", json!({"seq": 1, "dt": 1})).ok()["time"], 1);
    world.get("/entities/n0").ok();
    other.post("/rehearsals", json!({"for": "1s"})).ok();
}

#[test]
fn a_clock_that_cannot_keep_up_makes_way_even_after_a_restart() {
    let mut server = Server::start(&[]);
    busy(&server).put("/clock", json!({"rate": 3600})).ok();
    server.restart(&[]);
    let world = server.world("busy");
    eventually("the clock gets on", || world.get("/clock").ok()["time"].as_f64() > Some(0.0));
    world.post("/changes", json!({"changes": [{"kind": "remove", "id": "n0"}]})).ok();
    let paused = world.put("/clock", json!({"paused": true})).ok();
    world.delete("/situations/fidget").ok();
    assert_eq!(world.get("/clock").ok(), paused);
}

#[cfg(unix)]
#[test]
fn a_server_that_is_told_to_stop_abandons_a_long_skip() {
    let mut server = Server::start(&[]);
    let skip = begin_skip(&busy(&server));
    server.signal("TERM");
    skip.join().unwrap().refused(503, "stopping");
    assert!(server.process.wait().unwrap().success());
    server.restart(&[]);
    assert_eq!(server.world("busy").get("/clock").ok()["time"], 0.0);
}

#[test]
fn a_skip_in_slices_ends_as_a_whole_one_does_and_each_slice_can_be_sent_again() {
    let server = Server::start(&[]);
    let whole = server.town("whole");
    assert_eq!(whole.post("/step", json!({"time": "2h", "skip": true})).ok()["remaining"], 0.0);
    for budget in [1, 40] {
        let sliced = server.town(&format!("by{budget}"));
        let slices = (1..).find(|seq| {
            let step = json!({"seq": seq, "time": "2h", "skip": true, "budget": budget});
            let reply = sliced.post("/step", step.clone()).ok();
            assert_eq!(sliced.post("/step", step).ok(), reply);
            let [time, remaining] = ["time", "remaining"].map(|key| reply[key].as_f64().unwrap());
            assert!((time + remaining - 7200.0).abs() < 1e-6);
            remaining == 0.0
        });
        assert!(slices > Some(2));
        assert_eq!(sliced.get("").ok()["hash"], whole.get("").ok()["hash"]);
    }
}
