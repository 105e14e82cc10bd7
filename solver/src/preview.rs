//! The reply to a designer who asks for a cast.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::Name;

use crate::budget::Budget;
use crate::explain::{NoCastReason, WhereCondition};
use crate::newcomers::{self, Newcomers, NoNewcomers};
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
    let problem = &problem.clone().settled(budget.left() / 4);
    if solution.status() == Status::Impossible
        && problem.pattern.spawns()
        && let Some(preview) = with_newcomers(problem, mode, explains, budget)
    {
        return preview;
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

/// Shows the one cast that newcomers would give, or why none would.
fn with_newcomers(problem: &CastProblem, mode: Mode, explains: bool, budget: &Budget) -> Option<Preview> {
    let outcome = newcomers::find(problem, &[], budget);
    let bare = |status| Preview {
        status,
        casts: Vec::new(),
        count: 0,
        complete: status != Status::OutOfBudget,
        why_not: None,
        plan: explains.then(|| plan(problem, &SolveTrace::default())),
        work: budget.spent(),
    };
    let refused = |status, summary: String, conflict| Preview {
        why_not: explains.then(|| WhyNot { conflict, minimal: false, ..WhyNot::new(status, summary) }),
        ..bare(status)
    };
    Some(match outcome {
        Ok(Newcomers { world, cast, made }) => {
            let reply = CastReply::new(&CastProblem::new(problem.pattern, &world), &cast);
            let links = world.schema().link_types().flat_map(|(id, _)| {
                cast.entities()
                    .flat_map(|from| world.own_edges(from, id).map(move |edge| (from, id, edge)))
                    .collect::<Vec<_>>()
            });
            let links = links.filter(|(from, _, edge)| made.contains(from) || made.contains(&edge.other));
            let (new, new_links) = (
                made.iter().map(|one| world.describe(*one)).collect(),
                links.map(|(from, id, edge)| world.describe_link(from, id, edge)).collect(),
            );
            let casts = (mode != Mode::Count).then_some(CastReply { new, new_links, ..reply }).into_iter().collect();
            // Others might be made beside other members.
            Preview { casts, count: 1, complete: matches!(mode, Mode::Any | Mode::Start), ..bare(Status::Cast) }
        }
        Err(NoNewcomers::NoneMissing) => return None,
        Err(NoNewcomers::Others(rest)) => {
            let reason = NoCastReason::new(&rest, true, budget);
            let status = reason.status();
            Preview { why_not: explains.then(|| reason.explain(&rest, budget)), ..bare(status) }
        }
        Err(NoNewcomers::Unfitted(conditions)) => {
            let conflict = WhereCondition::all(problem, &conditions);
            let texts: Vec<_> = conflict.iter().map(|cited| format!("`{}`", cited.text)).collect();
            refused(
                Status::Impossible,
                format!("Nobody fits, and no newcomer could be made to meet {}.", texts.join(" and ")),
                conflict,
            )
        }
        Err(NoNewcomers::NotMade(why)) => {
            refused(Status::Blocked, format!("No newcomer can be made: {why}."), Vec::new())
        }
        Err(NoNewcomers::OutOfBudget) => refused(
            Status::OutOfBudget,
            "The budget ran out before newcomers were fitted. Raise `budget`.".into(),
            Vec::new(),
        ),
    })
}

fn plan(problem: &CastProblem, trace: &SolveTrace) -> PlanReply {
    let step = |&(role, index): &(usize, Option<usize>)| PlanStep {
        role: problem.pattern.roles()[role].name.clone(),
        index: index.map(|condition| WhereCondition::new(problem, condition)),
    };
    let engine = if trace.sat { "sat" } else { "search" }.into();
    PlanReply { engine, steps: trace.order.iter().map(step).collect(), restarts: trace.restarts }
}
