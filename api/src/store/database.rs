//! One way to run a statement on either database. Both read `$1` as a parameter.

use std::time::Duration;

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, FromRow, PgPool, SqlitePool};

use super::{Error, Result};

/// How long PostgreSQL may take over one statement. A network can swallow a reply; a local file cannot.
pub(super) const PATIENCE: Duration = Duration::from_secs(15);

pub(super) enum Database {
    /// SQLite admits one writer. A pool of one queues them fairly, where its own busy handler would sleep.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

#[derive(Clone, Copy)]
pub(super) enum Arg<'a> {
    Int(i64),
    MaybeInt(Option<i64>),
    MaybeReal(Option<f64>),
    Bool(bool),
    Text(&'a str),
    MaybeText(Option<&'a str>),
    Bytes(&'a [u8]),
}

macro_rules! bound {
    ($query:expr, $args:expr) => {
        $args.iter().fold($query, |query, arg| match *arg {
            Arg::Int(value) => query.bind(value),
            Arg::MaybeInt(value) => query.bind(value),
            Arg::MaybeReal(value) => query.bind(value),
            Arg::Bool(value) => query.bind(value),
            Arg::Text(value) => query.bind(value),
            Arg::MaybeText(value) => query.bind(value),
            Arg::Bytes(value) => query.bind(value),
        })
    };
}

impl Database {
    /// Runs and commits a statement, and counts the rows that it changed.
    pub(super) async fn change(&self, sql: &'static str, args: &[Arg<'_>]) -> Result<u64> {
        Ok(match self {
            Self::Sqlite { writer, .. } => bound!(sqlx::query(sql), args).execute(writer).await?.rows_affected(),
            Self::Postgres(pool) => patiently(bound!(sqlx::query(sql), args).execute(pool)).await?.rows_affected(),
        })
    }

    /// As `change`, and in the same commit inserts `row` into `table` if a row was changed.
    pub(super) async fn change_and_insert(
        &self,
        sql: &'static str,
        args: &[Arg<'_>],
        table: &'static str,
        row: &[Arg<'_>],
    ) -> Result<u64> {
        let places = |before: usize| (1..=row.len()).map(|n| format!("${}", before + n)).collect::<Vec<_>>().join(", ");
        match self {
            Self::Sqlite { writer, .. } => {
                let mut transaction = writer.begin().await?;
                let changed = bound!(sqlx::query(sql), args).execute(&mut *transaction).await?.rows_affected();
                if changed > 0 {
                    let insert = AssertSqlSafe(format!("INSERT INTO {table} VALUES ({})", places(0)));
                    bound!(sqlx::query(insert), row).execute(&mut *transaction).await?;
                }
                transaction.commit().await?;
                Ok(changed)
            }
            Self::Postgres(pool) => {
                let values = places(args.len());
                let both =
                    format!("WITH changed AS ({sql} RETURNING 1) INSERT INTO {table} SELECT {values} FROM changed");
                let query = bound!(bound!(sqlx::query(AssertSqlSafe(both)), args), row);
                Ok(patiently(query.execute(pool)).await?.rows_affected())
            }
        }
    }

    pub(super) async fn rows<T>(&self, sql: &'static str, args: &[Arg<'_>]) -> Result<Vec<T>>
    where
        T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        match self {
            Self::Sqlite { readers, .. } => Ok(bound!(sqlx::query_as(sql), args).fetch_all(readers).await?),
            Self::Postgres(pool) => patiently(bound!(sqlx::query_as(sql), args).fetch_all(pool)).await,
        }
    }

    pub(super) async fn close(&self) {
        match self {
            Self::Sqlite { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

pub(super) async fn patiently<T>(work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    Ok(tokio::time::timeout(PATIENCE, work).await.map_err(|_| Error::TimedOut)??)
}
