//! Every write can be sent again with its `Idempotency-Key`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Database, Server, TOWN};

/// The routes that take a body and change nothing.
const QUESTIONS: [&str; 9] = [
    "find_move",
    "sample_influence",
    "try_fuzzy",
    "preview_cast",
    "query",
    "sift",
    "try_situation",
    "try_draft",
    "rehearse",
];
const MORE: &str = "
plots: {feud: {start: manual, atoms: {won: {}}, rules: {fight: {gives: won, effort: 1, request: watch}}, endings: {over: {needs: won, desire: 1}}}}
decks: {pack: {draw: 0}}
entities: [{id: you, kind: player}, {id: foe}]
contests: {race: {sides: [a, b], variables: {n: 0}, moves: {run: {effects: n += 1}}, over: n > 9, score: n}}
situations: {race: {deck: pack, roles: {a: {kind: player}, b: {where: b.id == 'foe'}}, phases: [{name: p, contest: 'race(a, b)'}]}, wait: {start: manual, roles: {a: {}}, phases: [{name: p, stay: true, exits: [{event: go, to: q}]}, {name: q, play: {a: {wait: 1h}}}]}}
actions: {bow: {duration: 1s}, hop: {duration: 1s}}
";

/// In an order in which each succeeds: its operation, the rest of its path's parameters, and its body.
fn writes() -> Vec<(&'static str, &'static str, Value)> {
    let (pattern, emit) = (json!({"roles": {"a": {}}}), json!({"changes": [{"kind": "emit", "name": "bell"}]}));
    vec![
        ("write_files", "", Value::Null),
        ("restore_conflict", "1", Value::Null),
        ("dismiss_conflict", "2", Value::Null),
        ("post_content", "", json!({"entities": [{"id": "di"}]})),
        ("put_situation", "nap", json!({"start": "manual", "roles": {"a": {}}})),
        ("publish_draft", "", json!({"texts": [{"section": "actions", "name": "nod", "text": "duration: 1s"}]})),
        ("delete_situation", "nap", Value::Null),
        ("delete_definition", "actions/hop", Value::Null),
        ("post_changes", "", emit.clone()),
        ("edit", "", emit),
        ("start_scene", "", json!({"situation": "wait", "pin": {"a": ["guard"]}})),
        ("signal_scene", "s1", json!({"name": "go"})),
        ("recast_scene", "s1", json!({"replace": "guard"})),
        ("cancel_scene", "s1", json!({})),
        ("commit_cast", "", json!({"situation": "watch", "roles": {"watcher": ["di"]}})),
        ("stop_scenes", "", json!({"situations": ["watch"]})),
        ("draw_scene", "pack", json!({})),
        ("play_move", "race", json!({"entity": "you", "move": "run"})),
        ("request_ticket", "", json!({"situation": "watch"})),
        ("repin_ticket", "t1", json!({"pin": {"watcher": ["bo"]}})),
        ("withdraw_ticket", "t1", Value::Null),
        ("put_control", "c", json!({"situations": ["chat"], "weight": 2})),
        ("delete_control", "c", Value::Null),
        ("put_guard", "g", json!({"entity": "bo", "never": {"situations": ["chat"]}})),
        ("delete_guard", "g", Value::Null),
        ("put_watch", "all", pattern),
        ("delete_watch", "all", Value::Null),
        ("put_story", "rung", json!({"steps": [{"event": "bell"}]})),
        ("delete_story", "rung", Value::Null),
        ("start_plot", "feud", json!({})),
        ("stop_plot", "feud", Value::Null),
        ("step", "", json!({"dt": 30})),
        ("skip_clock", "", json!({"dt": 30})),
        ("stop_skip", "", Value::Null),
        ("set_clock", "", json!({"paused": true})),
        ("fork_world", "", json!({"id": "copy"})),
        ("create_world", "", json!({"id": "new"})),
        ("load_world", "", Value::Null),
        ("delete_world", "", Value::Null),
    ]
}

fn state(server: &Client) -> Vec<String> {
    let paths = ["", "/town", "/town/clock", "/town/events", "/town/conflicts"];
    paths.map(|path| server.get(&format!("/v1/worlds{path}")).text()).into()
}

