//! Opening a SQLite file.

use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection, SqlitePool};

use super::tables::{APPLIED, Tables};
use super::tokens::{self, TokenRow};
use super::{Database, Durability, Error, Result};

/// The file's one true path, so that two spellings of it share a lock. The file need not exist. On Windows it
/// has no `\\?\` in front, which SQLite may take for a network share.
pub(super) fn path(location: &str, may_create: bool) -> Result<PathBuf> {
    let plain = location.strip_prefix("sqlite://").or(location.strip_prefix("sqlite:")).unwrap_or(location);
    // It may hold a password, so no message repeats it.
    if is_connection_string(plain) || matches!(plain, "" | ":memory:") {
        let advice = "give the path of a SQLite file, or a URL such as postgres://user:password@host/name";
        return Err(Error::Setup(advice.into()));
    }
    let path = std::path::absolute(plain).map_err(at(Path::new(plain)))?;
    match (path.parent(), path.file_name()) {
        _ if path.is_dir() => Err(Error::Setup(format!("{plain} is a folder; name a file in it"))),
        _ if path.exists() => dunce::canonicalize(&path).map_err(at(&path)),
        (Some(folder), Some(name)) if may_create => {
            fs::create_dir_all(folder).and_then(|()| Ok(dunce::canonicalize(folder)?.join(name))).map_err(at(&path))
        }
        _ => Err(Error::NoDatabase),
    }
}

/// A URL, `host=db password=x`, `Host=db;Password=x` or `user:password@host/name`.
fn is_connection_string(text: &str) -> bool {
    let is_keyword = |key: &str| key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | ' '));
    let is_login = |login: &str| login.contains(':') && !login.contains(['/', '\\']);
    text.contains("://")
        || text.starts_with("postgres:")
        || text.split_once('=').is_some_and(|(key, _)| is_keyword(key))
        || text.split_once('@').is_some_and(|(login, _)| is_login(login))
}

pub(super) fn at(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::Setup(format!("{}: {error}", path.display()))
}

/// The path with more at the end of its name.
pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Keeps other servers away until the file is dropped or the process ends, however it ends. The lock is on a file of
/// its own, because closing any handle to the database would release SQLite's locks on it.
pub(super) fn lock(path: &Path) -> Result<File> {
    let name = beside(path, ".lock");
    let file = File::options().write(true).truncate(false).create(true).open(&name).map_err(at(&name))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Setup(format!(
            "{} is in use by another server; stop that one, choose another --db, or use PostgreSQL for several nodes",
            path.display()
        ))),
        Err(TryLockError::Error(error)) => Err(at(&name)(error)),
    }
}

/// SQLite would drop a log that has lost its file, and lay one over any file that has taken its place.
fn check_log(path: &Path) -> Result<()> {
    /// Where the header says that the file has a log.
    const USES_LOG: (usize, u8) = (18, 2);
    let (log, mut header) = (beside(path, "-wal"), Vec::new());
    if !fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
        return Ok(());
    }
    if path.exists() {
        File::open(path).and_then(|file| file.take(100).read_to_end(&mut header)).map_err(at(path))?;
    }
    if header.get(USES_LOG.0) == Some(&USES_LOG.1) {
        return Ok(());
    }
    Err(Error::Damaged(format!(
        "{} is the log of a file that has been emptied, removed or replaced; put that file back, or use `callboard restore`",
        log.display()
    )))
}

/// A connection that has changed nothing, and the tables that it finds.
async fn look(path: &Path, may_create: bool) -> Result<(SqliteConnection, Tables)> {
    const NAMES: &str = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    check_log(path)?;
    let mut connection = SqliteConnectOptions::new().filename(path).create_if_missing(may_create).connect().await?;
    let names: Vec<String> = sqlx::query_scalar(NAMES).fetch_all(&mut connection).await?;
    let (own, others): (Vec<_>, Vec<_>) = names.iter().partition(|name| *name == "_sqlx_migrations");
    let applied = if own.is_empty() { Vec::new() } else { sqlx::query_as(APPLIED).fetch_all(&mut connection).await? };
    match Tables::of(&applied, &migrations::sqlite(), !others.is_empty()).and_then(|tables| tables.or_new(may_create)) {
        Ok(tables) => Ok((connection, tables)),
        Err(error) => Err(connection.close().await.map_or_else(Error::from, |()| error)),
    }
}

