//! Connecting to PostgreSQL.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection};

use super::database::patiently;
use super::{Database, Durability, Result};

const CONNECTIONS: u32 = 16;

pub(super) fn is_url(location: &str) -> bool {
    location.starts_with("postgres://") || location.starts_with("postgresql://")
}

pub(super) fn options(url: &str, durability: Durability) -> Result<PgConnectOptions> {
    let options = url.parse::<PgConnectOptions>()?.application_name("callboard");
    Ok(match durability {
        Durability::Full => options,
        Durability::Relaxed => options.options([("synchronous_commit", "off")]),
    })
}

pub(super) async fn open(options: &PgConnectOptions) -> Result<Database> {
    // Not through the pool, which would report a refused connection as its own time-out.
    let mut connection = patiently(options.connect()).await?;
    migrations::postgres().run(&mut connection).await?;
    connection.close().await?;
    let pool = PgPoolOptions::new()
        .max_connections(CONNECTIONS)
        .acquire_timeout(Duration::from_secs(3))
        // A connection in steady use is not worth a round trip before each step.
        .test_before_acquire(false)
        .before_acquire(|connection, age| {
            Box::pin(async move { Ok(age.idle_for < Duration::from_millis(250) || connection.ping().await.is_ok()) })
        });
    Ok(Database::Postgres(pool.connect_lazy_with(options.clone())))
}
