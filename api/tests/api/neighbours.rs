//! The programs that stand before and behind the server: nginx, PgBouncer, and PostgreSQL's roles and certificates.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;

use serde_json::json;

use crate::support::{BINARY, Client, Database, Server, eventually};

/// A program that listens on a port, until it is dropped.
struct Neighbour(Child, u16);

impl Neighbour {
    /// `PORT` in its settings is replaced. The last argument is the file that has them.
    fn start(command: &[&str], folder: &Path, settings: &str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let file = folder.join("settings");
        fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
        fs::write(&file, settings.replace("PORT", &port.to_string())).unwrap();
        let child = Command::new(command[0]).args(&command[1..]).arg(file).stderr(Stdio::null()).spawn().unwrap();
        let neighbour = Self(child, port);
        eventually("it listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        neighbour
    }

    /// In front of a server. `more` follows the address to listen on.
    fn nginx(server: &Server, more: &str) -> Self {
        let (folder, url) = (server.database.folder().display(), &server.url);
        let paths =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|sort| format!("{sort}_temp_path {folder};"));
        let settings = format!(
            "daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}
             http {{ access_log off; {} server {{ listen 127.0.0.1:PORT{more} location / {{ proxy_pass {url}; }} }} }}",
            paths.concat()
        );
        Self::start(&["/usr/sbin/nginx", "-c"], server.database.folder(), &settings)
    }
}