/// All statements see one commit, and a damaged page fails only those that read it. `None` for an earlier release's file.
pub(super) async fn open_transaction(path: &Path) -> Result<Option<Database>> {
    let (connection, tables) = look(path, false).await?;
    connection.close().await?;
    if tables != Tables::Current {
        return Ok(None);
    }
    let pool = pool(1).connect_with(SqliteConnectOptions::new().filename(path)).await?;
    sqlx::raw_sql("BEGIN").execute(&pool).await?;
    Ok(Some(Database::Sqlite { writer: pool.clone(), readers: pool }))
}

/// `None` unless it asks for tokens, as far as can be told: the file may be damaged, or from before the flag.
pub(super) async fn required_tokens(path: &Path) -> Option<Vec<TokenRow>> {
    const FLAG: &str = "SELECT 1 FROM flags WHERE name = 'tokens_required'";
    let (mut connection, _) = look(path, false).await.ok()?;
    let rows = sqlx::query_as(tokens::ALL).fetch_all(&mut connection).await.unwrap_or_default();
    let is_flagged = sqlx::query(FLAG).fetch_optional(&mut connection).await.is_ok_and(|row| row.is_some());
    drop(connection.close().await);
    (is_flagged || !rows.is_empty()).then(|| rows.into_iter().map(TokenRow::of).collect())
}

/// Closes the readers and moves the log into the file. The file then says that it has no log, and so does a copy of it, by
/// which `check_log` can tell the copy.
pub(super) async fn drop_log(db: &Database) -> Result<()> {
    let Database::Sqlite { writer, readers } = db else { return Ok(()) };
    readers.close().await;
    sqlx::raw_sql("PRAGMA busy_timeout = 0").execute(writer).await?;
    let mode: String = sqlx::query_scalar("PRAGMA journal_mode = DELETE").fetch_one(writer).await?;
    if mode == "delete" { Ok(()) } else { Err(Error::Setup("its log cannot be moved into the file".into())) }
}

fn pool(size: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new().max_connections(size).test_before_acquire(false).idle_timeout(None).max_lifetime(None)
}

/// Copies the database as of one commit, however busy it is. `to` must not exist, or be empty.
pub(super) async fn copy(from: &Path, to: &Path) -> Result<()> {
    let (mut connection, _) = look(from, false).await?;
    let copied = sqlx::query("VACUUM INTO $1").bind(to.to_string_lossy()).execute(&mut connection).await;
    connection.close().await?;
    Ok(copied.map(drop)?)
}

/// Lets the file shrink from now on. One of the first release is rewritten for that, once.
pub(super) async fn allow_shrinking(writer: &SqlitePool) -> Result<()> {
    if sqlx::query_scalar::<_, i64>("PRAGMA auto_vacuum").fetch_one(writer).await? == 0 {
        sqlx::raw_sql("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").execute(writer).await?;
    }
    Ok(())
}

/// Gives free pages back, a few at a time so that steps get in between.
pub(super) async fn shrink(writer: &SqlitePool) -> Result<()> {
    // It gives a row for each page.
    while !sqlx::raw_sql("PRAGMA incremental_vacuum(256)").fetch_all(writer).await?.is_empty() {}
    Ok(sqlx::raw_sql("PRAGMA wal_checkpoint(PASSIVE)").execute(writer).await.map(drop)?)
}

/// Only a server gives a `durability`, and has a log.
pub(super) async fn open(path: &Path, durability: Option<Durability>, may_create: bool) -> Result<Database> {
    let (connection, tables) = look(path, may_create).await?;
    connection.close().await?;
    let options = SqliteConnectOptions::new()
        .filename(path)
        .synchronous(match durability {
            Some(Durability::Full) | None => SqliteSynchronous::Full,
            Some(Durability::Relaxed) => SqliteSynchronous::Normal,
        })
        // On macOS a plain sync stops at the drive's cache.
        .pragma("fullfsync", "ON")
        .pragma("journal_size_limit", "67108864")
        .busy_timeout(Duration::from_secs(5));
    let options = if durability.is_some() { options.journal_mode(SqliteJournalMode::Wal) } else { options };
    let writer = pool(1).connect_with(options.clone()).await?;
    if tables != Tables::Current
        && let Err(error) = migrations::sqlite().run(&writer).await
    {
        writer.close().await;
        return Err(error.into());
    }
    Ok(Database::Sqlite { writer, readers: pool(4).connect_with(options).await? })
}
