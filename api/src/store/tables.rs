//! Whose tables a database has, which is found out before anything is written to it.

use sqlx::migrate::Migrator;

use super::{Error, Result};

/// The migrations that a database has had: each one's number and checksum.
pub(super) const APPLIED: &str = "SELECT version, checksum FROM _sqlx_migrations ORDER BY version";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tables {
    Absent,
    /// Those of an earlier release.
    Earlier,
    Current,
}

impl Tables {
    /// `has_others` says whether it has tables that are in the way of a new database.
    pub(super) fn of(applied: &[(i64, Vec<u8>)], migrator: &Migrator, has_others: bool) -> Result<Self> {
        let is_ours = |(version, checksum): &(i64, Vec<u8>)| {
            migrator.iter().any(|ours| *version == ours.version && *checksum == *ours.checksum)
        };
        match applied.first() {
            None if !has_others => Ok(Self::Absent),
            first if !first.is_some_and(|first| migrator.iter().any(|ours| *first.1 == *ours.checksum)) => {
                Err(Error::foreign())
            }
            _ if !applied.iter().all(is_ours) => Err(Error::Newer("database")),
            _ if applied.len() < migrator.iter().count() => Ok(Self::Earlier),
            _ => Ok(Self::Current),
        }
    }

    /// A backup or a restore must not upgrade a database that an earlier release may go on using.
    pub(super) fn refuse_earlier(self, advice: &str) -> Result<Self> {
        if self == Self::Earlier {
            Err(Error::Setup(format!("an earlier release uses it; {advice}")))
        } else {
            Ok(self)
        }
    }

    /// Refuses to make a database that was meant to be there.
    pub(super) fn or_new(self, may_create: bool) -> Result<Self> {
        if self == Self::Absent && !may_create { Err(Error::NoDatabase) } else { Ok(self) }
    }
}
