use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::planner::{Plan, Problem, State, TooLarge, Verdict};

const KEPT: usize = 8;

struct Solved {
    problem: Problem,
    first: State,
    plan: Result<Plan, TooLarge>,
}

/// A model's latest plans. Problems name no entities, so the plan for one door serves every door like it.
#[derive(Default)]
pub(super) struct Cache(Mutex<VecDeque<Solved>>);

impl Solved {
    fn verdict(&self, state: &[u8]) -> Option<Result<Verdict, TooLarge>> {
        match &self.plan {
            Ok(plan) => plan.find(state).map(|state| Ok(plan.verdict(0, state))),
            Err(error) => (self.first == state).then_some(Err(*error)),
        }
    }
}

impl Cache {
    /// The planner's verdict, which is the same whether or not a plan was at hand.
    pub(super) fn verdict(&self, problem: &Problem, state: &[u8]) -> Result<Verdict, TooLarge> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().iter().filter(|solved| solved.problem == *problem).find_map(|solved| solved.verdict(state));
        known.unwrap_or_else(|| {
            let plan = Plan::new(problem, state);
            let verdict = plan.as_ref().map(|plan| plan.verdict(0, 0)).map_err(|error| *error);
            let mut kept = kept();
            kept.truncate(KEPT - 1);
            kept.push_front(Solved { problem: problem.clone(), first: state.to_vec(), plan });
            verdict
        })
    }
}
