use serde::Serialize;
use utoipa::ToSchema;

use crate::Cast;

/// What to ask of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One cast, varied by the seed, to whose groups no single entity can be added.
    Any,
    /// The one that joint casting gives a scene which has no rivals: free members first, then by score, then the
    /// least recently cast, then by the seed.
    Start,
    /// One of the highest score.
    Best,
    /// Every cast, with groups in every size.
    All {
        limit: usize,
    },
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CastStatus)]
pub enum Status {
    /// At least one cast was found.
    Cast,
    /// Proved to have no cast.
    Impossible,
    /// Proved to have none now, although the pattern alone has one.
    Blocked,
    /// None was found, and nothing was proved.
    OutOfBudget,
}

#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// Empty for `Mode::Count`.
    pub casts: Vec<Cast>,
    pub count: u64,
    /// False if the budget or the limit cut the answer short.
    pub complete: bool,
    pub work: u64,
    pub(crate) trace: SolveTrace,
}

/// Whether there is a cast.
pub(crate) enum FindResult {
    Found(Cast),
    Impossible,
    Unknown,
}

/// How the answer was reached.
#[derive(Clone, Debug, Default)]
pub(crate) struct SolveTrace {
    /// The roles in the order in which they were taken up, each with the condition whose index it drew on.
    pub order: Vec<(usize, Option<usize>)>,
    pub restarts: u32,
    /// Whether SAT settled what search had not.
    pub sat: bool,
}

impl Solution {
    /// Never `Blocked`, which takes a second problem to tell.
    pub fn status(&self) -> Status {
        match (self.count, self.complete) {
            (0, true) => Status::Impossible,
            (0, false) => Status::OutOfBudget,
            _ => Status::Cast,
        }
    }
}
