//! The console's files and routes. `api/console/check` tries the console itself, in a browser.

use std::path::Path;

use serde_json::json;
use walkdir::WalkDir;

use crate::support::{Database, Server, eventually};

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
fn a_world_is_made_with_its_content_or_not_at_all() {
    let database = Database::new();
    let [designer, game] = ["designer", "game"].map(|scope| database.token(&["create", scope, "--scope", scope]));
    let server = Server::on(&database, &["--clock", "60"]);
    let (designer, starter) = (server.bearing(&designer), server.get("/starter.json").ok());
    let town = json!({"id": "town", "texts": starter["texts"]});
    server.bearing(&game).post("/v1/worlds", town.clone()).refused(403, "wrong_scope");
    let wrong = json!({"id": "town", "texts": [{"file": "a.csv", "text": "id,coin\nada,3"}]});
    assert_eq!(designer.post("/v1/worlds", wrong).refused(422, "invalid")["diagnostics"][0]["file"], "a.csv");
    let made = designer.post("/v1/worlds", town).ok();
    assert_eq!(json!([made["time"], made["entities"], made["links"]]), json!([9 * 3600, 7, 4]));
}

#[test]
fn a_table_of_links_is_imported_by_naming_its_type() {
    let server = Server::start(&[]);
    server.post("/v1/worlds", json!({"id": "w"})).ok();
    let world = server.world("w");
    let content = json!({"link_types": {"knows": {}}, "entities": [{"id": "a"}, {"id": "b"}]});
    world.post("/content", content.clone()).ok();
    let post =
        |path| world.with("content-type", "text/csv").send("POST", path, b"Source;Target;Type;Id\na;b;Undirected;0");
    post("/content").refused(400, "unparsable");
    assert_eq!(post("/content?link_type=know").refused(422, "invalid")["diagnostics"].as_array().unwrap().len(), 1);
    assert_eq!(post("/content?link_type=knows").ok()["links"], 2);
    world.post("/content?link_type=knows", content).refused(422, "invalid");
}

#[test]
fn edits_are_written_to_watched_files_but_never_over_changes_in_them() {
    let folder = tempfile::TempDir::new().unwrap();
    let (file, text) = (folder.path().join("town.yaml"), "\u{feff}actions:\r\n  nod: {} # small\r\n  bow: {}\r\n");
    std::fs::write(&file, text).unwrap();
    let server = Server::start(&["--load", folder.path().to_str().unwrap(), "--watch", "--world", "town"]);
    let (town, read) = (server.world("town"), || std::fs::read_to_string(&file).unwrap());
    let write = || town.send("POST", "/files/write", b"");
    town.post("/drafts", json!({"texts": [{"section": "actions", "name": "bow", "text": "# Low.\n{duration: 9s}\n"}]}))
        .ok();
    assert_eq!(
        town.get("/files").ok()["changes"],
        json!([{"section": "actions", "name": "bow", "ends": [], "change": "changed"}])
    );

    std::fs::write(&file, format!("{text}oops")).unwrap();
    write().refused(409, "cannot_write");
    assert!(read().ends_with("oops"));
    std::fs::write(&file, text).unwrap();
    assert_eq!(write().ok(), json!({"files": ["town.yaml"]}));
    assert_eq!(read(), text.replace("bow: {}", "# Low.\r\n  bow: {duration: 9s}"));
    eventually("the files are merged", || town.get("/files").ok()["obstacle"].is_null());
    assert_eq!(json!([town.get("/files").ok()["count"], town.get("/conflicts").ok()["conflicts"]]), json!([0, []]));

    town.post("/forks", json!({"id": "fork"})).ok();
    server.world("fork").send("POST", "/files/write", b"").refused(409, "cannot_write");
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
