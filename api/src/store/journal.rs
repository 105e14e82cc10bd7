//! A world's state: one snapshot, and the numbered batches since.

use stage::Records;

use super::database::Arg::{self, Bytes, Int};
use super::{Batch, ClockSetting, Database, Error, FORMAT, Lease, Result, Snapshot, Store, codec};
use crate::random;

/// A world as it was read.
pub struct StoredWorld {
    pub snapshot: Snapshot,
    pub batches: Vec<Batch>,
    /// The number of the last batch.
    pub head: i64,
    pub clock: ClockSetting,
    /// That of the snapshot and of every batch.
    pub format: u32,
}

impl StoredWorld {
    pub fn into_records(self) -> Result<Records> {
        let mut bytes = Vec::with_capacity(self.snapshot.size());
        let mut rows = self.snapshot.0.into_iter().chain(self.batches.into_iter().map(|batch| batch.0));
        rows.try_for_each(|row| codec::unpack(&row).map(|more| bytes.extend(more)))?;
        Ok(stage::read_records(self.format, &bytes)?)
    }
}

/// An `INSERT ... SELECT` from the world's row. On PostgreSQL it locks the row, so that a takeover either comes first
/// and stops it, or waits and sees it.
macro_rules! locking {
    ($db:expr, $sql:literal) => {
        match $db {
            Database::Sqlite { .. } => $sql,
            Database::Postgres(_) => concat!($sql, " FOR SHARE"),
        }
    };
}

impl Store {
    /// Commits batch `number`, which must follow the last: a database that has lost commits must not get a gap.
    pub async fn append(&self, lease: &Lease, number: i64, batch: &Batch) -> Result<()> {
        macro_rules! follows {
            () => {
                "uid = $1 AND fence = $2
                 AND (base = $3 - 1 OR EXISTS (SELECT 1 FROM batches WHERE world = $1 AND number = $3 - 1))"
            };
        }
        // On SQLite a trigger moves the head.
        let sql = match self.db {
            Database::Sqlite { .. } => {
                concat!(
                    "INSERT INTO batches (world, number, records) SELECT uid, $3, $4 FROM worlds WHERE ",
                    follows!()
                )
            }
            Database::Postgres(_) => concat!(
                "WITH moved AS (UPDATE worlds SET head = $3 WHERE ",
                follows!(),
                " RETURNING uid) INSERT INTO batches (world, number, records) SELECT uid, $3, $4 FROM moved"
            ),
        };
        self.fenced(sql, lease, &[Int(number), Bytes(&batch.0)]).await
    }

    /// Makes `snapshot` the world's state as of batch `base`, whole or not at all.
    pub async fn put_snapshot(&self, lease: &Lease, base: i64, snapshot: &Snapshot) -> Result<()> {
        const SWITCH: &str = "UPDATE worlds SET snapshot = $3, parts = $4, base = $5, format = $6
            WHERE uid = $1 AND fence = $2 AND base < $5";
        let insert = locking!(
            self.db,
            "INSERT INTO snapshots (world, snapshot, part, base, records)
             SELECT uid, $3, $4, $5, $6 FROM worlds WHERE uid = $1 AND fence = $2"
        );
        let key = random::key();
        for (part, records) in (0..).zip(&snapshot.0) {
            self.fenced(insert, lease, &[Int(key), Int(part), Int(base), Bytes(records)]).await?;
        }
        self.fenced(SWITCH, lease, &[Int(key), Int(snapshot.0.len() as i64), Int(base), Int(FORMAT)]).await
    }

    /// Deletes what the world's snapshot has replaced, a little at a time.
    pub async fn prune(&self, lease: &Lease) -> Result<()> {
        const BATCHES: &str = "DELETE FROM batches WHERE world = $1 AND number IN (
            SELECT number FROM batches WHERE world = $1 AND number <= (SELECT base FROM worlds WHERE uid = $1)
            ORDER BY number LIMIT 128)";
        const PARTS: &str = "DELETE FROM snapshots WHERE world = $1 AND (snapshot, part) IN (
            SELECT s.snapshot, s.part FROM snapshots s JOIN worlds w ON w.uid = s.world
            WHERE s.world = $1 AND s.snapshot <> w.snapshot AND s.base <= w.base LIMIT 8)";
        for sql in [BATCHES, PARTS] {
            while self.db.change(sql, &[Int(lease.world)]).await? > 0 {}
        }
        Ok(())
    }

    pub async fn read(&self, lease: &Lease) -> Result<StoredWorld> {
        const WORLD: &str =
            "SELECT snapshot, parts, base, clock_rate, paused, format, head FROM worlds WHERE uid = $1 AND fence = $2";
        const PARTS: &str = "SELECT part, records FROM snapshots WHERE world = $1 AND part >= $2 AND snapshot = $3 ORDER BY part LIMIT 64";
        const BATCHES: &str =
            "SELECT number, records FROM batches WHERE world = $1 AND number >= $2 ORDER BY number LIMIT 512";
        let world = || async {
            let args = [Int(lease.world), Int(lease.fence)];
            self.db.rows::<(i64, i64, i64, Option<f64>, bool, i64, i64)>(WORLD, &args).await?.pop().ok_or(Error::Fenced)
        };
        loop {
            let (key, count, base, rate, paused, format, committed) = world().await?;
            let parts = self.numbered(PARTS, lease, 0, &[Int(key)]).await;
            let batches = self.numbered(BATCHES, lease, base + 1, &[]).await;
            // A snapshot that was under way when the world left memory may have replaced those rows meanwhile.
            if world().await?.0 != key {
                continue;
            }
            let (parts, batches) = (parts?, batches?);
            if parts.len() as i64 != count {
                return Err(Error::Damaged(format!("its snapshot has {} of {count} parts", parts.len())));
            }
            let (head, batches) = (base + batches.len() as i64, batches.into_iter().map(Batch).collect());
            if head < committed {
                return Err(Error::Damaged(format!("its last {} writes are missing", committed - head)));
            }
            let (clock, format) = (ClockSetting { rate, paused }, format as u32);
            return Ok(StoredWorld { snapshot: Snapshot(parts), batches, head, clock, format });
        }
    }

    /// Rows numbered from `first` without a gap, read a page at a time.
    async fn numbered(&self, sql: &'static str, lease: &Lease, first: i64, more: &[Arg<'_>]) -> Result<Vec<Vec<u8>>> {
        let mut rows = Vec::new();
        loop {
            let next = first + rows.len() as i64;
            let args = [&[Int(lease.world), Int(next)], more].concat();
            let page = self.db.rows::<(i64, Vec<u8>)>(sql, &args).await?;
            if page.is_empty() {
                return Ok(rows);
            }
            for (expected, (number, records)) in (next..).zip(page) {
                if number != expected {
                    return Err(Error::Damaged(format!("row {expected} is missing")));
                }
                rows.push(records);
            }
        }
    }

    /// Runs a statement that changes one row if `$1` and `$2` are still the world and its fence.
    pub(super) async fn fenced(&self, sql: &'static str, lease: &Lease, more: &[Arg<'_>]) -> Result<()> {
        let args = [&[Int(lease.world), Int(lease.fence)], more].concat();
        if self.db.change(sql, &args).await? == 1 { Ok(()) } else { Err(Error::Fenced) }
    }
}