#[test]
fn every_write_is_made_once_for_its_key_even_after_a_restart() {
    let database = Database::new();
    let [town, more] = ["town.yaml", "more.yaml"].map(|name| database.folder().join(name).to_str().unwrap().to_owned());
    fs::write(&town, TOWN).and_then(|()| fs::write(&more, MORE)).unwrap();
    let args = ["--load", &town, "--load", &more];
    let mut server = Server::on(&database, &args);
    server.world("town").post("/content", json!({"actions": {"bow": {}, "hop": {}}})).ok();
    fs::write(&more, MORE.replace("1s", "2s")).unwrap();
    server.restart(&[&args[..], &["--watch"]].concat());
    let (document, save) = (server.get("/openapi.json").ok(), server.world("town").get("/save").bytes);
    let paths = document["paths"].as_object().unwrap().iter();
    let routes = paths.flat_map(|(path, methods)| methods.as_object().unwrap().iter().map(move |route| (path, route)));
    let routes: Vec<_> = routes.filter(|(_, (method, _))| *method != "get").collect();
    let named: BTreeSet<_> = routes.iter().map(|(_, (_, route))| route["operationId"].as_str().unwrap()).collect();
    assert_eq!(named, writes().iter().map(|(name, ..)| *name).chain(QUESTIONS).collect(), "add it to this test");

    for (name, params, body) in writes() {
        let (path, (method, route)) = routes.iter().find(|(_, (_, route))| route["operationId"] == name).unwrap();
        assert!(route["parameters"].to_string().contains("Idempotency-Key"), "{name}");
        let mut params = ["town"].into_iter().chain(params.split('/'));
        let path: Vec<_> =
            path.split('/').map(|part| if part.starts_with('{') { params.next().unwrap() } else { part }).collect();
        let body = match body {
            _ if name == "load_world" => save.clone(),
            Value::Null => Vec::new(),
            body => body.to_string().into_bytes(),
        };
        let send = |server: &Client| {
            let reply = server.with("idempotency-key", name).send(&method.to_uppercase(), &path.join("/"), &body);
            assert_eq!(reply.status / 100, 2, "{name}: {}", reply.text());
            (reply.status, reply.text(), reply.header("etag").map(str::to_owned))
        };
        let first = send(&server);
        // What is done in between must stand, so a second write would show.
        match name {
            "set_clock" => _ = server.world("town").put("/clock", json!({"paused": false})).ok(),
            "delete_world" => _ = server.town("town"),
            "create_world" => _ = server.world("new").delete("").ok(),
            "load_world" => _ = server.world("town").send("PUT", "/save", &save).ok(),
            _ => _ = server.world("town").post("/content", json!({"entities": [{"id": name}]})).ok(),
        }
        let before = state(&server);
        server.restart(&[]);
        assert_eq!((send(&server), state(&server)), (first, before), "{name}");
        let keyed = server.with("idempotency-key", name);
        let others = match name {
            "create_world" => vec![keyed.post("/v1/worlds", json!({"id": "other"}))],
            _ => vec![keyed.world("town").post("/step", json!({})), keyed.world("town").put("/clock", json!({}))],
        };
        others.iter().for_each(|reply| _ = reply.refused(422, "idempotency_key_reused"));
    }
}

#[test]
fn requests_that_race_with_one_key_are_carried_out_once() {
    let server = Server::start(&[]);
    let world = server.town("town");
    for (path, body) in [("/forks", json!({"id": "copy"})), ("/clock/skip", json!({"dt": 5}))] {
        let send = || world.with("idempotency-key", path).post(path, body.clone()).ok();
        let replies = std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(send)).map(|sent| sent.join().unwrap()));
        assert!(replies.iter().all(|reply| *reply == replies[0]), "{replies:?}");
    }
    assert_eq!(world.get("").ok()["time"], 5);
}

#[test]
fn a_refusal_leaves_the_key_unused_and_a_key_has_a_length() {
    let server = Server::start(&[]);
    let world = server.town("town");
    world.with("idempotency-key", "k").post("/step", json!({"dt": -1})).refused(422, "invalid");
    let first = world.with("idempotency-key", "k").send("POST", "/step", br#"{"dt": 1, "skip": true}"#).ok();
    assert_eq!(world.with("idempotency-key", "k").send("POST", "/step", br#"{"skip":true,"dt":1.0}"#).ok(), first);
    world.with("idempotency-key", &"k".repeat(256)).delete("").refused(422, "invalid");
}
