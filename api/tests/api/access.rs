//! Tokens, and what guards a server that has none.

use serde_json::json;

use crate::support::{Database, Server, eventually};

#[test]
fn each_scope_writes_only_what_is_its_own_and_all_read() {
    let database = Database::new();
    let tokens =
        ["designer", "game", "director", "read-only"].map(|scope| database.token(&["create", scope, "--scope", scope]));
    let server = Server::on(&database, &[]);
    server.bearing(&tokens[0]).town("town");
    for (method, path, allowed) in [
        ("GET", "/scenes", [true, true, true, true]),
        ("POST", "/casts", [true, true, true, true]),
        ("POST", "/content", [true, false, false, false]),
        ("POST", "/step", [false, true, false, false]),
        ("POST", "/changes", [true, true, true, false]),
        ("POST", "/scenes", [true, true, true, false]),
        ("PUT", "/save", [true, true, false, false]),
        ("PUT", "/clock", [true, true, false, false]),
    ] {
        let body: &[u8] = if method == "GET" { b"" } else { b"{}" };
        let statuses =
            tokens.each_ref().map(|token| server.bearing(token).world("town").send(method, path, body).status);
        assert_eq!(statuses.map(|status| status != 403), allowed, "{method} {path}");
        assert!(!statuses.contains(&401));
    }
}

#[test]
fn every_route_but_the_open_ones_needs_a_token_and_a_reader_changes_nothing() {
    let database = Database::new();
    let owner = database.token(&["create", "owner", "--scope", "designer,game"]);
    let reader = database.token(&["create", "reader", "--scope", "read-only"]);
    let server = Server::on(&database, &[]);
    let world = server.bearing(&owner).town("town");
    let before = world.get("").ok();
    let mut open = Vec::new();
    for (path, methods) in server.get("/openapi.json").ok()["paths"].as_object().unwrap() {
        let url = path.replace("{w}", "town").replace(['{', '}'], "");
        for method in methods.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            let body: &[u8] = if matches!(&*method, "POST" | "PUT") { br#"{"dt": 60}"# } else { b"" };
            let reply = server.send(&method, &url, body);
            if reply.status == 200 {
                open.push(path.clone());
                continue;
            }
            reply.refused(401, "token_required");
            server.bearing("cb_guess").send(&method, &url, body).refused(401, "bad_token");
            if method != "GET" {
                server.bearing(&reader).send(&method, &url, body);
            }
        }
    }
    assert_eq!(open, ["/healthz", "/openapi.json", "/readyz", "/schema.json", "/starter.json"]);
    assert_eq!(world.get("").ok(), before);
}

#[test]
fn a_token_for_one_world_reaches_no_other() {
    let server = Server::start(&[]);
    server.town("mine");
    server.town("theirs");
    let client = server.bearing(&server.database.token(&["create", "guest", "--scope", "designer", "--world", "mine"]));
    eventually("tokens are required", || server.get("/v1/worlds").status == 401);
    client.world("mine").get("").ok();
    assert_eq!(client.get("/v1/access").ok(), json!({"name": "guest", "scopes": ["designer"], "world": "mine"}));
    assert_eq!(client.get("/v1/worlds").ok()["worlds"], json!([{"id": "mine"}]));
    for reply in [
        client.world("theirs").get("/save"),
        client.world("absent").get(""),
        client.post("/v1/worlds", json!({"id": "new"})),
        client.world("mine").post("/forks", json!({"id": "copy"})),
        client.get("/metrics"),
    ] {
        reply.refused(403, "wrong_world");
    }
}

#[test]
fn a_token_is_stored_hashed_and_revoking_the_last_does_not_open_the_server() {
    let database = Database::sqlite();
    let token = database.token(&["create", "only", "--scope", "designer,game"]);
    assert!(!String::from_utf8_lossy(&std::fs::read(&database.location).unwrap()).contains(&token[3..]));
    assert_eq!(database.token(&["list"]), "only\tdesigner,game\t(every world)");
    assert!(database.fails(&["token", "create", "only", "--scope", "game"]).contains("exists"));

    let server = Server::on(&database, &[]);
    let world = server.bearing(&token).town("town");
    let stream = world.stream("/events/stream");
    let second = database.token(&["create", "second", "--scope", "game"]);
    database.token(&["revoke", "only"]);
    server.bearing(&second).get("/v1/access").ok();
    eventually("the token is refused", || world.get("").status == 401);
    server.bearing(&second).world("town").post("/step", json!({"dt": 60})).ok();
    assert_eq!(stream.last().unwrap().1["code"], "bad_token");

    database.token(&["revoke", "second"]);
    eventually("the token is refused", || server.bearing(&second).get("/v1/access").status == 401);
    server.get("/v1/worlds").refused(401, "token_required");
}

