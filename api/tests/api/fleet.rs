//! Two nodes on one PostgreSQL database. Run these through `api/tests/with-postgres`, one at a time.

use std::process::Command;
use std::thread;

use serde_json::json;

use crate::game::{Game, rounds};
use crate::support::{Client, Database, Server, TOWN, eventually};

/// Longer than any test waits, so a takeover can only be due to the closed connection.
const LONG_LEASE: &[&str] = &["--lease", "1h"];

fn fleet(args: &[&str]) -> (Server, Server) {
    let database = Database::postgres();
    let (owner, other) = (Server::on(&database, args), Server::on(&database, args));
    owner.town("town");
    (owner, other)
}

fn takes_over(node: &Server) {
    eventually("the node takes over", || node.world("town").get("/clock").status == 200);
}

fn pg_ctl(args: &[&str]) {
    assert!(Command::new(std::env::var("CALLBOARD_TEST_PG_CTL").unwrap()).args(args).status().unwrap().success());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_node_passes_requests_on_to_the_owner_with_their_tokens() {
    let (owner, other) = fleet(&[]);
    let token = owner.database.token(&["create", "a", "--scope", "game"]);
    let stranger = Client::new(&other.url).world("town");
    eventually("a token is needed", || stranger.get("").status == 401);
    let (world, direct) = (stranger.bearing(&token), owner.bearing(&token).world("town"));
    let mut stream = world.stream("/events/stream");
    let changes = json!([{"kind": "emit", "name": "bell"}]);
    assert_eq!(world.post("/step", json!({"seq": 1, "changes": changes})).ok()["seq"], 1);
    assert!(stream.any(|(_, event)| event.to_string().contains("bell")));
    world.post("/step", json!({"seq": 5})).refused(409, "wrong_seq");
    let save = world.get("/save").bytes;
    assert!(save == direct.get("/save").bytes);
    world.send("PUT", "/save", &save).ok();
    assert_eq!(world.get("").ok(), direct.get("").ok());
    assert_eq!(other.bearing(&token).metric("loaded_worlds"), 0.0);
    world.delete("").ok();
    direct.get("").refused(404, "unknown_world");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_client_is_redirected_to_an_owner_that_the_node_cannot_reach_but_not_to_one_that_has_stopped() {
    let (database, no_tls) = (Database::postgres(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", no_tls.local_addr().unwrap());
    let (owner, other) = (Server::on(&database, &["--advertise", &url]), Server::on(&database, &[]));
    owner.town("town");
    let (world, hang_up) = (Client::new(&other.url).world("town"), thread::spawn(move || drop(no_tls.accept())));
    world.get("").refused(307, "wrong_node");
    hang_up.join().unwrap();
    world.get("").refused(503, "owner_lost");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_is_passed_on_to_a_frozen_owner_ends_with_its_lease() {
    let (owner, other) = fleet(&["--lease", "2s"]);
    let world = Client::new(&other.url).world("town");
    assert_eq!(world.get("/events?kind=died&wait=3").ok()["events"], json!([]));
    let stream = world.stream("/events/stream?kind=died");
    owner.signal("STOP");
    world.post("/step", json!({"seq": 1})).refused(503, "owner_lost");
    assert_eq!(stream.count(), 0);
    assert_eq!(world.post("/step", json!({"seq": 1})).ok()["seq"], 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_node_that_stops_ends_the_streams_that_go_through_it() {
    let (_owner, mut other) = fleet(&[]);
    let stream = Client::new(&other.url).world("town").stream("/events/stream?kind=died");
    other.signal("TERM");
    assert_eq!(stream.count(), 0);
    assert!(other.process.wait().unwrap().success());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_node_redirects_those_who_ask_for_that() {
    let (owner, other) = fleet(&[]);
    let world = other.world("town");
    for (reply, path) in
        [(world.get("/assignments?npc=a%20b"), "/assignments?npc=a%20b"), (world.post("/step", json!({})), "/step")]
    {
        reply.refused(307, "wrong_node");
        assert_eq!(reply.header("location"), Some(&*format!("{}/v1/worlds/town{path}", owner.url)));
    }
    world.delete("").refused(307, "wrong_node");
    other.post("/v1/worlds", json!({"id": "town"})).refused(409, "world_exists");
    assert_eq!(owner.world("town").get("").ok()["seq"], 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_idle_world_moves_to_whoever_asks_and_the_redirect_names_the_advertised_url() {
    let database = Database::postgres();
    let first = Server::on(&database, &["--unload-after", "0.2s"]);
    let second = Server::on(&database, &["--advertise", "http://localhost:9/second/"]);
    first.town("town");
    takes_over(&second);
    assert_eq!(first.world("town").get("").header("location"), Some("http://localhost:9/second/v1/worlds/town"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_node_never_redirects_to_its_own_url() {
    let (_owner, other) = fleet(&["--advertise", "http://localhost:9"]);
    other.world("town").get("").refused(503, "storage_unavailable");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_killed_owner_is_replaced_at_once() {
    let ((mut owner, mut other), mut game, mut kills) = (fleet(LONG_LEASE), Game::default(), 0);
    for delay in rounds() {
        let node = owner.clone();
        thread::scope(|scope| {
            scope.spawn(|| while game.step(&node).is_ok() {});
            thread::sleep(delay);
            owner.kill();
        });
        takes_over(&other);
        game.resume(&other);
        owner.restart(LONG_LEASE);
        std::mem::swap(&mut owner, &mut other);
        kills += 1;
    }
    game.compare(&owner);
    println!("{kills} takeovers, {} steps, none lost or applied twice", game.seq);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_frozen_owner_is_replaced_and_changes_nothing_when_it_wakes() {
    let ((mut owner, mut other), mut game) = (fleet(&["--lease", "2s"]), Game::default());
    for delay in rounds().take(20) {
        let (frozen, first) = (owner.world("town"), game.seq + 1);
        let (acknowledged, steps) = std::sync::mpsc::channel();
        // Its last step is under way during the freeze, or sent during it.
        let stepper = thread::spawn(move || {
            for seq in first.. {
                let reply = frozen.post("/step", json!({"seq": seq, "dt": 7}));
                if reply.status != 200 || acknowledged.send(seq).is_err() {
                    return reply;
                }
            }
            unreachable!()
        });
        thread::sleep(delay);
        owner.signal("STOP");
        takes_over(&other);
        let acknowledged = steps.try_iter().last().unwrap_or(game.seq);
        let stored = other.world("town").get("").ok()["seq"].as_u64().unwrap();
        assert!([acknowledged, acknowledged + 1].contains(&stored), "{acknowledged} acknowledged, {stored} stored");
        game.seq = stored;
        (0..3).for_each(|_| game.step(&other).unwrap());

        owner.signal("CONT");
        let last = stepper.join().unwrap();
        assert!(matches!(last.status, 307 | 503), "{}", last.text());
        assert!(steps.try_iter().all(|seq| seq <= stored), "the old owner acknowledged a step of its own");
        owner.world("town").get("").refused(307, "wrong_node");
        game.resume(&other);
        std::mem::swap(&mut owner, &mut other);
    }
    game.compare(&owner);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_fence_stops_an_owner_that_still_believes_in_its_lease() {
    let (owner, other) = fleet(LONG_LEASE);
    owner.world("town").post("/step", json!({"dt": 1})).ok();
    owner.database.execute("UPDATE nodes SET expires = now() WHERE id = (SELECT owner FROM worlds)");
    let before = other.world("town").get("").ok();
    owner.world("town").post("/step", json!({"dt": 100})).refused(307, "wrong_node");
    assert_eq!(owner.database.execute("SELECT 1 FROM batches WHERE number > 2"), 0);
    assert_eq!(other.world("town").get("").ok(), before);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn service_resumes_when_the_database_comes_back() {
    let ((mut owner, mut other), mut game) = (fleet(LONG_LEASE), Game::default());
    for (delay, mode) in rounds().take(20).zip(["immediate", "fast"].into_iter().cycle()) {
        let node = owner.clone();
        thread::scope(|scope| {
            scope.spawn(|| while game.step(&node).is_ok() {});
            thread::sleep(delay);
            pg_ctl(&["stop", "-m", mode]);
        });
        let (refused, ready, alive) = (game.step(&owner), owner.get("/readyz"), owner.get("/healthz"));
        pg_ctl(&["start"]);
        refused.unwrap_err().unwrap().refused(503, "storage_unavailable");
        assert_eq!((ready.status, alive.status), (503, 200));
        if mode == "fast" {
            std::mem::swap(&mut owner, &mut other);
        }
        takes_over(&owner);
        eventually("both nodes are ready", || [&owner, &other].iter().all(|node| node.get("/readyz").status == 200));
        game.resume(&owner);
    }
    game.compare(&owner);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_running_clock_goes_on_elsewhere_without_a_request() {
    let (mut owner, other) = fleet(LONG_LEASE);
    owner.world("town").put("/clock", json!({"rate": 60})).ok();
    owner.signal("TERM");
    assert!(owner.process.wait().unwrap().success());
    eventually("the other node ticks", || other.metric("commit_seconds_count") > 0.0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rolling_restart_applies_new_files_and_old_ones_do_not_undo_them() {
    let database = Database::postgres();
    let write = |name: &str, effect: &str| {
        let path = database.folder().join(name);
        std::fs::write(&path, TOWN.replace("coin += 1", effect)).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let (old, new) = (write("old.yaml", "coin += 1"), write("new.yaml", "coin += 2"));
    let [old, new] = [&old, &new].map(|path| ["--world", "town", "--load", path]);
    let effect = |node: &Server| node.world("town").get("/situations/chat").ok()["effects"][0].clone();
    let (mut first, mut second) = (Server::on(&database, &old), Server::on(&database, &old));
    first.world("town").delete("/situations/watch").ok();
    second.restart(&new);
    assert_eq!(effect(&first), "teller.coin += 2");

    let broken = write("broken.yaml", "coim += 3");
    let said = database.fails(&["serve", "--listen", "127.0.0.1:0", "--world", "town", "--load", &broken]);
    assert!(said.contains("did you mean `coin`"), "{said}");
    let before = first.world("town").get("").ok();
    first.kill();
    takes_over(&second);
    first.restart(&old);
    assert!(first.log().contains("later ones have replaced them"));
    assert_eq!(second.world("town").get("").ok(), before);

    write("old.yaml", "coin += 1");
    first.restart(&old);
    assert_eq!(effect(&second), "teller.coin += 1");
    second.world("town").get("/situations/watch").refused(404, "unknown_situation");
}
