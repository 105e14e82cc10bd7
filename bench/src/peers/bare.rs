//! The least that a durable step can cost: an axum handler that parses the body and commits it as one SQLite row.
//!
//! It parses into borrowed structs and commits on the thread that read the request, with Callboard's SQLite settings.

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::routing::post;
use axum::serve::ListenerExt;
use serde::Deserialize;

use super::sqlite::{Connection, Statement};

#[derive(Deserialize)]
#[expect(dead_code, reason = "parsing them is the work")]
struct Step<'a> {
    time: f64,
    #[serde(borrow)]
    changes: Vec<Change<'a>>,
    reports: Vec<Report<'a>>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "parsing them is the work")]
struct Change<'a> {
    kind: &'a str,
    id: &'a str,
    pos: [f64; 2],
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "parsing them is the work")]
struct Report<'a> {
    action: &'a str,
    status: &'a str,
}

thread_local! {
    static INSERT: RefCell<Option<Statement<'static>>> = const { RefCell::new(None) };
}

fn commit(body: &[u8]) -> Result<usize> {
    let step: Step = serde_json::from_slice(body)?;
    INSERT.with_borrow_mut(|insert| insert.as_mut().context("the database is not open")?.run_with(body))?;
    Ok(step.changes.len())
}

async fn step(body: Bytes) -> Result<String, (StatusCode, String)> {
    commit(&body).map(|changes| changes.to_string()).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))
}

pub fn serve(database: &Path) -> Result<()> {
    let connection = Box::leak(Box::new(Connection::open(&database.to_string_lossy())?));
    connection.execute(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         CREATE TABLE steps (number INTEGER PRIMARY KEY, body BLOB NOT NULL);",
    )?;
    INSERT.set(Some(connection.prepare("INSERT INTO steps (body) VALUES (?)")?));
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        println!("ready at http://{}", listener.local_addr()?);
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        Ok(axum::serve(listener, Router::new().route("/v1/worlds/town/step", post(step))).await?)
    })
}

/// How many steps a stopped server's database holds.
pub fn committed(database: &Path) -> Result<usize> {
    let row = Connection::open(&database.to_string_lossy())?.prepare("SELECT count(*) FROM steps")?.first_row()?;
    Ok(row.map_or(0, |row| row[0] as usize))
}
