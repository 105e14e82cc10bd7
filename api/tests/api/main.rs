//! The program from outside. With `CALLBOARD_TEST_DB` set, the same tests run on PostgreSQL.

mod access;
mod authoring;
mod backups;
mod clock;
mod console;
mod crashes;
mod director;
mod document;
mod feeds;
#[cfg(unix)]
mod fleet;
mod formats;
mod game;
mod limits;
#[cfg(unix)]
mod neighbours;
mod process;
mod reachable;
mod retries;
mod situations;
mod storage;
mod support;
mod worlds;
