//! What the database holds, and what happens when it cannot.

use serde_json::json;

use crate::game::Game;
use crate::support::{Database, Server, eventually};

#[test]
fn a_snapshot_replaces_a_long_journal_while_writes_go_on() {
    let mut server = Server::start(&[]);
    let world = server.town("town");
    world.post("/content", json!({"attributes": {"diary": {"type": "text"}}})).ok();
    let mut writes = 0;
    eventually("there have been two snapshots", || {
        for id in ["ada", "bo", "cy", "guard"] {
            writes += 1;
            let change = json!({"kind": "update", "id": id, "attrs": {"diary": format!("{writes:05}").repeat(12_000)}});
            world.post("/step", json!({"dt": 7, "changes": [change]})).ok();
        }
        server.metric("snapshots_total") >= 2.0
    });
    let before = world.get("").ok();
    server.restart(&[]);
    assert_eq!(server.world("town").get("").ok(), before);
    assert!(server.database.execute("DELETE FROM batches") < writes / 2);
    assert_eq!(server.database.execute("DELETE FROM snapshots WHERE part = 0"), 1);
}

#[test]
fn an_idle_world_leaves_memory_and_comes_back_the_same() {
    let server = Server::start(&["--unload-after", "0.1s"]);
    let world = server.town("town");
    world.post("/step", json!({"dt": 305})).ok();
    let before = world.get("").ok();
    eventually("it is unloaded", || server.metric("loaded_worlds") == 0.0);
    assert_eq!(world.get("").ok(), before);
}

#[test]
fn a_second_server_on_one_file_is_refused() {
    let server = Server::on(&Database::sqlite(), &[]);
    let mut other_spelling = server.database.clone();
    other_spelling.location = other_spelling.location.replace("test.db", "./test.db");
    assert!(other_spelling.fails(&["serve", "--listen", "127.0.0.1:0"]).contains("in use by another server"));
    server.town("town");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_refuses_the_step_and_memory_does_not_run_ahead() {
    let (server, mut game) = (Server::on(&Database::sqlite(), &[]), Game::default());
    let allow = |bytes| {
        rlimit::prlimit(server.process.id() as i32, rlimit::Resource::FSIZE, Some((bytes, rlimit::INFINITY)), None)
            .unwrap();
    };
    let world = server.town("town");
    game.step(&server).unwrap();
    let before = world.get("").ok();
    allow(0);
    for _ in 0..3 {
        game.step(&server).unwrap_err().unwrap().refused(503, "storage_unavailable");
        assert_eq!(world.get("").ok(), before);
    }
    server.post("/v1/worlds", json!({"id": "other"})).refused(503, "storage_unavailable");
    allow(rlimit::INFINITY);
    game.resume(&server);
    game.compare(&server);
    assert_eq!(server.metric("failed_commits_total"), 3.0);
}

#[test]
fn a_damaged_world_says_so_harms_no_other_and_can_be_deleted() {
    const ITS: &str = "world = (SELECT uid FROM worlds WHERE id = 'damaged')";
    let mut server = Server::start(&[]);
    server.town("sound");
    for damage in [
        format!("DELETE FROM batches WHERE number = 1 AND {ITS}"),
        format!("DELETE FROM snapshots WHERE {ITS}"),
        format!("UPDATE batches SET records = substr(records, 1, 40) WHERE number = 2 AND {ITS}"),
    ] {
        server.town("damaged").post("/step", json!({"dt": 60})).ok();
        assert_eq!(server.database.execute(&damage), 1);
        server.restart(&[]);
        server.world("damaged").get("").refused(500, "damaged_world");
        server.world("sound").post("/step", json!({"dt": 60})).ok();
        server.world("damaged").delete("").ok();
    }
}
