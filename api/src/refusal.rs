//! Why a request was not carried out.

use std::sync::Arc;

use stage::Problem;

use crate::metrics::Metrics;
use crate::store;

pub type Result<T> = std::result::Result<T, Refusal>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Problem(Arc<Problem>),
    #[error("the node at {0} owns this world")]
    Elsewhere(String),
}

impl Refusal {
    pub fn new(status: u16, code: &'static str, detail: impl Into<String>) -> Self {
        Problem::new(status, code, detail).into()
    }

    /// Too many of `what` are here already.
    pub fn busy(what: &str) -> Self {
        Self::new(429, "busy", format!("too many {what}; try again shortly"))
    }

    pub fn unknown_world() -> Self {
        Self::new(404, "unknown_world", "there is no such world; GET /v1/worlds lists them")
    }

    pub fn stopping() -> Self {
        Self::new(503, "stopping", "the server is stopping")
    }

    pub fn abandoned() -> Self {
        Self::new(409, "abandoned", "another request stopped this one, or deleted its world; nothing was changed")
    }

    pub fn panicked(metrics: &Metrics) -> Self {
        metrics.panics.inc();
        Self::new(500, "internal", "this request met a bug in Callboard, which the log shows; nothing was changed")
    }

    pub fn is_abandoned(&self) -> bool {
        matches!(self, Self::Problem(problem) if problem.code == "abandoned")
    }

    pub fn status(&self) -> u16 {
        match self {
            Self::Problem(problem) => problem.status,
            Self::Elsewhere(_) => 307,
        }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Problem(Arc::new(problem))
    }
}

impl From<store::Error> for Refusal {
    fn from(error: store::Error) -> Self {
        use store::Error;
        match error {
            Error::Missing => Self::unknown_world(),
            Error::Exists => Self::new(409, "world_exists", "a world with this id exists; delete it or choose another"),
            Error::Elsewhere(url) => Self::Elsewhere(url),
            Error::Newer(_) => Self::new(409, "newer_format", error.to_string()),
            Error::Damaged(_) => {
                tracing::error!(%error, "the database is damaged");
                Self::new(500, "damaged_world", error.to_string())
            }
            Error::Fenced
            | Error::NoSession
            | Error::NoDatabase
            | Error::Setup(_)
            | Error::Database(_)
            | Error::TimedOut => {
                tracing::warn!(%error, "the database is unavailable");
                Self::new(503, "storage_unavailable", format!("the database is unavailable ({error}); try again"))
            }
        }
    }
}
