//! Which worlds there are.

use super::database::Arg::{self, Bool, Int, MaybeInt, MaybeReal, Text};
use super::{Database, Error, FORMAT, Lease, Result, RowReceipt, Snapshot, Store, sqlite};
use crate::random;

/// How the server drives one world's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClockSetting {
    /// None follows the server's `--clock`.
    pub rate: Option<f64>,
    pub paused: bool,
}

impl Store {
    /// Stores a new world as of batch 0. It gets its id last, so nobody sees half of it.
    pub async fn create(
        &self,
        id: &str,
        snapshot: &Snapshot,
        clock: ClockSetting,
        receipt: Option<&RowReceipt>,
    ) -> Result<Lease> {
        const INSERT: &str = "INSERT INTO worlds (uid, format, owner, clock_rate, paused) VALUES ($1, $2, $3, $4, $5)";
        const NAME: &str = "UPDATE worlds SET id = $3 WHERE uid = $1 AND fence = $2";
        let lease = Lease { world: random::key(), fence: 0, session: self.session().await? };
        let owner = lease.session.as_ref().map(|session| session.node);
        let row = [Int(lease.world), Int(FORMAT), MaybeInt(owner), MaybeReal(clock.rate), Bool(clock.paused)];
        self.db.change(INSERT, &row).await?;
        let named = async {
            self.put_snapshot(&lease, 0, snapshot).await?;
            self.fenced_once(NAME, &lease, &[Text(id)], receipt).await.map_err(Error::or_exists)
        };
        if let Err(error) = named.await {
            self.discard(&lease).await;
            return Err(error);
        }
        Ok(lease)
    }

    /// The world loses its id first, so nobody sees half of it.
    pub async fn delete(&self, lease: &Lease, receipt: Option<&RowReceipt>) -> Result<()> {
        const UNNAME: &str = "UPDATE worlds SET id = NULL, fence = fence + 1 WHERE uid = $1 AND fence = $2";
        self.fenced_once(UNNAME, lease, &[], receipt).await?;
        self.discard(lease).await;
        Ok(())
    }

    /// Deletes the rows of a world that has no id. What this leaves, `drop_unfinished` finds.
    async fn discard(&self, lease: &Lease) {
        const OUTDATE: &str = "UPDATE worlds SET snapshot = 0, base = $2 WHERE uid = $1 AND id IS NULL";
        let discarded = async {
            self.db.change(OUTDATE, &[Int(lease.world), Int(i64::MAX)]).await?;
            self.prune(lease).await?;
            self.db.change("DELETE FROM worlds WHERE uid = $1 AND id IS NULL", &[Int(lease.world)]).await?;
            // PostgreSQL does this by itself.
            if let Database::Sqlite { writer, .. } = &self.db { sqlite::shrink(writer).await } else { Ok(()) }
        };
        if let Err(error) = discarded.await {
            tracing::warn!(%error, "the rows of a discarded world stay until a later start");
        }
    }

    /// Deletes the worlds that a process was making or removing when it died.
    pub(super) async fn drop_unfinished(&self) -> Result<()> {
        self.reap().await?;
        self.db.change("DELETE FROM worlds WHERE id IS NULL AND owner IS NULL", &[]).await.map(drop)
    }

    pub async fn exists(&self, id: &str) -> Result<bool> {
        Ok(!self.db.rows::<(i64,)>("SELECT uid FROM worlds WHERE id = $1", &[Text(id)]).await?.is_empty())
    }

    pub async fn count(&self) -> Result<i64> {
        Ok(self.db.rows::<(i64,)>("SELECT count(id) FROM worlds", &[]).await?.pop().map_or(0, |(count,)| count))
    }

    /// Ids in the order of their bytes.
    pub async fn list(&self, after: &str, limit: i64) -> Result<Vec<String>> {
        self.ids("SELECT id FROM worlds WHERE id > $1 ORDER BY id LIMIT $2", &[Text(after), Int(limit)]).await
    }

    /// The worlds whose clock should run and that no node of a fleet owns.
    pub async fn unattended(&self, default_rate: f64) -> Result<Vec<String>> {
        const SQL: &str = "SELECT id FROM worlds
            WHERE id IS NOT NULL AND owner IS NULL AND NOT paused AND coalesce(clock_rate, $1) > 0";
        self.reap().await?;
        self.ids(SQL, &[MaybeReal(Some(default_rate))]).await
    }

    async fn ids(&self, sql: &'static str, args: &[Arg<'_>]) -> Result<Vec<String>> {
        Ok(self.db.rows::<(String,)>(sql, args).await?.into_iter().map(|(id,)| id).collect())
    }

    pub async fn set_clock(&self, lease: &Lease, clock: ClockSetting, receipt: Option<&RowReceipt>) -> Result<()> {
        const SQL: &str = "UPDATE worlds SET clock_rate = $3, paused = $4 WHERE uid = $1 AND fence = $2";
        self.fenced_once(SQL, lease, &[MaybeReal(clock.rate), Bool(clock.paused)], receipt).await
    }
}
