//! The database schema, for SQLite and PostgreSQL. A released migration is never edited: add another.
//!
//! The files are listed by hand, because `sqlx::migrate!` would build sqlx a second time.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

pub fn sqlite() -> Migrator {
    numbered(&[
        ("worlds", include_str!("../sqlite/0001_worlds.sql")),
        ("receipts", include_str!("../sqlite/0002_receipts.sql")),
        ("heads and flags", include_str!("../sqlite/0003_heads_and_flags.sql")),
    ])
}

pub fn postgres() -> Migrator {
    numbered(&[
        ("worlds", include_str!("../postgres/0001_worlds.sql")),
        ("receipts", include_str!("../postgres/0002_receipts.sql")),
        ("offers", include_str!("../postgres/0003_offers.sql")),
        ("heads and flags", include_str!("../postgres/0004_heads_and_flags.sql")),
    ])
}

fn numbered(files: &[(&'static str, &'static str)]) -> Migrator {
    let migrations = (1..).zip(files).map(|(version, &(name, sql))| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}
