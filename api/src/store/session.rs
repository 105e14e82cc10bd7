//! A node's membership of a fleet: a row in `nodes`, kept alive by one connection.
//!
//! Other nodes delete the row, which frees its worlds, once it has expired (the node has stalled) or once the
//! connection's advisory lock is gone (the node has died). A session never comes back: the node joins anew.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::database::patiently;
use super::postgres::RELAX;
use super::{Error, FleetNode, Result};
use crate::random;

/// How long a request waits for a lost session to be replaced.
const REJOIN_WAIT: Duration = Duration::from_secs(2);
const REJOIN_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Session {
    pub(super) node: i64,
    pub(super) url: String,
    /// Counted from before each renewal was sent, so it passes before the database's own deadline does.
    until: Mutex<Instant>,
}

impl Session {
    pub(super) fn is_alive(&self) -> bool {
        Instant::now() < *self.until.lock().expect("no holder panics")
    }

    fn last_until(&self, until: Instant) {
        *self.until.lock().expect("no holder panics") = until;
    }
}

pub(super) struct Membership {
    sessions: watch::Receiver<Arc<Session>>,
    keeper: JoinHandle<()>,
}

impl Membership {
    pub(super) async fn join(options: PgConnectOptions, node: FleetNode) -> Result<Self> {
        let (session, connection) = begin(&options, &node).await?;
        let (sender, sessions) = watch::channel(session);
        Ok(Self { sessions, keeper: tokio::spawn(keep(options, node, connection, sender)) })
    }

    pub(super) fn current(&self) -> Option<Arc<Session>> {
        Some(self.sessions.borrow().clone()).filter(|session| session.is_alive())
    }

    pub(super) async fn session(&self) -> Result<Arc<Session>> {
        let mut sessions = self.sessions.clone();
        let alive = timeout(REJOIN_WAIT, sessions.wait_for(|session| session.is_alive())).await;
        alive.ok().and_then(|found| found.ok()).map(|session| session.clone()).ok_or(Error::NoSession)
    }

    /// Closing the connection is all that it takes.
    pub(super) fn leave(&self) {
        self.sessions.borrow().last_until(Instant::now());
        self.keeper.abort();
    }
}

async fn begin(options: &PgConnectOptions, node: &FleetNode) -> Result<(Arc<Session>, PgListener)> {
    // A listener is the one kind of connection that sqlx can watch while it is idle. Nothing is ever sent to it.
    let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(REJOIN_PAUSE.max(node.lease / 4));
    let pool = pool.after_release(|_, _| Box::pin(async { Ok(false) })).connect_lazy_with(options.clone());
    let mut connection = patiently(PgListener::connect_with(&pool)).await?;
    connection.eager_reconnect(false);
    // A database crash ends every session anyway, so renewals need not wait for its disk.
    patiently(sqlx::query(RELAX).execute(&mut connection)).await?;
    let (id, sent) = (random::key(), Instant::now());
    patiently(sqlx::query("SELECT pg_advisory_lock($1)").bind(id).execute(&mut connection)).await?;
    let insert = sqlx::query("INSERT INTO nodes (id, url, expires) VALUES ($1, $2, now() + $3 * interval '1 second')");
    patiently(insert.bind(id).bind(&node.url).bind(node.lease.as_secs_f64()).execute(&mut connection)).await?;
    Ok((Arc::new(Session { node: id, url: node.url.clone(), until: Mutex::new(sent + node.lease) }), connection))
}

async fn keep(
    options: PgConnectOptions,
    node: FleetNode,
    mut connection: PgListener,
    sender: watch::Sender<Arc<Session>>,
) {
    loop {
        let session = sender.borrow().clone();
        let reason = renew(&session, &mut connection, node.lease).await;
        session.last_until(Instant::now());
        drop(connection);
        tracing::warn!(%reason, "lost the session with the database, and with it every world");
        connection = loop {
            match begin(&options, &node).await {
                Ok((session, connection)) => {
                    sender.send_replace(session);
                    break connection;
                }
                Err(error) => tracing::debug!(%error, "cannot rejoin yet"),
            }
            tokio::time::sleep(REJOIN_PAUSE).await;
        };
        tracing::info!("rejoined the database");
    }
}

/// Renews the lease until that fails, and says why it did.
async fn renew(session: &Session, connection: &mut PgListener, lease: Duration) -> String {
    const RENEW: &str = "UPDATE nodes SET expires = now() + $2 * interval '1 second' WHERE id = $1 AND expires > now()";
    loop {
        if timeout(lease / 4, connection.try_recv()).await.is_ok() {
            return "the connection closed".into();
        }
        let sent = Instant::now();
        let renewal = sqlx::query(RENEW).bind(session.node).bind(lease.as_secs_f64()).execute(&mut *connection);
        match timeout(lease, renewal).await {
            Ok(Ok(done)) if done.rows_affected() == 1 => session.last_until(sent + lease),
            Ok(Err(error)) => return error.to_string(),
            _ => return "the lease ran out".into(),
        }
    }
}
