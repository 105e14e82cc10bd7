use sqlx::migrate::MigrateError;
use sqlx::sqlite::SqliteError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no such world")]
    Missing,
    #[error("the name is taken")]
    Exists,
    #[error("the node at {0} owns the world")]
    Elsewhere(String),
    /// The world has had another owner since this lease was taken. Nothing was written.
    #[error("the world has changed owner")]
    Fenced,
    /// This node is between two sessions with the database.
    #[error("this node has lost its session with the database")]
    NoSession,
    #[error("a newer release of Callboard wrote this {0}, so it is left untouched; upgrade to open it")]
    Newer(&'static str),
    #[error("what is stored is damaged: {0}")]
    Damaged(String),
    #[error("there is no Callboard database there")]
    NoDatabase,
    /// The database cannot be opened as asked.
    #[error("{0}")]
    Setup(String),
    /// If this ends a write, the write may or may not have been committed.
    #[error(transparent)]
    Database(sqlx::Error),
    #[error("the database did not answer in time")]
    TimedOut,
}

impl From<sqlx::Error> for Error {
    /// Corruption will not pass, so nobody must be told to try again.
    fn from(error: sqlx::Error) -> Self {
        const SQLITE_CORRUPT: i32 = 11;
        const SQLITE_NOTADB: i32 = 26;
        let is_corruption = match &error {
            sqlx::Error::Database(error) => {
                error.code().is_some_and(|code| match error.try_downcast_ref::<SqliteError>() {
                    Some(_) => {
                        code.parse().is_ok_and(|code: i32| matches!(code & 0xff, SQLITE_CORRUPT | SQLITE_NOTADB))
                    }
                    None => matches!(&*code, "XX001" | "XX002"),
                })
            }
            error => matches!(error, sqlx::Error::ColumnDecode { .. }),
        };
        if is_corruption { Self::Damaged(error.to_string()) } else { Self::Database(error) }
    }
}

impl From<stage::Damaged> for Error {
    fn from(damaged: stage::Damaged) -> Self {
        Self::Damaged(damaged.0)
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::Newer("database"),
            other => Self::Setup(format!("its tables cannot be made or upgraded: {other}")),
        }
    }
}

impl Error {
    pub(super) fn foreign() -> Self {
        Self::Setup("it belongs to another program, and is left untouched; give Callboard one of its own".into())
    }

    /// For a statement that gives a row a name.
    pub(super) fn or_exists(self) -> Self {
        match &self {
            Self::Database(sqlx::Error::Database(error)) if error.is_unique_violation() => Self::Exists,
            _ => self,
        }
    }
}
