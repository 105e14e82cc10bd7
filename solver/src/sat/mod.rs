//! The second engine, for small, tangled problems, and the first step towards a conflict.
//!
//! Roles, counts and the clauses about one or two members are encoded. Whatever else a model breaks, the plain
//! evaluator finds, and a clause is added against it.

mod encoding;
mod meter;

use encoding::Encoding;
use varisat::ExtendFormula;

use crate::budget::Budget;
use crate::problem::verify;
use crate::solution::FindResult;
use crate::{Cast, CastProblem};

enum SatResult {
    Found(Cast),
    /// Conditions that cannot hold together.
    Core(Vec<usize>),
}

/// A cast with no member to spare, who would be taken from a scene for nothing.
/// `Unknown` also if the problem is too large to encode.
pub(crate) fn find(problem: &CastProblem, budget: &Budget) -> FindResult {
    match decide(problem, problem, budget) {
        Some(SatResult::Found(cast)) => FindResult::Found(verify::without_spare_members(problem, cast, budget)),
        Some(SatResult::Core(_)) => FindResult::Impossible,
        None => FindResult::Unknown,
    }
}

/// Some conditions that cannot hold together. They are rarely the fewest.
pub(crate) fn core(problem: &CastProblem, budget: &Budget) -> Option<Vec<usize>> {
    // No condition may narrow the candidates, or it would be missing from the core.
    match decide(problem, &problem.only(&[]), budget)? {
        SatResult::Core(conditions) => Some(conditions),
        SatResult::Found(_) => None,
    }
}

/// The candidates are those who suit the roles of `narrowing`.
fn decide(problem: &CastProblem, narrowing: &CastProblem, budget: &Budget) -> Option<SatResult> {
    let mut encoding = Encoding::new(problem, narrowing, budget)?;
    let conditions = problem.conditions();
    let assumed: Vec<_> = conditions.iter().map(|&condition| encoding.selectors[condition]).collect();
    encoding.solver.assume(&assumed);
    while !budget.is_spent() {
        // After an error, which is how the meter stops it, the solver must not be asked again.
        if !encoding.solver.solve().ok()? {
            let core = encoding.solver.failed_core()?;
            return Some(SatResult::Core(
                conditions.into_iter().filter(|&c| core.contains(&encoding.selectors[c])).collect(),
            ));
        }
        let cast = encoding.cast()?;
        let failures = verify::failures(problem, &cast, budget);
        let mut refutations: Vec<_> =
            failures.iter().map(|&condition| encoding.against(&cast, Some(condition))).collect();
        if failures.is_empty() && verify::is_refused(problem, &cast) {
            refutations.push(encoding.against(&cast, None));
        }
        if refutations.is_empty() {
            return Some(SatResult::Found(cast));
        }
        for clause in refutations {
            encoding.solver.add_clause(&clause);
        }
    }
    None
}
