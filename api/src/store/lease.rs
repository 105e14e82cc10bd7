//! Who may write a world.

use std::sync::Arc;

use super::database::Arg::{Int, Text};
use super::session::Session;
use super::{Error, FORMAT, Ownership, Result, Store};

/// The right to write one world. Every write names the fence, which the next owner raises.
#[derive(Clone)]
pub struct Lease {
    pub(super) world: i64,
    pub(super) fence: i64,
    pub(super) session: Option<Arc<Session>>,
}

impl Lease {
    /// False once another node may own the world. Reads go by this; writes go by the fence.
    pub fn is_held(&self) -> bool {
        self.session.as_ref().is_none_or(|session| session.is_alive())
    }
}

impl Store {
    /// Takes the world, unless a living node has it.
    pub async fn acquire(&self, id: &str) -> Result<Lease> {
        const FIND: &str = "SELECT uid, fence, format, owner FROM worlds WHERE id = $1";
        const TAKE: &str = "UPDATE worlds SET owner = $3, fence = fence + 1
            WHERE uid = $1 AND fence = $2 AND (owner IS NULL OR owner = $3)";
        // Each further round means that another node moved between two of these statements.
        for _ in 0..8 {
            let session = self.session().await?;
            let found = self.db.rows::<(i64, i64, i64, Option<i64>)>(FIND, &[Text(id)]).await?.pop();
            let (world, fence, format, owner) = found.ok_or(Error::Missing)?;
            if format > FORMAT {
                return Err(Error::Newer("world"));
            }
            // A file has one owner, and without a write here its worlds can be read on a full disk.
            let Some(session) = session else { return Ok(Lease { world, fence, session: None }) };
            if let Some(owner) = owner.filter(|owner| *owner != session.node) {
                self.reap().await?;
                if let Some((url,)) = self.db.rows("SELECT url FROM nodes WHERE id = $1", &[Int(owner)]).await?.pop() {
                    // This node's own lost session, or a dead process at its address: a redirect would be a loop.
                    return Err(if url == session.url { Error::NoSession } else { Error::Elsewhere(url) });
                }
            }
            if self.db.change(TAKE, &[Int(world), Int(fence), Int(session.node)]).await? == 1 {
                return Ok(Lease { world, fence: fence + 1, session: Some(session) });
            }
        }
        Err(Error::Fenced)
    }

    /// Lets any node take the world.
    pub async fn release(&self, lease: &Lease) -> Result<()> {
        const RELEASE: &str = "UPDATE worlds SET owner = NULL, fence = fence + 1 WHERE uid = $1 AND fence = $2";
        if lease.session.is_some() {
            self.db.change(RELEASE, &[Int(lease.world), Int(lease.fence)]).await?;
        }
        Ok(())
    }

    /// The addresses of the nodes whose leases have not ended.
    pub async fn living_nodes(&self) -> Result<Vec<String>> {
        let rows = self.db.rows::<(String,)>("SELECT url FROM nodes WHERE expires > now()", &[]).await?;
        Ok(rows.into_iter().map(|(url,)| url).collect())
    }

    /// Frees the worlds of nodes that have stalled or died. The lock can be had only if its holder has gone.
    pub(super) async fn reap(&self) -> Result<()> {
        const REAP: &str = "DELETE FROM nodes WHERE expires <= now() OR pg_try_advisory_xact_lock_shared(id)";
        if self.is_shared() {
            self.db.change(REAP, &[]).await?;
        }
        Ok(())
    }

    pub(super) async fn session(&self) -> Result<Option<Arc<Session>>> {
        match &self.claim {
            Ownership::Fleet(membership) => membership.session().await.map(Some),
            Ownership::File { .. } | Ownership::None => Ok(None),
        }
    }
}
