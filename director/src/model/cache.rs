use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::planner::{Decision, PlanSearch, PlanningProblem, TooLarge};

/// A search holds about a byte for each unit of work, until its graph is whole.
const LARGEST: u64 = 20_000_000;
const KEPT: u64 = 5 * LARGEST;

/// A model's unfinished searches, by the digest of their problems. One that is lost, as in a restart, is done again.
#[derive(Default)]
pub(super) struct SearchCache(Mutex<VecDeque<(u64, PlanSearch)>>);

impl SearchCache {
    /// The planner's verdict, if finding it from the start takes no more work than is `allowed`.
    pub(super) fn verdict(
        &self,
        (digest, problem, state): (u64, &PlanningProblem, &[u8]),
        allowed: u64,
    ) -> Option<Result<Decision, TooLarge>> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let begun = {
            let mut kept = kept();
            kept.iter().position(|(other, _)| *other == digest).and_then(|at| kept.remove(at))
        };
        // A copy of the world may have taken it further, but then it stops at once for lack of allowance.
        let search = begun.map_or_else(|| PlanSearch::new(problem, state), |(_, search)| search);
        match search.run(allowed) {
            Ok(plan) => Some(plan.map(|plan| plan.verdict(0, 0))),
            Err(search) => {
                let (mut kept, mut size) = (kept(), 0);
                kept.push_front((digest, search));
                kept.retain(|(_, search)| {
                    size += search.spent().min(LARGEST);
                    size <= KEPT
                });
                None
            }
        }
    }
}
