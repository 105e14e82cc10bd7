//! What the database holds, and what happens when it cannot.

use std::fs;

use serde_json::json;

#[cfg(target_os = "linux")]
use crate::game::Game;
use crate::support::{Client, Database, FIXTURES, Server, eventually};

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
    server.get("/readyz").refused(503, "storage_unavailable");
    allow(rlimit::INFINITY);
    server.get("/readyz").ok();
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
        format!("DELETE FROM batches WHERE number = 2 AND {ITS}"),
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

const SERVE: &[&str] = &["serve", "--listen", "127.0.0.1:0"];

/// Adds about 4 MB that cannot be packed.
fn fill(world: &Client) {
    world.post("/content", json!({"attributes": {"diary": {"type": "text"}}})).ok();
    for n in 0..64_u32 {
        let diary: String = (0..900_u32).map(|m| blake3::hash(&(n << 16 | m).to_le_bytes()).to_string()).collect();
        let entity = json!({"id": format!("book{n}"), "attrs": {"diary": diary}});
        world.post("/changes", json!({"changes": [{"kind": "put", "entity": entity}]})).ok();
    }
}

#[test]
fn a_file_shrinks_when_a_world_is_deleted_even_one_of_the_first_release() {
    for is_old in [false, true] {
        let database = Database::sqlite();
        if is_old {
            fs::write(&database.location, fs::read(format!("{FIXTURES}/format-1.db")).unwrap()).unwrap();
        }
        let size = || fs::metadata(&database.location).unwrap().len();
        let server = Server::on(&database, &[]);
        fill(&server.town("large"));
        server.stop();
        assert!(size() > 3 << 20);
        let server = Server::on(&database, &[]);
        server.world("large").delete("").ok();
        assert!(size() < 1 << 20, "{}", size());
    }
}

#[test]
fn corrupt_pages_are_damage_and_not_worth_another_try() {
    let database = Database::sqlite();
    let server = Server::on(&database, &[]);
    server.town("well");
    fill(&server.town("town"));
    server.stop();
    let mut bytes = fs::read(&database.location).unwrap();
    // Of the pages that hold the long values, the first bytes lead to the next.
    let is_text = |page: &&mut [u8]| page[4..].iter().filter(|byte| byte.is_ascii_hexdigit()).count() > 3000;
    bytes.chunks_mut(4096).filter(|page| page[0] == 0).filter(is_text).for_each(|page| page.fill(0xff));
    fs::write(&database.location, bytes).unwrap();
    let server = Server::on(&database, &[]);
    server.world("town").get("").refused(500, "damaged_world");
    let backup = database.folder().join("backup");
    assert!(database.fails(&["backup", backup.to_str().unwrap()]).contains("lacks these worlds:\n  `town`"));
    let mut saved = database.clone();
    saved.location = backup.to_str().unwrap().into();
    assert_eq!(Server::on(&saved, &[]).get("/v1/worlds").ok()["worlds"].as_array().unwrap().len(), 1);
}

#[test]
fn a_log_without_its_file_is_not_a_new_database() {
    let database = Database::sqlite();
    Server::on(&database, &[]).stop();
    let at_rest = fs::read(&database.location).unwrap();
    let mut server = Server::on(&database, &[]);
    let before = server.town("town").get("").ok();
    let (path, backup) = (server.database.location.clone(), server.database.folder().join("backup"));
    assert!(server.database.run(&["backup", backup.to_str().unwrap()]).status.success());
    server.kill();
    let own = fs::read(&path).unwrap();
    for other in [None, Some(Vec::new()), Some(fs::read(backup).unwrap()), Some(at_rest)] {
        other.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
        assert!(
            server.database.fails(SERVE).contains("is the log of a file that has been emptied, removed or replaced")
        );
    }
    fs::write(&path, own).unwrap();
    server.restart(&[]);
    assert_eq!(server.world("town").get("").ok(), before);
}

#[test]
fn another_programs_database_is_left_untouched() {
    let migrated = "CREATE TABLE _sqlx_migrations (version BIGINT, checksum BYTEA);
        INSERT INTO _sqlx_migrations VALUES (20240101, 'x')";
    for tables in ["CREATE TABLE worlds (name TEXT)", migrated] {
        let database = Database::new();
        if !database.location.starts_with("postgres") {
            fs::write(&database.location, "").unwrap();
        }
        database.execute(tables);
        let before = fs::read(&database.location).ok();
        assert!(database.fails(SERVE).contains("belongs to another program"));
        assert_eq!(fs::read(&database.location).ok(), before);
    }
}

#[test]
fn what_is_no_path_and_no_usable_url_makes_no_file_and_shows_no_password() {
    let folder = tempfile::tempdir().unwrap();
    for (location, advice) in [
        ("host=127.0.0.1 port=1 password=secret", "a URL such as"),
        ("User Id=a;Password=secret;Host=127.0.0.1", "a URL such as"),
        ("a:secret@127.0.0.1/b", "a URL such as"),
        ("postgres:/a:secret@127.0.0.1/b", "a URL such as"),
        ("postgres://a:secret@127.0.0.1:1,127.0.0.1:2/b", "several hosts"),
        ("postgres:///b?host=127.0.0.1,127.0.0.2&port=1&password=secret", "several hosts"),
    ] {
        let mut command = std::process::Command::new(crate::support::BINARY);
        let output = command.args(SERVE).args(["--db", location]).current_dir(&folder).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(advice) && !said.contains("secret"), "{location}: {said}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
