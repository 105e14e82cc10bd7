//! What earlier releases wrote opens. What later ones wrote is left alone.

use std::fs;

use serde_json::json;

use crate::support::{Client, Database, FIXTURES, Server};

const FORMATS: [u32; 2] = [1, 2];

/// The state that `fixtures/make-format` left: the guard is mid-scene, and the town at five past midnight.
fn goes_on(world: &Client) {
    let summary = world.get("").ok();
    assert_eq!(
        (summary["time"].as_f64(), &summary["entities"], &summary["links"]),
        (Some(305.0), &json!(5), &json!(3))
    );
    assert_eq!(world.get("/entities/guard").ok()["attrs"]["coin"].as_f64(), Some(41.0));
    let assignment = world.get("/assignments?npc=guard").ok()["assignments"][0].clone();
    let report = json!({"action": assignment["actions"][0]["id"], "status": "succeeded"});
    let events = world.post("/step", json!({"dt": 600, "reports": [report]})).ok()["events"].clone();
    for situation in ["watch", "chat"] {
        let mut events = events.as_array().unwrap().iter();
        assert!(events.any(|event| event["situation"] == situation && event["outcome"] == "completed"), "{situation}");
    }
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

fn server_on(name: &str) -> Server {
    let database = Database::sqlite();
    fs::write(&database.location, fixture(name)).unwrap();
    Server::on(&database, &[])
}

#[test]
fn a_database_of_each_format_opens() {
    FORMATS.iter().for_each(|format| goes_on(&server_on(&format!("format-{format}.db")).world("town")));
}

#[test]
fn the_files_that_made_a_database_change_nothing_in_it() {
    for format in FORMATS {
        let mut server = server_on(&format!("format-{format}.db"));
        let before = server.world("town").get("").ok();
        server.restart(&["--load", &format!("{FIXTURES}/town.yaml")]);
        assert_eq!(server.world("town").get("").ok(), before);
        assert_eq!(server.world("town").get("/conflicts").ok()["conflicts"], json!([]));
    }
}

#[test]
fn a_save_of_each_format_loads() {
    let server = Server::start(&[]);
    server.post("/v1/worlds", json!({"id": "empty"})).ok();
    for format in FORMATS {
        server.world("empty").send("PUT", "/save", &fixture(&format!("format-{format}.save"))).ok();
        goes_on(&server.world("empty"));
    }
}

#[test]
fn the_lives_of_format_1_are_upgraded_for_good() {
    lives_go_on(&mut server_on("format-1-lives.db"));
}

#[test]
fn the_village_of_format_2_opens_whole() {
    village_goes_on(&server_on("format-2-village.db").world("village"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgres_database_of_format_2_opens() {
    let database = Database::postgres();
    database.execute(&String::from_utf8(fixture("format-2.sql")).unwrap());
    let server = Server::on(&database, &[]);
    goes_on(&server.world("town"));
    village_goes_on(&server.world("village"));
}

/// The hash is the one that it had when it was stored. Only a new format may change that.
fn village_goes_on(world: &Client) {
    let summary = world.get("").ok();
    assert_eq!(
        (summary["time"].as_f64(), summary["hash"].as_str()),
        (Some(72_305.0), Some("0a4195b4786124bb14128ec56ff88958"))
    );
    let events = world.post("/step", json!({"dt": 3600})).ok()["events"].clone();
    assert!(events.as_array().unwrap().iter().any(|event| event["outcome"] == "completed"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgres_database_of_format_1_opens() {
    let database = Database::postgres();
    database.execute(&fs::read_to_string(format!("{FIXTURES}/format-1.sql")).unwrap());
    let mut server = Server::on(&database, &[]);
    goes_on(&server.world("town"));
    let played = server.world("town").get("").ok();
    lives_go_on(&mut server);
    assert_eq!(server.world("town").get("").ok(), played);
    assert_eq!(database.execute("UPDATE worlds SET paused = paused WHERE format = 2"), 2);
}

fn lives_go_on(server: &mut Server) {
    let select = json!({"select": {
        "walked": "1000 - dist(entity('walker'), entity('mill'))",
        "hunger": "entity('sleeper').hunger",
    "noticed": "len(tagged('noticed'))",
        "met": "[len(partners(entity('smith'), 'meeting')), times(entity('smith'), 'meeting')]",
    }});
    for (noticed, walked) in [(1, 400), (2, 495)] {
        let world = server.world("lives");
        world.post("/step", json!({"dt": 95, "changes": [{"kind": "emit", "name": "thanked", "args": {"who": format!("g{noticed}")}}]})).ok();
        // Its content has a setting that is no more.
        world.post("/content", json!({"actions": {format!("a{walked}"): {}}})).ok();
        let values = world.post("/queries", select.clone()).ok()["rows"][0]["values"].clone();
        assert_eq!(values, json!({"walked": walked, "hunger": 0.25, "noticed": noticed, "met": [20, 20]}));
        server.restart(&[]);
    }
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let database = Database::sqlite();
    Server::on(&database, &[]).town("town");
    database.execute("UPDATE _sqlx_migrations SET version = version + 1000");
    let before = fs::read(&database.location).unwrap();
    assert!(database.fails(&["serve", "--listen", "127.0.0.1:0"]).contains("a newer release"));
    assert!(fs::read(&database.location).unwrap() == before);
}

#[test]
fn a_newer_world_is_refused_untouched() {
    let mut server = Server::start(&[]);
    let before = server.town("town").get("").ok();
    server.database.execute("UPDATE worlds SET format = format + 1");
    server.restart(&[]);
    let world = server.world("town");
    for reply in [world.get(""), world.post("/step", json!({"dt": 1})), world.delete("")] {
        reply.refused(409, "newer_format");
    }
    server.database.execute("UPDATE worlds SET format = format - 1");
    assert_eq!(world.get("").ok(), before);
}
