//! The reply to a designer who asks for a cast.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::Name;

use crate::budget::Budget;
use crate::explain::{NoCastReason, WhereCondition};
use crate::solution::SolveTrace;
use crate::solve::{solve, solve_within};
use crate::{CastProblem, CastReply, Mode, Status, WhyNot};

/// What casting a situation would give.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Preview {
    pub status: Status,
    pub casts: Vec<CastReply>,
    /// How many casts were found.
    pub count: u64,
    /// False if `budget` or `limit` cut the answer short.
    pub complete: bool,
    /// Null if there is a cast, or if no explanation was asked for.
    pub why_not: Option<WhyNot>,
    /// Null if no explanation was asked for.
    pub plan: Option<PlanReply>,
    /// The units of `budget` that were spent, explaining included.
    pub work: u64,
}

/// How the solver went about it. It may differ between releases.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = CastPlan)]
pub struct PlanReply {
    /// `search`, or `sat` if the second engine settled it.
    pub engine: String,
    /// The roles in the order in which the search took them up.
    pub steps: Vec<PlanStep>,
    /// How often the search started over in another order.
    pub restarts: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = CastPlanStep)]
pub struct PlanStep {
    pub role: Name,
    /// The condition whose index gave the candidates. Null if they came from the role's kind and tags.
    pub index: Option<WhereCondition>,
}

/// Answers a problem and, if it has no cast, says why not.
pub fn preview(problem: &CastProblem, mode: Mode, budget: u64) -> Preview {
    answer(problem, mode, true, &Budget::new(budget))
}

/// The same with no `why_not` and no `plan`, which take longer than most answers do.
pub fn preview_briefly(problem: &CastProblem, mode: Mode, budget: u64) -> Preview {
    answer(problem, mode, false, &Budget::new(budget))
}

fn answer(problem: &CastProblem, mode: Mode, explains: bool, budget: &Budget) -> Preview {
    let mut solution = if mode == Mode::Start {
        // A real start has all of the budget, so the explanation has to have one of its own.
        solve(problem, mode, budget.left())
    } else {
        // Under rules, some is held back to ask about the pattern alone, which is often the easier question.
        let share = if problem.live { budget.left() - budget.left() / 4 } else { budget.left() };
        budget.portion(share, |budget| solve_within(problem, mode, budget))
    };
    let apart = if mode == Mode::Start { solution.work } else { 0 };
    if mode == Mode::Start && explains {
        solution.trace = budget.portion(budget.left() / 4, |budget| solve_within(problem, Mode::Any, budget)).trace;
    }
    let reason = (solution.count == 0).then(|| NoCastReason::new(problem, solution.complete, budget));
    let status = reason.as_ref().map_or(Status::Cast, NoCastReason::status);
    Preview {
        status,
        casts: solution.casts.iter().map(|cast| CastReply::new(problem, cast)).collect(),
        count: solution.count,
        complete: if status == Status::Cast { solution.complete } else { status != Status::OutOfBudget },
        why_not: reason.filter(|_| explains).map(|reason| reason.explain(problem, budget)),
        plan: explains.then(|| plan(problem, &solution.trace)),
        work: budget.spent() + apart,
    }
}

fn plan(problem: &CastProblem, trace: &SolveTrace) -> PlanReply {
    let step = |&(role, index): &(usize, Option<usize>)| PlanStep {
        role: problem.pattern.roles()[role].name.clone(),
        index: index.map(|condition| WhereCondition::new(problem, condition)),
    };
    let engine = if trace.sat { "sat" } else { "search" }.into();
    PlanReply { engine, steps: trace.order.iter().map(step).collect(), restarts: trace.restarts }
}
