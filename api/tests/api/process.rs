//! The server as a process: its content at the start, its logs, and its end.

use std::fs;
use std::thread;

use serde_json::{Value, json};

use crate::support::{Database, Server, TOWN, eventually};

fn town_file(database: &Database, text: &str) -> String {
    let path = database.folder().join("hamlet.yaml");
    fs::write(&path, text).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn loading_again_on_restart_undoes_no_play() {
    let database = Database::new();
    let args = ["--load", &town_file(&database, TOWN)];
    let mut server = Server::on(&database, &args);
    let world = server.world("hamlet");
    world.post("/step", json!({"dt": 305, "changes": [{"kind": "remove", "id": "guard"}]})).ok();
    let before = world.get("").ok();
    server.restart(&args);
    assert_eq!(server.world("hamlet").get("").ok(), before);
    assert_eq!(before["entities"], 4);
}

#[test]
fn a_restart_keeps_edits_and_tells_of_those_that_the_files_overrule() {
    let database = Database::new();
    let args = ["--load", &town_file(&database, TOWN)];
    let mut server = Server::on(&database, &args);
    server.world("hamlet").put("/situations/chat", json!({"priority": 9, "roles": {"a": {}}})).ok();
    server.world("hamlet").delete("/situations/watch").ok();
    town_file(&database, &TOWN.replace("coin += 1", "coin += 2  # dearer"));
    server.restart(&args);
    let world = server.world("hamlet");
    assert!(world.with("accept", "application/yaml").get("/situations/chat").text().contains("+= 2  # dearer"));
    assert!(server.log().contains("conflict 1, in situations `chat`"));
    assert_eq!(world.get("/conflicts").ok()["conflicts"][0]["lost"]["priority"], 9);
    world.post("/conflicts/1/restore", json!({})).ok();
    server.restart(&args);
    let situations = server.world("hamlet").get("/content").ok()["situations"].clone();
    assert_eq!(situations, json!({"chat": {"priority": 9, "roles": {"a": {}}}}));
}

#[test]
fn content_with_a_mistake_stops_the_start_and_leaves_no_world() {
    let database = Database::new();
    let path = town_file(&database, &TOWN.replace("teller.coin", "teller.coim"));
    let said = database.fails(&["serve", "--listen", "127.0.0.1:0", "--load", &path]);
    assert!(said.contains("hamlet.yaml") && said.contains("did you mean `coin`"), "{said}");
    assert_eq!(Server::on(&database, &[]).get("/v1/worlds").ok()["worlds"], json!([]));
}

#[test]
fn watching_posts_each_save_and_keeps_the_last_good_version() {
    let database = Database::new();
    let server = Server::on(&database, &["--load", &town_file(&database, TOWN), "--world", "w", "--watch"]);
    let effect = || server.world("w").get("/situations/chat").ok()["effects"][0].clone();
    town_file(&database, &TOWN.replace("coin += 1", "coim += 20"));
    eventually("the mistake is shown", || server.log().contains("did you mean `coin`"));
    assert_eq!(effect(), "teller.coin += 1");
    town_file(&database, &TOWN.replace("coin += 1", "coin += 300"));
    eventually("the mended version is posted", || effect() == "teller.coin += 300");
    town_file(&database, &TOWN.replace("  watch:", "  look:"));
    eventually("a renamed situation is gone", || server.world("w").get("/situations/watch").status == 404);
}

#[test]
fn closing_its_input_stops_it_gracefully_and_ends_waits() {
    let mut server = Server::start(&["--log-format", "json"]);
    server.post("/v1/worlds", json!({"id": "quiet"})).ok();
    let world = server.world("quiet");
    let stream = world.stream("/events/stream");
    let poll = thread::spawn(move || world.get("/events?wait=120").ok());
    eventually("both are waiting", || server.metric("listeners") == 2.0);
    drop(server.process.stdin.take());
    assert_eq!((&poll.join().unwrap()["events"], stream.count()), (&json!([]), 0));
    assert!(server.process.wait().unwrap().success());
    let log: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(log.iter().any(|line| line["message"] == "created" && line["world"] == "quiet"));
    assert_eq!(log.last().unwrap()["reason"], "standard input has closed");
}

#[test]
#[cfg(unix)]
fn it_exits_with_a_parent_that_is_killed() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let database = Database::new();
    let script = r#"CALLBOARD_LOG=off "$0" serve --listen 127.0.0.1:0 --db "$1" --exit-with-parent < /dev/null & wait"#;
    let mut parent = Command::new("sh");
    parent
        .args(["-c", script, crate::support::BINARY, &database.location])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut parent = parent.spawn().unwrap();
    let (mut output, mut ready) = (BufReader::new(parent.stdout.take().unwrap()), String::new());
    output.read_line(&mut ready).unwrap();
    crate::support::Client::new(ready.split_whitespace().last().unwrap()).town("town");
    parent.kill().unwrap();
    parent.wait().unwrap();
    let rest = thread::spawn(move || output.read_to_string(&mut ready));
    eventually("the server's output closes", || rest.is_finished());
}

#[test]
fn metrics_count_replies_by_route_and_status() {
    let server = Server::start(&[]);
    let world = server.town("town");
    for dt in [1, 2, -1] {
        world.post("/step", json!({"dt": dt}));
    }
    assert_eq!(server.metric(r#"requests_total{route="step",status="200"}"#), 2.0);
    assert_eq!(server.metric(r#"requests_total{route="step",status="422"}"#), 1.0);
    assert_eq!(server.metric("commit_seconds_count"), 3.0);
}
