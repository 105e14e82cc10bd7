//! How a node of a fleet hands content files to the node that owns their world, and hears what came of them.

use super::database::Arg::{Bytes, Int, Text};
use super::{Result, Store};

pub struct OfferedFiles {
    pub id: i64,
    pub world: String,
    pub files: Vec<u8>,
}

impl Store {
    /// Making the same offer again does nothing.
    pub async fn offer(&self, OfferedFiles { id, world, files }: &OfferedFiles) -> Result<()> {
        const SQL: &str =
            "INSERT INTO offers (id, world, files) SELECT $1, uid, $3 FROM worlds WHERE id = $2 ON CONFLICT DO NOTHING";
        self.db.change(SQL, &[Int(*id), Text(world), Bytes(files)]).await.map(drop)
    }

    /// The oldest open offer for a world that this node owns, or that none does.
    pub async fn next_offer(&self) -> Result<Option<OfferedFiles>> {
        const SQL: &str = "SELECT o.id, w.id, o.files FROM offers o JOIN worlds w ON w.uid = o.world
            WHERE o.answer IS NULL AND w.id IS NOT NULL AND coalesce(w.owner, $1) = $1 ORDER BY o.number LIMIT 1";
        let Some(session) = self.session().await? else { return Ok(None) };
        let found = self.db.rows(SQL, &[Int(session.node)]).await?.pop();
        Ok(found.map(|(id, world, files)| OfferedFiles { id, world, files }))
    }

    pub async fn answer_offer(&self, id: i64, answer: &[u8]) -> Result<()> {
        const SQL: &str = "UPDATE offers SET files = NULL, answer = $2 WHERE id = $1";
        self.db.change(SQL, &[Int(id), Bytes(answer)]).await.map(drop)
    }

    /// An offer's answer, which can be had once.
    pub async fn take_answer(&self, id: i64) -> Result<Option<Vec<u8>>> {
        const SQL: &str = "DELETE FROM offers WHERE id = $1 AND answer IS NOT NULL RETURNING answer";
        Ok(self.db.rows(SQL, &[Int(id)]).await?.pop().map(|(answer,)| answer))
    }
}
