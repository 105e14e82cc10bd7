//! The reply to a designer who asks for a cast.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use world_model::Name;

use crate::budget::Budget;
use crate::explain::{Cited, Finding};
use crate::solution::Course;
use crate::{Cast, Members, Mode, Problem, Status, WhyNot, engine};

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

/// Entities bound to roles.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = Cast)]
pub struct CastReply {
    /// The ids of each role's members.
    pub roles: BTreeMap<Name, Vec<Name>>,
    pub score: f64,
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
    pub index: Option<Cited>,
}

impl CastReply {
    pub(crate) fn new(problem: &Problem, cast: &Cast) -> Self {
        let ids = |members: &Members| members.iter().map(|&member| problem.world.id(member).clone()).collect();
        let names = problem.pattern.roles().iter().map(|role| role.name.clone());
        let mut roles = BTreeMap::new();
        roles.extend(names.zip(cast.members.iter().map(ids)));
        // JSON has no infinity.
        Self { roles, score: cast.score.clamp(f64::MIN, f64::MAX) + 0.0 }
    }
}

/// Answers a problem and, if it has no cast, says why not.
pub fn preview(problem: &Problem, mode: Mode, budget: u64) -> Preview {
    answer(problem, mode, true, &Budget::new(budget))
}

/// The same with no `why_not` and no `plan`, which take longer than most answers do.
pub fn preview_briefly(problem: &Problem, mode: Mode, budget: u64) -> Preview {
    answer(problem, mode, false, &Budget::new(budget))
}

fn answer(problem: &Problem, mode: Mode, explains: bool, budget: &Budget) -> Preview {
    let mut solution = if mode == Mode::Start {
        // A real start has all of the budget, so the explanation has to have one of its own.
        engine::solve(problem, mode, budget.left())
    } else {
        // Under rules, some is held back to ask about the pattern alone, which is often the easier question.
        let share = if problem.live { budget.left() - budget.left() / 4 } else { budget.left() };
        budget.portion(share, |budget| engine::solve_within(problem, mode, budget))
    };
    let apart = if mode == Mode::Start { solution.work } else { 0 };
    if mode == Mode::Start && explains {
        solution.course =
            budget.portion(budget.left() / 4, |budget| engine::solve_within(problem, Mode::Any, budget)).course;
    }
    let finding = (solution.count == 0).then(|| Finding::new(problem, solution.complete, budget));
    let status = finding.as_ref().map_or(Status::Cast, Finding::status);
    Preview {
        status,
        casts: solution.casts.iter().map(|cast| CastReply::new(problem, cast)).collect(),
        count: solution.count,
        complete: if status == Status::Cast { solution.complete } else { status != Status::OutOfBudget },
        why_not: finding.filter(|_| explains).map(|finding| finding.explain(problem, budget)),
        plan: explains.then(|| plan(problem, &solution.course)),
        work: budget.spent() + apart,
    }
}

fn plan(problem: &Problem, course: &Course) -> PlanReply {
    let step = |&(role, index): &(usize, Option<usize>)| PlanStep {
        role: problem.pattern.roles()[role].name.clone(),
        index: index.map(|condition| Cited::new(problem, condition)),
    };
    let engine = if course.sat { "sat" } else { "search" }.into();
    PlanReply { engine, steps: course.order.iter().map(step).collect(), restarts: course.restarts }
}
