use std::path::Path;
use std::process::{Command, Output};
use std::sync::Arc;

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

use super::BINARY;

/// A SQLite file, or a schema of its own in the PostgreSQL database that `CALLBOARD_TEST_DB` names. Clones share it.
#[derive(Clone)]
pub struct Database {
    pub location: String,
    scratch: Arc<Scratch>,
}

struct Scratch {
    folder: TempDir,
    /// The server's URL, and the schema's name.
    schema: Option<(String, String)>,
}

impl Database {
    pub fn new() -> Self {
        let Ok(url) = std::env::var("CALLBOARD_TEST_DB") else { return Self::sqlite() };
        let schema = format!("test_{:x}", getrandom::u64().unwrap());
        execute(&url, &format!("CREATE SCHEMA {schema}"));
        let location = format!("{url}{}options=-csearch_path%3D{schema}", if url.contains('?') { '&' } else { '?' });
        Self { location, scratch: Arc::new(Scratch { folder: TempDir::new().unwrap(), schema: Some((url, schema)) }) }
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let location = folder.path().join("test.db").to_str().unwrap().into();
        Self { location, scratch: Arc::new(Scratch { folder, schema: None }) }
    }

    pub fn postgres() -> Self {
        let database = Self::new();
        assert!(database.scratch.schema.is_some(), "run this test through api/tests/with-postgres");
        database
    }

    /// For a test's other files.
    pub fn folder(&self) -> &Path {
        self.scratch.folder.path()
    }

    /// Runs a statement behind the server's back, and counts the rows that it changed.
    pub fn execute(&self, sql: &str) -> u64 {
        execute(&self.location, sql)
    }

    /// Runs `callboard ARGS --db ...` to its end.
    pub fn run(&self, args: &[&str]) -> Output {
        Command::new(BINARY).args(args).args(["--db", &self.location]).output().unwrap()
    }

    /// Runs a command that must fail, and gives what it said.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub fn token(&self, args: &[&str]) -> String {
        let new_db = if args[0] == "create" { &["--new-db"][..] } else { &[] };
        let output = self.run(&[&["token"], args, new_db].concat());
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some((url, schema)) = self.schema.as_ref().filter(|_| !std::thread::panicking()) {
            execute(url, &format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}

fn execute(location: &str, sql: &str) -> u64 {
    let statement = sqlx::raw_sql(AssertSqlSafe(sql));
    let run = async {
        if location.starts_with("postgres") {
            let mut connection = PgConnection::connect(location).await?;
            let rows = statement.execute(&mut connection).await?.rows_affected();
            connection.close().await.map(|()| rows)
        } else {
            let mut connection = SqliteConnection::connect(location).await?;
            let rows = statement.execute(&mut connection).await?.rows_affected();
            connection.close().await.map(|()| rows)
        }
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(run).unwrap()
}
