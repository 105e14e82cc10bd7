//! Connecting to PostgreSQL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection};

use super::database::patiently;
use super::tables::{APPLIED, Tables};
use super::{Database, Durability, Error, Result};

const CONNECTIONS: u32 = 16;
/// A statement and not a start-up parameter, since PgBouncer refuses those that it does not know.
pub(super) const RELAX: &str = "SET synchronous_commit = off";

pub(super) fn is_url(location: &str) -> bool {
    location.starts_with("postgres://") || location.starts_with("postgresql://")
}

pub(super) fn options(url: &str) -> Result<PgConnectOptions> {
    let several = || Error::Setup("its URL names several hosts; give one name that always leads to the primary".into());
    let authority = url.split(['/', '?']).nth(2).unwrap_or_default();
    if authority.rsplit('@').next().is_some_and(|hosts| hosts.contains(',')) {
        return Err(several());
    }
    let options = url.parse::<PgConnectOptions>()?.application_name("callboard").extra_float_digits(None);
    if options.get_host().contains(',') {
        return Err(several());
    }
    // As in libpq, whoever names a root certificate means it to be checked.
    let has_root = url.contains("sslrootcert=") || std::env::var_os("PGSSLROOTCERT").is_some();
    let must_verify = has_root && matches!(options.get_ssl_mode(), PgSslMode::Require);
    Ok(if must_verify { options.ssl_mode(PgSslMode::VerifyCa) } else { options })
}

/// Makes or upgrades the tables, unless `allow` refuses those that it finds. Current ones are left alone, so a role that
/// may only read and write rows will do.
pub(super) async fn migrate(options: &PgConnectOptions, allow: impl FnOnce(Tables) -> Result<Tables>) -> Result<()> {
    const FOUND: &str = "SELECT to_regclass('_sqlx_migrations') IS NOT NULL, EXISTS (SELECT 1 FROM pg_tables
        WHERE schemaname = current_schema() AND tablename IN ('nodes', 'worlds', 'snapshots', 'batches', 'tokens'))";
    // Not through a pool, which would report a refused connection as its own time-out.
    let mut connection = patiently(options.connect()).await?;
    let (is_migrated, has_others): (bool, bool) = patiently(sqlx::query_as(FOUND).fetch_one(&mut connection)).await?;
    let applied =
        if is_migrated { patiently(sqlx::query_as(APPLIED).fetch_all(&mut connection)).await? } else { vec![] };
    if allow(Tables::of(&applied, &migrations::postgres(), has_others)?)? != Tables::Current {
        migrations::postgres().run(&mut connection).await?;
    }
    Ok(connection.close().await?)
}

pub(super) fn open(options: &PgConnectOptions, durability: Durability) -> Database {
    let pool = PgPoolOptions::new()
        .max_connections(CONNECTIONS)
        .acquire_timeout(Duration::from_secs(3))
        .after_connect(move |connection, _| {
            Box::pin(async move {
                if durability == Durability::Relaxed {
                    sqlx::raw_sql(RELAX).execute(connection).await?;
                }
                Ok(())
            })
        })
        // A connection in steady use is not worth a round trip before each step.
        .test_before_acquire(false)
        .before_acquire(|connection, age| {
            Box::pin(async move { Ok(age.idle_for < Duration::from_millis(250) || connection.ping().await.is_ok()) })
        });
    Database::Postgres(pool.connect_lazy_with(options.clone()))
}

/// All statements go into one transaction, which `begin` starts.
pub(super) async fn open_transaction(options: &PgConnectOptions, begin: &'static str) -> Result<Database> {
    let has_connected = AtomicBool::new(false);
    let pool =
        PgPoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None).after_connect(move |_, _| {
            // Another connection would be outside it.
            let again = has_connected.swap(true, Ordering::Relaxed);
            Box::pin(async move { if again { Err(sqlx::Error::PoolClosed) } else { Ok(()) } })
        });
    let db = Database::Postgres(pool.connect_lazy_with(options.clone()));
    db.change(begin, &[]).await?;
    Ok(db)
}
