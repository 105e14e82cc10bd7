//! The director's routes, and the example that uses nothing else.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Server;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/director/pace.py");

#[test]
fn the_example_director_builds_peaks_and_rests() {
    let server = Server::start(&[]);
    let run = Command::new("python3").args([EXAMPLE, &server.url, "camp", "--play", "8"]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));

    let log = server.world("camp").get("/events?kind=emitted&kind=scene_started").ok();
    let mut beats: Vec<(&str, Vec<&Value>)> = Vec::new();
    for event in log["events"].as_array().unwrap() {
        match event["args"]["beat"].as_str() {
            Some(beat) => beats.push((beat, Vec::new())),
            None => beats.last_mut().unwrap().1.push(event),
        }
    }
    assert!(beats.len() > 6, "only {} beats", beats.len());
    // The last beat may have been cut short.
    for ((beat, scenes), expected) in beats[..beats.len() - 1].iter().zip(["build", "peak", "rest"].iter().cycle()) {
        let count = |situation: &str| scenes.iter().filter(|scene| scene["situation"] == situation).count();
        assert_eq!(beat, expected);
        assert_eq!(
            (count("quarrel") > 0, count("showdown")),
            (*beat == "build", usize::from(*beat == "peak")),
            "{beat}"
        );
        assert!(*beat != "rest" || count("chat") > 0, "life goes on during a rest");
        let mut lethal = scenes.iter().filter(|scene| scene["situation"] == "showdown");
        assert!(lethal.all(|scene| !scene["roles"].to_string().contains("kid")));
    }
}

#[test]
fn a_write_sent_again_after_a_crash_is_not_made_twice() {
    let mut server = Server::start(&[]);
    server.town("w");
    let edit = json!({"changes": [{"kind": "emit", "name": "omen"}]});
    let send = |server: &Server, key, body: &Value| {
        server.world("w").with("idempotency-key", key).post("/edits", body.clone())
    };
    let first = send(&server, "k1", &edit).ok();
    server.restart(&[]);
    assert_eq!(send(&server, "k1", &edit).ok(), first);
    send(&server, "k1", &json!({})).refused(422, "idempotency_key_reused");
    send(&server, "k2", &edit).ok();
    assert_eq!(server.world("w").get("/events?name=omen").ok()["events"].as_array().unwrap().len(), 2);
}
