//! Worlds and tokens in SQLite or PostgreSQL. Nothing here knows what a record means.
//!
//! On PostgreSQL every write is a single statement. A node that freezes therefore holds no lock, and a long job such as a snapshot
//! lets steps be committed between its statements.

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
mod tokens;

use std::fs::File;
use std::time::Duration;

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
}

/// What gives this process the right to own worlds.
enum Ownership {
    /// It only manages tokens.
    None,
    File {
        _lock: File,
    },
    Fleet(Membership),
}

impl Store {
    /// Opens and migrates the database at a path or URL. Without a `node` it may be opened beside a running server.
    pub async fn open(location: &str, durability: Durability, node: Option<FleetNode>) -> Result<Self> {
        let store = if postgres::is_url(location) {
            let options = postgres::options(location, durability)?;
            let db = postgres::open(&options).await?;
            let claim = match node {
                Some(node) => Ownership::Fleet(Membership::join(options, node).await?),
                None => Ownership::None,
            };
            Self { db, claim }
        } else {
            let path = sqlite::path(location)?;
            let claim = if node.is_some() { Ownership::File { _lock: sqlite::lock(&path)? } } else { Ownership::None };
            Self { db: sqlite::open(&path, durability).await?, claim }
        };
        if !matches!(store.claim, Ownership::None) {
            store.drop_unfinished().await?;
        }
        Ok(store)
    }

    /// Whether other nodes may be using the same database.
    pub fn is_shared(&self) -> bool {
        matches!(self.claim, Ownership::Fleet(_))
    }

    /// Succeeds if this process could take a world now.
    pub async fn check(&self) -> Result<()> {
        if let Ownership::Fleet(membership) = &self.claim {
            membership.current().ok_or(Error::NoSession)?;
        }
        self.db.rows::<(i64,)>("SELECT uid FROM worlds LIMIT 1", &[]).await.map(drop)
    }

    /// Gives up every world at once.
    pub async fn close(&self) {
        if let Ownership::Fleet(membership) = &self.claim {
            membership.leave();
        }
        self.db.close().await;
    }
}
