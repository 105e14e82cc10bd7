//! The conditions that cannot hold together.

use crate::budget::Budget;
use crate::solution::FindResult;
use crate::{CastProblem, engine, sat};

/// The most that SAT may spend on a first core, which only saves steps.
const FIRST_CORE: u64 = 1_000_000;

/// For a problem with no cast: a conflict, and whether none of it can be dropped.
pub(super) fn shrink(problem: &CastProblem, budget: &Budget) -> (Vec<usize>, bool) {
    let mut suspects = problem.conditions();
    if suspects.is_empty() {
        return (suspects, true);
    }
    let ask = |conditions: &[usize], share: u64| {
        budget.portion(share, |budget| engine::find(&problem.only(conditions), budget))
    };
    if matches!(ask(&[], budget.left() / 8), FindResult::Impossible) {
        return (Vec::new(), true);
    }
    if suspects.len() > 2 {
        let core = budget.portion(FIRST_CORE.min(budget.left() / 8), |budget| sat::core(problem, budget));
        suspects = core.unwrap_or(suspects);
    }
    // Those about the most roles are the first to be dropped, which leaves the simplest explanation.
    suspects.sort_by_key(|&condition| problem.pattern.conditions()[condition].roles.len());
    let (mut needed, mut undecided) = (Vec::new(), Vec::new());
    // Easy questions are all settled before a hard one may take much, and hard ones get easier as the list shrinks.
    for divisor in [16, 2] {
        while let Some(suspect) = suspects.pop() {
            match ask(&[&suspects[..], &needed, &undecided].concat(), budget.left() / divisor) {
                FindResult::Found(_) => needed.push(suspect),
                FindResult::Impossible => {}
                FindResult::Unknown => undecided.push(suspect),
            }
        }
        suspects = std::mem::take(&mut undecided);
    }
    let minimal = suspects.is_empty();
    needed.extend(suspects);
    needed.sort_unstable();
    (needed, minimal)
}
