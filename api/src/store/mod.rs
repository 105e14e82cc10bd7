//! Worlds and tokens in SQLite or PostgreSQL. Nothing here knows what a record means.
//!
//! On PostgreSQL every write is a single statement. A node that freezes therefore holds no lock, and a long job such as a snapshot
//! lets steps be committed between its statements.

mod backup;
mod catalog;
mod codec;
mod database;
mod error;
mod journal;
mod lease;
mod offered_files;
mod postgres;
mod receipts;
mod session;
mod sqlite;
mod tables;
mod tokens;

use std::fs::File;
use std::time::{Duration, Instant};

pub use backup::{BackupSource, BackupTarget};
pub use catalog::ClockSetting;
pub use codec::{Batch, Snapshot};
use database::Database;
pub use error::{Error, Result};
pub use lease::Lease;
pub use offered_files::OfferedFiles;
pub use receipts::RowReceipt;
use session::Membership;
pub use tokens::TokenRow;

/// Kept on a world's row, and raised with its first snapshot in a later one.
const FORMAT: i64 = stage::FORMAT as i64;

/// What a 2xx to a write promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Durability {
    /// It has been synced to disk.
    Full,
    /// It survives the end of this process, but a power cut or a database crash may lose it.
    Relaxed,
}

/// How a server takes part in a fleet.
pub struct FleetNode {
    /// Where other nodes send clients for this node's worlds.
    pub url: String,
    /// How long it may be silent before its worlds are free.
    pub lease: Duration,
}

pub struct Store {
    db: Database,
    claim: Ownership,
    /// When `check` last wrote.
    checked: tokio::sync::Mutex<Option<Instant>>,
}

/// What gives this process the right to own worlds.
enum Ownership {
    /// It serves none.
    None,
    File {
        _lock: File,
    },
    Fleet(Membership),
}

impl Store {
    fn new(db: Database, claim: Ownership) -> Self {
        Self { db, claim, checked: None.into() }
    }

    /// Opens the database at a path or URL for a server. It is made or upgraded if need be.
    pub async fn open(location: &str, durability: Durability, node: FleetNode) -> Result<Self> {
        let store = if postgres::is_url(location) {
            let options = postgres::options(location)?;
            postgres::migrate(&options, Ok).await?;
            Self::new(postgres::open(&options, durability), Ownership::Fleet(Membership::join(options, node).await?))
        } else {
            let path = sqlite::path(location, true)?;
            let claim = Ownership::File { _lock: sqlite::lock(&path)? };
            Self::new(sqlite::open(&path, Some(durability), true).await?, claim)
        };
        if let Database::Sqlite { writer, .. } = &store.db
            && let Err(error) = sqlite::allow_shrinking(writer).await
        {
            tracing::warn!(%error, "the file cannot shrink until a later start");
        }
        store.drop_unfinished().await?;
        Ok(store)
    }

    /// For managing tokens, which may be done beside a running server.
    pub async fn open_beside(location: &str, may_create: bool) -> Result<Self> {
        let db = if postgres::is_url(location) {
            let options = postgres::options(location)?;
            postgres::migrate(&options, |tables| tables.or_new(may_create)).await?;
            postgres::open(&options, Durability::Full)
        } else {
            sqlite::open(&sqlite::path(location, may_create)?, None, may_create).await?
        };
        Ok(Self::new(db, Ownership::None))
    }

    /// Whether other nodes may be using the same database.
    pub fn is_shared(&self) -> bool {
        matches!(self.claim, Ownership::Fleet(_))
    }

    /// Succeeds if this process could take a world and write to it now. Anyone may ask, so it writes once a second at most.
    pub async fn check(&self) -> Result<()> {
        if let Ownership::Fleet(membership) = &self.claim {
            membership.current().ok_or(Error::NoSession)?;
        }
        let mut checked = self.checked.lock().await;
        if checked.is_none_or(|checked| checked.elapsed() > Duration::from_secs(1)) {
            self.set_flag("checked").await?;
            *checked = Some(Instant::now());
        }
        Ok(())
    }

    async fn set_flag(&self, name: &str) -> Result<()> {
        // SQLite would not write a value that is the same.
        const SQL: &str = "INSERT INTO flags VALUES ($1, 1) ON CONFLICT (name) DO UPDATE SET value = flags.value + 1";
        self.db.change(SQL, &[database::Arg::Text(name)]).await.map(drop)
    }

    /// Gives up every world at once.
    pub async fn close(&self) {
        if let Ownership::Fleet(membership) = &self.claim {
            membership.leave();
        }
        if let Ownership::File { .. } = self.claim {
            // It fails beside another process, which leaves the file as it is.
            drop(sqlite::drop_log(&self.db).await);
        }
        self.db.close().await;
    }
}
