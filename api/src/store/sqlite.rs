//! Opening a SQLite file.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::{Database, Durability, Error, Result};

/// The file's one true path, so that two spellings of it share a lock. Creates the file if need be.
pub(super) fn path(location: &str) -> Result<PathBuf> {
    let plain = location.strip_prefix("sqlite://").or(location.strip_prefix("sqlite:")).unwrap_or(location);
    if plain.contains("://") || matches!(plain, "" | ":memory:") {
        return Err(Error::Setup("give the path of a SQLite file, or a URL that starts with postgres://".into()));
    }
    let path = Path::new(plain);
    let found = || {
        if !path.exists() {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::options().append(true).create(true).open(path)?;
        }
        path.canonicalize()
    };
    match found() {
        Ok(path) if path.is_dir() => Err(Error::Setup(format!("{plain} is a folder; name a file in it"))),
        Ok(path) => Ok(path),
        Err(error) => Err(Error::Setup(format!("{plain}: {error}"))),
    }
}

/// Keeps other servers away until the file is dropped or the process ends, however it ends. The lock is on a file of
/// its own, because closing any handle to the database would release SQLite's locks on it.
pub(super) fn lock(path: &Path) -> Result<File> {
    let mut name = path.as_os_str().to_owned();
    name.push(".lock");
    let failed = |error| Error::Setup(format!("{}: {error}", name.display()));
    let file = File::options().append(true).create(true).open(&name).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Setup(format!(
            "{} is in use by another server; stop that one, choose another --db, or use PostgreSQL for several nodes",
            path.display()
        ))),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

pub(super) async fn open(path: &Path, durability: Durability) -> Result<Database> {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(match durability {
            Durability::Full => SqliteSynchronous::Full,
            Durability::Relaxed => SqliteSynchronous::Normal,
        })
        // On macOS a plain sync stops at the drive's cache.
        .pragma("fullfsync", "ON")
        .pragma("journal_size_limit", "67108864")
        .busy_timeout(Duration::from_secs(5));
    let pool = |size| {
        SqlitePoolOptions::new().max_connections(size).test_before_acquire(false).idle_timeout(None).max_lifetime(None)
    };
    let writer = pool(1).connect_with(options.clone()).await?;
    if let Err(error) = migrations::sqlite().run(&writer).await {
        writer.close().await;
        return Err(error.into());
    }
    Ok(Database::Sqlite { writer, readers: pool(4).connect_with(options).await? })
}
