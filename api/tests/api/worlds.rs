//! Worlds as wholes.

use serde_json::json;

use crate::support::Server;

#[test]
fn any_text_is_an_id_and_the_list_pages_through_them() {
    let server = Server::start(&[]);
    let ids = ["'; DROP TABLE worlds; --", "Town", "a/b?c", "town", "Žofie"];
    for id in ids.iter().rev() {
        assert_eq!(server.post("/v1/worlds", json!({"id": id})).status, 201);
    }
    assert_eq!(server.world("a%2Fb%3Fc").get("").ok()["id"], "a/b?c");
    server.post("/v1/worlds", json!({"id": "town", "seed": 2})).refused(409, "world_exists");
    for id in ["", "..", "a\nb", "\0", &"x".repeat(129)] {
        assert_eq!(server.post("/v1/worlds", json!({"id": id})).status, 422, "{id:?}");
    }
    let first = server.get("/v1/worlds?limit=2").ok();
    assert_eq!(first, json!({"worlds": [{"id": ids[0]}, {"id": ids[1]}], "next": "Town"}));
    let rest = server.get("/v1/worlds?limit=3&after=Town").ok();
    assert_eq!(rest, json!({"worlds": [{"id": ids[2]}, {"id": ids[3]}, {"id": ids[4]}], "next": null}));
}

#[test]
fn of_many_who_make_one_world_at_once_one_succeeds() {
    let server = Server::start(&[]);
    let create = || server.post("/v1/worlds", json!({"id": "town"})).status;
    let mut statuses = std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(create)).map(|it| it.join().unwrap()));
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409]);
    assert_eq!(server.database.execute("UPDATE worlds SET paused = paused"), 1);
}

#[test]
fn a_deleted_world_leaves_nothing_and_its_id_starts_afresh() {
    let mut server = Server::start(&[]);
    let world = server.town("town");
    let epoch = world.post("/step", json!({"dt": 100})).ok()["epoch"].clone();
    assert_eq!(world.delete("").status, 204);
    world.get("").refused(404, "unknown_world");
    world.delete("").refused(404, "unknown_world");
    for table in ["worlds", "snapshots", "batches"] {
        assert_eq!(server.database.execute(&format!("DELETE FROM {table}")), 0);
    }
    server.post("/v1/worlds", json!({"id": "town"})).ok();
    server.restart(&[]);
    let fresh = server.world("town").get("").ok();
    assert_eq!((fresh["time"].as_f64(), &fresh["entities"]), (Some(0.0), &json!(0)));
    assert_ne!(fresh["epoch"], epoch);
}

#[test]
fn a_fork_and_a_load_are_on_disk_and_have_the_same_future() {
    let mut server = Server::start(&[]);
    let world = server.town("town");
    world.post("/step", json!({"dt": 305})).ok();
    world.post("/forks", json!({"id": "fork"})).ok();
    server.town("loaded").send("PUT", "/save", &world.get("/save").bytes).ok();
    server.restart(&[]);
    let [town, fork, loaded] = ["town", "fork", "loaded"].map(|id| {
        server.world(id).post("/step", json!({"dt": 1000})).ok();
        server.world(id).get("").ok()
    });
    assert_eq!([&fork["hash"], &loaded["hash"]], [&town["hash"]; 2]);
    assert_ne!(fork["epoch"], town["epoch"]);
}

#[test]
fn one_situation_is_put_read_and_deleted() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let spec = json!({"start": "manual", "roles": {"a": {"where": "a.coin > 1"}}, "phases": [{"name": "only", "play": {"a": {"wait": 5}}}]});
    world.put("/situations/a%20nap", spec.clone()).ok();
    assert_eq!(world.get("/situations/a%20nap").ok(), spec);
    assert_eq!(world.post("/casts", json!({"situation": "a nap", "mode": "count"})).ok()["count"], 5);
    let mistake = world.put("/situations/a%20nap", json!({"roles": {"a": {"where": "a.coim > 1"}}}));
    assert!(mistake.status == 422 && mistake.text().contains("`coin`"), "{}", mistake.text());
    world.delete("/situations/a%20nap").ok();
    assert_eq!(world.get("/situations/a%20nap").status, 404);
}
