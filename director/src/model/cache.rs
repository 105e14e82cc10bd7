use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::planner::{AtomCounts, Decision, PlanningProblem, Policy, TooLarge};

const KEPT: usize = 8;

struct CachedPolicy {
    problem: PlanningProblem,
    first: AtomCounts,
    plan: Result<Policy, TooLarge>,
}

/// A model's latest plans. Problems name no entities, so the plan for one door serves every door like it.
#[derive(Default)]
pub(super) struct PolicyCache(Mutex<VecDeque<CachedPolicy>>);

impl CachedPolicy {
    fn verdict(&self, state: &[u8]) -> Option<Result<Decision, TooLarge>> {
        match &self.plan {
            Ok(plan) => plan.find(state).map(|state| Ok(plan.verdict(0, state))),
            Err(error) => (self.first == state).then_some(Err(*error)),
        }
    }
}

impl PolicyCache {
    /// The planner's verdict, which is the same whether or not a plan was at hand.
    pub(super) fn verdict(&self, problem: &PlanningProblem, state: &[u8]) -> Result<Decision, TooLarge> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().iter().filter(|solved| solved.problem == *problem).find_map(|solved| solved.verdict(state));
        known.unwrap_or_else(|| {
            let plan = Policy::new(problem, state);
            let verdict = plan.as_ref().map(|plan| plan.verdict(0, 0)).map_err(|error| *error);
            let mut kept = kept();
            kept.truncate(KEPT - 1);
            kept.push_front(CachedPolicy { problem: problem.clone(), first: state.to_vec(), plan });
            verdict
        })
    }
}
