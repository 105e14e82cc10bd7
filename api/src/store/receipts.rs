//! The receipts of writes to a world's row, which its records cannot hold: making it, deleting it, setting its clock.

use super::database::Arg::{self, Int, Text};
use super::{Error, Lease, Result, Store};

pub struct RowReceipt {
    /// The world that the request's path names, or empty.
    pub world: String,
    pub key: String,
    /// A digest.
    pub request: u64,
    pub reply: String,
}

impl Store {
    pub async fn receipt(&self, world: &str, key: &str) -> Result<Option<RowReceipt>> {
        const SQL: &str = "SELECT request, reply FROM receipts WHERE world = $1 AND key = $2";
        let found = self.db.rows::<(i64, String)>(SQL, &[Text(world), Text(key)]).await?.pop();
        Ok(found.map(|(request, reply)| RowReceipt {
            world: world.into(),
            key: key.into(),
            request: request as u64,
            reply,
        }))
    }

    /// As `fenced`, and stores the receipt if and only if the statement is committed.
    pub(super) async fn fenced_once(
        &self,
        sql: &'static str,
        lease: &Lease,
        more: &[Arg<'_>],
        receipt: Option<&RowReceipt>,
    ) -> Result<()> {
        let Some(RowReceipt { world, key, request, reply }) = receipt else {
            return self.fenced(sql, lease, more).await;
        };
        let args = [&[Int(lease.world), Int(lease.fence)], more].concat();
        let row = [Text(world), Text(key), Int(*request as i64), Text(reply)];
        let changed = self.db.change_and_insert(sql, &args, "receipts (world, key, request, reply)", &row).await?;
        if changed == 1 { Ok(()) } else { Err(Error::Fenced) }
    }
}
