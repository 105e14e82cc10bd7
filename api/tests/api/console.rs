//! The console's files and routes. `api/console/check` tries the console itself, in a browser.

use std::path::Path;

use serde_json::json;
use walkdir::WalkDir;

use crate::support::{Database, Server};

#[test]
fn every_source_file_is_served_under_the_policy_and_without_a_token() {
    let database = Database::new();
    database.token(&["create", "anyone", "--scope", "read-only"]);
    let server = Server::on(&database, &[]);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("console/src");
    let files: Vec<_> =
        WalkDir::new(&root).into_iter().flatten().filter(|file| file.path().extension().is_some()).collect();
    assert!(files.len() > 40);
    for file in files {
        let name = file.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        let reply = server.get(&if name == "index.html" { "/".into() } else { format!("/console/{name}") });
        assert!(reply.bytes == std::fs::read(file.path()).unwrap(), "{name}");
        assert!(reply.header("content-security-policy").unwrap().starts_with("default-src 'none'"));
    }
    server.get("/console/nothing.js").refused(404, "unknown_route");
    for path in ["/map", "/owner"] {
        server.world("town").get(path).refused(401, "token_required");
    }
}

#[test]
fn a_spec_is_tried_as_the_text_that_was_typed() {
    let server = Server::start(&[]);
    let town = server.town("town");
    let before = town.get("").ok();
    let try_out = |text: &str| {
        town.with("content-type", "application/yaml").send("POST", "/situations/new/preview?mode=best", text.as_bytes())
    };
    assert_eq!(try_out("roles: {a: {}}").ok()["preview"]["status"], "cast");
    let problem = try_out("# Who?\nroles:\n  a: {wher: true}\n").refused(422, "invalid");
    assert_eq!((&problem["diagnostics"][0]["line"], &problem["diagnostics"][0]["column"]), (&json!(3), &json!(7)));
    try_out("roles: [").refused(400, "unparsable");
    for nothing in ["", "words", "[1]"] {
        assert_eq!(try_out(nothing).status, 422, "{nothing}");
    }
    assert_eq!(town.get("").ok(), before);
}

#[test]
fn a_lone_node_owns_its_worlds() {
    let server = Server::start(&[]);
    assert_eq!(server.town("town").get("/owner").ok(), json!({"url": null}));
    server.world("none").get("/owner").refused(404, "unknown_world");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_node_names_the_owner_without_redirecting() {
    let database = Database::postgres();
    let (owner, other) = (Server::on(&database, &[]), Server::on(&database, &[]));
    owner.town("town");
    assert_eq!(other.world("town").get("/owner").ok(), json!({"url": owner.url}));
}