impl Drop for Neighbour {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The test server's `host:port`.
fn postgres_address() -> String {
    std::env::var("CALLBOARD_TEST_DB").unwrap().split(['@', '/']).nth(3).unwrap().into()
}

#[test]
#[ignore = "needs nginx, and takes a minute"]
fn events_and_long_polls_get_through_nginx_and_a_half_sent_request_is_dropped() {
    let server = Server::start(&[]);
    server.post("/v1/worlds", json!({"id": "quiet"})).ok();
    let (nginx, url) = (Neighbour::nginx(&server, ";"), &server.url);
    let world = Client::new(&format!("http://127.0.0.1:{}", nginx.1)).world("quiet");

    let mut stream = world.stream("/events/stream");
    world.post("/changes", json!({"changes": [{"kind": "emit", "name": "bell"}]})).ok();
    assert!(stream.next().unwrap().1.to_string().contains("bell"));

    let [mut idle, mut halting] = [0, 1].map(|_| TcpStream::connect(&url["http://".len()..]).unwrap());
    let answers = |connection: &mut TcpStream, request: &str| {
        connection.write_all(request.as_bytes()).unwrap();
        connection.read(&mut [0; 4096]).is_ok_and(|length| length > 0)
    };
    let request = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    assert!(answers(&mut idle, request) && answers(&mut halting, request));
    halting.set_read_timeout(Some(std::time::Duration::from_secs(90))).unwrap();
    halting.write_all(&request.as_bytes()[..30]).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(halting.read(&mut [0]).unwrap(), 0));
        assert_eq!(world.get("/events?kind=scene_started&wait=120").ok()["events"], json!([]));
    });
    assert!(answers(&mut idle, request));
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_fleet_works_through_pgbouncer_with_a_role_that_may_only_change_rows() {
    let (admin, name) = (Database::postgres(), format!("test_{:x}", getrandom::u64().unwrap()));
    admin.execute(&format!("CREATE DATABASE {name}"));
    admin.execute(&format!("CREATE ROLE {name} LOGIN"));
    let (mut database, address) = (admin.clone(), postgres_address());
    database.location = format!("postgres://{name}@{address}/{name}");
    assert!(database.fails(&["serve", "--listen", "127.0.0.1:0"]).contains("its tables cannot be made or upgraded"));
    database.location = format!("postgres://callboard@{address}/{name}");
    drop(Server::on(&database, &[]));
    database.execute(&format!("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {name}"));

    let settings = format!(
        "[databases]\n{name} = host={} user={name}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = PORT\n\
         unix_socket_dir =\nauth_type = any\npool_mode = session\ndefault_pool_size = 40\n",
        address.replace(':', " port=")
    );
    // It refuses to run as root.
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let command = if is_root { &["/usr/sbin/pgbouncer", "-u", "postgres"][..] } else { &["/usr/sbin/pgbouncer"] };
    let pgbouncer = Neighbour::start(command, admin.folder(), &settings);
    database.location = format!("postgres://{name}@127.0.0.1:{}/{name}", pgbouncer.1);
    let mut owner = Server::on(&database, &["--lease", "1h", "--durability", "relaxed"]);
    let other = Server::on(&database, &[]);
    owner.town("town").post("/step", json!({"dt": 305})).ok();
    let before = owner.world("town").get("").ok();
    other.world("town").get("").refused(307, "wrong_node");
    owner.kill();
    eventually("the other takes over", || other.world("town").get("/clock").status == 200);
    assert_eq!(other.world("town").get("").ok(), before);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn certificates_are_checked_as_libpq_checks_them() {
    let (database, folder) = (Database::postgres(), std::env::var("CALLBOARD_TEST_CERTIFICATES").unwrap());
    database.token(&["create", "a", "--scope", "game"]);
    let connects = |query: &str, system_root: &str| {
        let url = format!("{}&{}", database.location, query.replace("cert=", &format!("cert={folder}/")));
        let mut command = Command::new(BINARY);
        command.args(["token", "list", "--db", &url]).env("SSL_CERT_FILE", format!("{folder}/{system_root}"));
        let output = command.env_remove("SSL_CERT_DIR").output().unwrap();
        assert!(
            output.status.success() || String::from_utf8_lossy(&output.stderr).contains("certificate"),
            "{output:?}"
        );
        output.status.success()
    };
    assert!(connects("sslmode=require", "other.crt"));
    assert!(connects("sslmode=require&sslrootcert=root.crt", "other.crt"));
    assert!(!connects("sslmode=require&sslrootcert=other.crt", "other.crt"));
    assert!(connects("sslmode=verify-full", "root.crt"));
    assert!(!connects("sslmode=verify-full", "other.crt"));
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_request_is_passed_on_over_tls_only_if_the_certificate_is_trusted() {
    let (database, folder) = (Database::postgres(), std::env::var("CALLBOARD_TEST_CERTIFICATES").unwrap());
    let owner = Server::on(&database, &[]);
    owner.town("town");
    let tls = format!(" ssl; ssl_certificate {folder}/server.crt; ssl_certificate_key {folder}/server.key;");
    let nginx = Neighbour::nginx(&owner, &tls);
    // As `--advertise` would, had the port been known.
    database.execute(&format!("UPDATE nodes SET url = 'https://127.0.0.1:{}'", nginx.1));
    let statuses = ["root", "other"].map(|root| {
        let node = Server::with_variables(&database, &[], &[("SSL_CERT_FILE", &format!("{folder}/{root}.crt"))]);
        Client::new(&node.url).world("town").post("/step", json!({})).status
    });
    assert_eq!((statuses, owner.world("town").get("").ok()["seq"].as_u64()), ([200, 307], Some(1)));
}

#[test]
#[ignore = "needs util-linux's `script`, for a terminal"]
fn no_color_turns_off_the_colours_of_diagnostics_and_logs() {
    let database = Database::sqlite();
    fs::write(database.folder().join("wrong.yaml"), "situations: 3").unwrap();
    for arguments in ["check wrong.yaml".into(), format!("serve --listen 127.0.0.1:0 --db {}", database.location)] {
        let has_colour = |no_color: &str| {
            let command = format!("timeout --foreground 3 {BINARY} {arguments}");
            let mut script = Command::new("script");
            script.args(["-qc", &command, "/dev/null"]).current_dir(database.folder()).env("NO_COLOR", no_color);
            script.output().unwrap().stdout.contains(&0x1b)
        };
        assert_eq!(["", "1"].map(has_colour), [true, false], "{arguments}");
    }
}
