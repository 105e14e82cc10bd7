//! Servers as child processes, and a client for them.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use stage::Json;
use tempfile::TempDir;
use ureq::http::Request;

use crate::options::Options;

pub const WORLD: &str = "/v1/worlds/town";

/// It is killed when dropped.
pub struct Server {
    process: Child,
    url: String,
}

/// One connection, kept alive.
pub struct Client {
    agent: ureq::Agent,
    url: String,
}

/// A folder for databases. It is beside this program, because the usual one may be in memory, where a sync is free.
pub fn scratch() -> Result<TempDir> {
    Ok(TempDir::new_in(std::env::current_exe()?.with_file_name(""))?)
}

impl Server {
    /// `callboard serve`, with its defaults, but with room for the largest town's save.
    pub fn callboard(options: &Options, folder: &Path) -> Result<Self> {
        let beside = std::env::current_exe()?.with_file_name("callboard");
        let mut command = Command::new(options.server.as_ref().unwrap_or(&beside));
        command
            .args(["serve", "--listen", "127.0.0.1:0", "--exit-with-parent", "--max-body", "1024", "--db"])
            .arg(folder.join("callboard.db"));
        Self::start(command.env("CALLBOARD_LOG", "warn"))
    }

    pub fn bare(database: &Path) -> Result<Self> {
        Self::start(Command::new(std::env::current_exe()?).arg("--bare-server").arg(database))
    }

    fn start(command: &mut Command) -> Result<Self> {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let process = process.with_context(|| format!("starting {}", command.get_program().display()))?;
        let (mut server, mut line) = (Self { process, url: String::new() }, String::new());
        BufReader::new(server.process.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        server.url = line.split_once("ready at ").context("the server did not start")?.1.trim().into();
        Ok(server)
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn client(&self) -> Client {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Client { agent: config.build().new_agent(), url: self.url.clone() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Client {
    fn send(&self, method: &str, path: &str, media_type: &str, body: &[u8]) -> Result<Vec<u8>> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let mut reply = match body {
            [] => self.agent.run(request.body(())?)?,
            _ => self.agent.run(request.header("content-type", media_type).body(body)?)?,
        };
        let bytes = reply.body_mut().with_config().limit(u64::MAX).read_to_vec()?;
        ensure!(reply.status().is_success(), "{method} {path}: {}", String::from_utf8_lossy(&bytes));
        Ok(bytes)
    }

    pub fn get(&self, path: &str) -> Result<Vec<u8>> {
        self.send("GET", path, "", &[])
    }

    pub fn get_json(&self, path: &str) -> Result<Json> {
        Ok(serde_json::from_slice(&self.get(path)?)?)
    }

    pub fn step(&self, body: &str) -> Result<Vec<u8>> {
        self.send("POST", "/v1/worlds/town/step", "application/json", body.as_bytes())
    }

    /// Makes the world from a save.
    pub fn load(&self, save: &[u8]) -> Result<()> {
        self.send("POST", "/v1/worlds", "application/json", br#"{"id": "town", "seed": 0}"#)?;
        self.send("PUT", &format!("{WORLD}/save"), "application/octet-stream", save).map(drop)
    }

    /// A figure from `/metrics`.
    pub fn metric(&self, name: &str) -> Result<f64> {
        let text = String::from_utf8(self.get("/metrics")?)?;
        let value =
            text.lines().find_map(|line| line.strip_prefix("callboard_")?.strip_prefix(name)?.strip_prefix(' '));
        Ok(value.with_context(|| format!("there is no metric {name}"))?.parse()?)
    }
}
