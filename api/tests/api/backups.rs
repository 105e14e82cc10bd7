//! `callboard backup` and `callboard restore`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fs, thread};

use serde_json::json;

use crate::game::Game;
use crate::support::{Database, FIXTURES, Server, eventually};

fn file(database: &Database, name: &str) -> String {
    database.folder().join(name).to_str().unwrap().into()
}

#[track_caller]
fn succeeds(database: &Database, args: &[&str]) -> String {
    let output = database.run(args);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_backup_under_load_is_restored_after_a_crash_and_play_goes_on() {
    let (mut server, mut game, acknowledged) = (Server::start(&[]), Game::default(), AtomicU64::new(0));
    let (database, node) = (server.database.clone(), server.clone());
    let (backup, epoch) = (file(&database, "backup"), server.town("town").get("").ok()["epoch"].clone());
    let held = thread::scope(|scope| {
        scope.spawn(|| {
            while game.step(&node).is_ok() {
                acknowledged.store(game.seq, Relaxed);
            }
        });
        eventually("the game is under way", || acknowledged.load(Relaxed) > 10);
        let (before, backed_up) = (acknowledged.load(Relaxed), database.run(&["backup", &backup]));
        let (after, refused) = (acknowledged.load(Relaxed), database.run(&["restore", &backup, "--replace"]));
        eventually("the game has gone on", || acknowledged.load(Relaxed) > after + 10);
        server.kill();
        assert!(backed_up.status.success(), "{backed_up:?}");
        assert!(String::from_utf8_lossy(&refused.stderr).contains("in use by"), "{refused:?}");
        before..=after + 1
    });
    fs::write(file(&database, "empty"), "").unwrap();
    for taken in [&backup, &file(&database, "empty")] {
        assert!(database.fails(&["backup", taken]).contains("exists"));
    }
    eventually("the server's hold is gone", || database.fails(&["restore", &backup]).contains("--replace"));

    // On PostgreSQL, the second is a move to SQLite.
    let mut epochs = vec![epoch.clone()];
    for target in [database, Database::sqlite()] {
        succeeds(&target, &["restore", &backup, "--replace"]);
        let (server, mut game) = (Server::on(&target, &[]), Game::default());
        let restored = server.world("town").get("").ok();
        game.seq = restored["seq"].as_u64().unwrap();
        assert!(held.contains(&game.seq) && !epochs.contains(&restored["epoch"]), "{restored} for {held:?}");
        epochs.push(restored["epoch"].clone());
        server.world("town").post("/step", json!({"epoch": epoch})).refused(409, "wrong_epoch");
        (0..5).for_each(|_| game.step(&server).unwrap());
        game.compare(&server);
    }
}

#[test]
fn tokens_and_clocks_come_along_and_a_replaced_file_is_kept() {
    let (server, target) = (Server::start(&[]), Database::sqlite());
    server.town("town").put("/clock", json!({"rate": 5, "paused": true})).ok();
    let (token, backup) = (server.database.token(&["create", "a", "--scope", "game"]), file(&target, "backup"));
    succeeds(&server.database, &["backup", &backup]);
    Server::on(&target, &[]).town("earlier");
    assert!(succeeds(&target, &["restore", &backup, "--replace"]).contains("test.db.replaced-1"));

    let restored = Server::on(&target, &[]);
    restored.get("/v1/worlds").refused(401, "token_required");
    let clock = restored.bearing(&token).world("town").get("/clock").ok();
    assert_eq!((clock["rate"].as_f64(), &clock["paused"]), (Some(5.0), &json!(true)));
    let mut kept = target.clone();
    kept.location += ".replaced-1";
    Server::on(&kept, &[]).world("earlier").get("").ok();
}

#[test]
fn a_file_of_the_first_release_is_backed_up_and_restored_without_being_changed() {
    let (old, target) = (Database::sqlite(), Database::new());
    let (bytes, backup) = (fs::read(format!("{FIXTURES}/format-1.db")).unwrap(), file(&old, "backup"));
    fs::write(&old.location, &bytes).unwrap();
    succeeds(&old, &["backup", &backup]);
    for source in [&backup, &old.location] {
        succeeds(&target, &["restore", source, "--replace"]);
        let server = Server::on(&target, &[]);
        assert_eq!(server.world("town").get("/entities/guard").ok()["attrs"]["coin"].as_f64(), Some(41.0));
        server.stop();
    }
    assert!(fs::read(&old.location).unwrap() == bytes);
}

#[test]
fn a_damaged_world_is_left_out_of_a_backup_and_stops_a_restore() {
    let (mut source, mut server) = (Server::on(&Database::sqlite(), &[]), Server::start(&[]));
    for id in ["sound", "spoilt"] {
        source.town(id);
    }
    source.kill();
    source.database.execute("DELETE FROM batches WHERE world = (SELECT uid FROM worlds WHERE id = 'spoilt')");
    let (backup, before) = (file(&source.database, "backup"), server.town("earlier").get("").ok());
    assert!(source.database.fails(&["backup", &backup]).contains("`spoilt`"));

    server.kill();
    let restore = ["restore", &source.database.location, "--replace"];
    eventually("the server's hold is gone", || server.database.fails(&restore).contains("`spoilt`"));
    assert!(server.database.fails(&["restore", "no-such-file", "--replace"]).contains("cannot open the backup"));
    server.restart(&[]);
    assert_eq!(server.world("earlier").get("").ok(), before);
    server.world("sound").get("").refused(404, "unknown_world");

    let fresh = Database::sqlite();
    assert!(succeeds(&fresh, &["restore", &backup]).contains("worlds restored: 1"));
}

#[test]
fn a_restore_brings_back_no_revoked_token_and_opens_neither_a_server_nor_its_file() {
    let mut server = Server::start(&[]);
    let (database, backup) = (server.database.clone(), file(&server.database, "backup"));
    let (open, leaked) = (file(&database, "open"), ["create", "leaked", "--scope", "game"]);
    succeeds(&database, &["backup", &open]);
    let leaked = database.token(&leaked);
    succeeds(&database, &["backup", &backup]);
    let later = database.token(&["create", "later", "--scope", "game"]);
    database.token(&["revoke", "leaked"]);
    server.kill();
    #[cfg(unix)]
    let mode = |path: &str| fs::metadata(path).ok().map(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o777);
    #[cfg(unix)]
    let before = mode(&database.location);
    eventually("it is restored", || database.run(&["restore", &backup, "--replace"]).status.success());
    #[cfg(unix)]
    assert_eq!((mode(&backup), mode(&database.location)), (Some(0o600), before));
    server.restart(&[]);
    assert_eq!([&leaked, &later].map(|token| server.bearing(token).get("/v1/worlds").status), [401, 200]);

    database.token(&["revoke", "later"]);
    server.kill();
    eventually("it is restored", || database.run(&["restore", &open, "--replace"]).status.success());
    server.restart(&[]);
    server.get("/v1/worlds").refused(401, "token_required");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn neither_command_upgrades_the_postgres_database_of_an_earlier_release() {
    let database = Database::postgres();
    let backup = file(&database, "backup");
    database.token(&["create", "a", "--scope", "game"]);
    succeeds(&database, &["backup", &backup]);
    database.execute("DELETE FROM _sqlx_migrations WHERE version > 3");
    for args in [["restore", &backup], ["backup", &file(&database, "other")]] {
        assert!(database.fails(&args).contains("an earlier release uses it"));
    }
}
