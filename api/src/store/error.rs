use std::fmt;

use sqlx::migrate::MigrateError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// There is no such world.
    Missing,
    /// The name is taken.
    Exists,
    /// The node at this URL owns the world.
    Elsewhere(String),
    /// The world has had another owner since this lease was taken. Nothing was written.
    Fenced,
    /// This node is between two sessions with the database.
    NoSession,
    /// A later release wrote this.
    Newer(&'static str),
    Damaged(String),
    /// The database cannot be opened as asked.
    Setup(String),
    /// If this ends a write, the write may or may not have been committed.
    Database(sqlx::Error),
    TimedOut,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("there is no such world"),
            Self::Exists => f.write_str("the name is taken"),
            Self::Elsewhere(url) => write!(f, "the node at {url} owns the world"),
            Self::Fenced => f.write_str("the world has changed owner"),
            Self::NoSession => f.write_str("this node has lost its session with the database"),
            Self::Newer(what) => {
                write!(f, "a newer release of Callboard wrote this {what}, so it is left untouched; upgrade to open it")
            }
            Self::Damaged(why) => write!(f, "the stored world is damaged: {why}"),
            Self::Setup(why) => f.write_str(why),
            Self::Database(error) => error.fmt(f),
            Self::TimedOut => f.write_str("the database did not answer in time"),
        }
    }
}

impl std::error::Error for Error {}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::Newer("database"),
            MigrateError::VersionMismatch(_) => Self::Setup("this database belongs to another program".into()),
            other => Self::Setup(other.to_string()),
        }
    }
}

impl Error {
    /// For a statement that gives a row a name.
    pub(super) fn or_exists(self) -> Self {
        match &self {
            Self::Database(sqlx::Error::Database(error)) if error.is_unique_violation() => Self::Exists,
            _ => self,
        }
    }
}
