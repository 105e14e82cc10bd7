use sqlx::migrate::MigrateError;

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
    #[error("the stored world is damaged: {0}")]
    Damaged(String),
    /// The database cannot be opened as asked.
    #[error("{0}")]
    Setup(String),
    /// If this ends a write, the write may or may not have been committed.
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("the database did not answer in time")]
    TimedOut,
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
