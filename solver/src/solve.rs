//! Answers a problem in each `Mode`.

use crate::budget::Budget;
use crate::engine::{fill, optimum, run};
use crate::problem::verify;
use crate::search::SearchAim;
use crate::{CastProblem, JointOutcome, JointRequest, JointVerdict, Mode, Solution, joint};

/// Answers a problem within `budget`. Every cast is checked by the plain evaluator before it is returned.
pub fn solve(problem: &CastProblem, mode: Mode, budget: u64) -> Solution {
    solve_within(problem, mode, &Budget::new(budget))
}

pub(crate) fn solve_within(problem: &CastProblem, mode: Mode, budget: &Budget) -> Solution {
    if !problem.rules.closed().is_empty() {
        return Solution { complete: true, ..Solution::default() };
    }
    let before = budget.spent();
    let mut solution = match mode {
        Mode::Any => any(problem, budget),
        Mode::Start => start(problem, budget),
        Mode::Best => optimum(problem, SearchAim::Best, budget),
        Mode::All { limit } => run(problem, SearchAim::All, limit.saturating_add(1), budget),
        Mode::Count => run(problem, SearchAim::Count, usize::MAX, budget),
    };
    if mode != Mode::Count {
        let found = solution.casts.len();
        solution.casts.retain(|cast| verify::recheck(problem, cast));
        solution.complete &= solution.casts.len() == found;
        solution.count = solution.casts.len() as u64;
    }
    if let Mode::All { limit } = mode {
        solution.casts.truncate(limit);
        solution.count = solution.count.min(limit.max(1) as u64);
    }
    Solution { work: budget.spent() - before, ..solution }
}

fn start(problem: &CastProblem, budget: &Budget) -> Solution {
    let request = JointRequest { problem: problem.clone().seed(0), priority: 0, weight: 1.0, most: 1, chance: None };
    let JointOutcome { casts, verdict, unfilled, work, .. } =
        joint(&[request], problem.seed, budget.left(), budget.left()).remove(0);
    budget.spend(work);
    Solution { casts, complete: verdict != JointVerdict::OutOfBudget && !unfilled, ..Solution::default() }
}

fn any(problem: &CastProblem, budget: &Budget) -> Solution {
    let free = problem.may_take().then(|| problem.clone().free_only());
    let among_free =
        free.as_ref().map(|free| budget.portion(budget.left() / 2, |budget| run(free, SearchAim::Any, 1, budget)));
    let mut solution =
        among_free.filter(|solution| solution.count > 0).unwrap_or_else(|| run(problem, SearchAim::Any, 1, budget));
    if let Some(cast) = solution.casts.first_mut() {
        solution.complete =
            !problem.has_room(cast) || fill(free.as_ref().unwrap_or(problem), cast, SearchAim::Any, budget);
    }
    solution
}