#[test]
fn a_server_that_has_had_a_token_stays_closed_until_it_is_opened() {
    let mut server = Server::start(&[]);
    server.database.token(&["create", "only", "--scope", "game"]);
    assert!(server.database.fails(&["token", "disable"]).contains("revoke"));
    server.database.token(&["revoke", "only"]);
    server.restart(&[]);
    server.get("/v1/worlds").refused(401, "token_required");
    server.database.token(&["disable"]);
    server.restart(&[]);
    server.get("/v1/worlds").ok();
}

#[test]
fn token_commands_make_no_database_unasked() {
    let database = Database::new();
    for args in [&["token", "create", "a", "--scope", "game"][..], &["token", "list"], &["token", "revoke", "a"]] {
        assert!(database.fails(args).contains("there is no Callboard database there; check --db"));
    }
    assert_eq!(std::fs::read_dir(database.folder()).unwrap().count(), 0);
}

#[test]
fn without_tokens_only_loopback_and_listed_origins_are_served() {
    assert!(Database::new().fails(&["serve", "--listen", "0.0.0.0:0"]).contains("callboard token create"));
    let server = Server::start(&["--cors-origin", "https://tools.example/"]);
    for host in ["localhost", "LOCALHOST:80", "127.0.0.2:1", "[::1]:7878"] {
        server.with("host", host).get("/v1/worlds").ok();
    }
    for host in ["rebound.example", "localhost.example", "127.0.0.1.example:80", "a@localhost"] {
        server.with("host", host).get("/v1/worlds").refused(403, "foreign_host");
    }
    for origin in ["https://other.example", "null", "http://127.0.0.1:1", "https://tools.example.other.example"] {
        let reply = server.with("origin", origin).post("/v1/worlds", json!({"id": "forged"}));
        reply.refused(403, "foreign_origin");
        assert_eq!(reply.header("access-control-allow-origin"), None);
    }
    assert_eq!(server.with("origin", &server.url).get("/v1/worlds").ok()["worlds"], json!([]));

    let listed = server.with("origin", "https://tools.example");
    let preflight = listed.with("access-control-request-method", "PUT").send("OPTIONS", "/v1/worlds/w/save", &[]);
    assert!(preflight.header("access-control-allow-headers").unwrap().contains("authorization"));
    for (reply, status) in [(preflight, 200), (listed.get("/v1/worlds"), 200), (listed.get("/v1/worlds/absent"), 404)] {
        assert_eq!(
            (reply.status, reply.header("access-control-allow-origin")),
            (status, Some("https://tools.example"))
        );
    }
}

#[test]
fn a_wait_in_a_quiet_world_ends_with_its_right_to_read() {
    let server = Server::start(&[]);
    server.town("town");
    let ends = |client: &crate::support::Client, code: &str, act: &dyn Fn()| {
        let world = client.world("town");
        let mut stream = world.stream("/events/stream");
        std::thread::scope(|scope| {
            let poll = scope.spawn(|| world.get("/events?wait=120"));
            crate::support::eventually("both are waiting", || client.metric("listeners") == 2.0);
            act();
            poll.join().unwrap().refused(401, code);
        });
        assert_eq!(stream.next().unwrap().1["code"], code);
        assert!(stream.next().is_none());
    };
    ends(&server, "token_required", &|| _ = server.database.token(&["create", "first", "--scope", "game"]));
    let reader = server.bearing(&server.database.token(&["create", "reader", "--scope", "read-only"]));
    ends(&reader, "bad_token", &|| _ = server.database.token(&["revoke", "reader"]));
}
