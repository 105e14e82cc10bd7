use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::{BINARY, Client, Database};

/// A running `callboard serve`, and a client for it. Dropping it kills the process.
pub struct Server {
    pub process: Child,
    pub database: Database,
    client: Client,
    log: PathBuf,
}

impl Server {
    /// On a database of its own.
    pub fn start(args: &[&str]) -> Self {
        Self::on(&Database::new(), args)
    }

    pub fn on(database: &Database, args: &[&str]) -> Self {
        Self::with_variables(database, args, &[])
    }

    pub fn with_variables(database: &Database, args: &[&str], variables: &[(&str, &str)]) -> Self {
        let log = database.folder().join(format!("{:x}.log", getrandom::u64().unwrap()));
        let mut command = Command::new(BINARY);
        command.args(["serve", "--listen", "127.0.0.1:0", "--exit-with-parent", "--db", &database.location]).args(args);
        command.envs(variables.iter().copied());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        // So that a test sees which node owns a world.
        let client = Client::new("").with("callboard-redirect", "true");
        let mut server = Self { process: command.spawn().unwrap(), database: database.clone(), client, log };
        let mut ready = String::new();
        BufReader::new(server.process.stdout.take().unwrap()).read_line(&mut ready).unwrap();
        server.client.url = ready.trim().strip_prefix("callboard ready at ").expect("it should start").into();
        server
    }

    /// Kills it without warning, and starts another on the same database.
    pub fn restart(&mut self, args: &[&str]) {
        self.kill();
        *self = Self::on(&self.database, args);
    }

    /// Gracefully.
    pub fn stop(mut self) {
        drop(self.process.stdin.take());
        assert!(self.process.wait().unwrap().success());
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The log of {}:\n{}", self.url, self.log());
        }
    }
}
