//! Bad and outsize requests get a clear refusal, and change nothing.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::Server;

#[test]
fn a_large_body_is_refused_whether_or_not_it_says_its_size() {
    let server = Server::start(&["--max-body", "1"]);
    let world = server.town("town");
    let padded = |size: usize| format!("{{{}}}", " ".repeat(size - 2));
    world.send("POST", "/content", padded(1 << 20).as_bytes()).ok();
    world.send("POST", "/content", padded((1 << 20) + 1).as_bytes()).refused(413, "too_large");
    let body = padded(8 << 20);
    world.send("POST", "/content", body.as_bytes()).refused(413, "too_large");

    let mut socket = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    let head = "POST /v1/worlds/town/content HTTP/1.1\r\nHost: localhost\r\nConnection: close";
    write!(socket, "{head}\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len()).unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 413") && reply.contains("--max-body"), "{reply}");
}

#[test]
fn the_number_of_worlds_is_limited() {
    let server = Server::start(&["--max-worlds", "1"]);
    let world = server.town("town");
    server.post("/v1/worlds", json!({"id": "second"})).refused(409, "too_many_worlds");
    world.post("/forks", json!({"id": "second"})).refused(409, "too_many_worlds");
    world.delete("").ok();
    server.post("/v1/worlds", json!({"id": "second"})).ok();
}

#[test]
fn nonsense_to_any_route_is_a_problem_document() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let (before, deep) = (world.get("").ok(), "[".repeat(100_000));
    for (path, methods) in server.get("/openapi.json").ok()["paths"].as_object().unwrap() {
        let url = path.replace("{w}", "town").replace(['{', '}'], "");
        for (method, _) in methods.as_object().unwrap().iter().filter(|(_, entry)| entry.get("requestBody").is_some()) {
            for body in [deep.as_bytes(), b"{", b"\xff\xfe\x00", b"7", br#"{"no_such_key": 1}"#] {
                let reply = server.send(&method.to_uppercase(), &url, body);
                assert!(matches!(reply.status, 400 | 404 | 422), "{method} {path}: {}", reply.text());
                assert!(reply.json()["code"].is_string());
            }
        }
    }
    assert_eq!(world.get("").ok(), before);
}

#[test]
fn a_wrong_url_is_a_problem_document() {
    let server = Server::start(&[]);
    server.get("/v2/worlds").refused(404, "unknown_route");
    server.get("/v1/worlds/%00").refused(404, "unknown_world");
    server.get("/v1/worlds/%ff").refused(400, "bad_url");
    let reply = server.get("/v1/worlds/town/changes");
    reply.refused(405, "wrong_method");
    assert_eq!(reply.header("allow"), Some("POST"));
    server.town("town").delete("?dry_run=true").refused(422, "invalid");
    assert!(server.get("/v1/worlds?limt=5").text().contains("did you mean `limit`"));
}

#[test]
fn a_save_is_taken_back_however_it_compares_with_the_largest_body() {
    let server = Server::start(&["--max-body", "1"]);
    let world = server.town("town");
    for batch in 0..4 {
        let id =
            |n: i32| (0..100).map(|part| blake3::hash(format!("{batch} {n} {part}").as_bytes()).to_string()).collect();
        let entities: Vec<_> = (0..120).map(id).map(|id: String| json!({"id": id})).collect();
        world.post("/content", json!({"entities": entities})).ok();
    }
    let (save, hash) = (world.get("/save").bytes, world.get("").ok()["hash"].clone());
    assert!(save.len() > 1 << 20);
    for _ in 0..2 {
        assert_eq!(world.send("PUT", "/save", &save).ok()["hash"], hash);
    }
    world.send("PUT", "/save", &save[1..]).refused(413, "too_large");
    world.send("POST", "/content", &save).refused(413, "too_large");
}

#[test]
fn a_body_that_would_take_too_much_memory_is_refused() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let zeros = format!("{{\"changes\": [{}0]}}", "0,".repeat(1_000_000));
    world.send("POST", "/step", zeros.as_bytes()).refused(413, "too_large");
    let conditions = json!({"roles": {"a": {}}, "where": vec!["a.id != 'nobody'"; 250_000]});
    world.post("/casts", json!({"situation": conditions})).refused(413, "too_large");
    world.put("/situations/long", conditions).refused(413, "too_large");
}

#[test]
fn a_long_list_of_changes_applies_whole_or_not_at_all() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let mut changes = vec![json!({"kind": "remove", "id": "nobody"}); 6000];
    changes.extend([json!({"kind": "put", "entity": {"id": "last"}}), json!({"kind": "nonsense"})]);
    world.post("/step", json!({"changes": changes})).refused(422, "invalid");
    world.get("/entities/last").refused(404, "unknown_entity");
    let notices = world.post("/step", json!({"changes": changes[..6001]})).ok()["notices"].take();
    assert_eq!((&notices[1000]["message"], &notices[1001]), (&json!("5000 more are not listed"), &json!(null)));
    world.get("/entities/last").ok();
}
