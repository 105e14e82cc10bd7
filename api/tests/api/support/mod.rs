//! The real binary on a real, throw-away database.

mod client;
mod database;
mod server;

use std::time::{Duration, Instant};

pub use client::{Client, Reply};
pub use database::Database;
pub use server::Server;

pub const BINARY: &str = env!("CARGO_BIN_EXE_callboard");
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
pub const TOWN: &str = include_str!("../../fixtures/town.yaml");

/// Waits for something that another process does in its own time. The deadline only ends a test that has failed.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
