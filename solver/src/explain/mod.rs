//! Why a situation has no cast, in its designer's own words, and what would give it one.

mod blockers;
mod conflict;
mod edits;
pub(crate) mod funnel;
mod levers;
mod nearest_miss;
mod repair_candidates;
mod repairs;
mod replies;

pub use funnel::Funnel;
pub use nearest_miss::NearestMiss;
pub use repairs::Repair;
pub use replies::{CastReply, WhereCondition};
use serde::Serialize;
use utoipa::ToSchema;

use crate::budget::Budget;
use crate::solution::FindResult;
use crate::{Blocker, Cast, CastProblem, Status, engine};

/// The most work for each of the funnel, the nearest miss and the repairs, none of which is worth a long wait.
const EXTRA: u64 = 2_000_000;

/// Why there is no cast.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct WhyNot {
    pub status: Status,
    /// The gist, for people.
    pub summary: String,
    /// With `impossible`: conditions that cannot hold together. Empty if kinds, tags, counts and pins alone fail.
    pub conflict: Vec<WhereCondition>,
    /// False if the budget ran out before each condition in `conflict` was shown to be needed.
    pub minimal: bool,
    /// For each role, how many candidates each condition leaves.
    pub funnel: Vec<Funnel>,
    /// With `impossible`: a cast that fails as few conditions as could be found.
    pub nearest_miss: Option<NearestMiss>,
    /// With `impossible`: up to three alternatives, each of which was tried on a copy of the world.
    pub repairs: Vec<Repair>,
    /// With `blocked`: what stands in the way now.
    pub blockers: Vec<Blocker>,
    /// False if more may be in the way than `blockers` lists.
    pub blockers_complete: bool,
}

impl WhyNot {
    pub(crate) fn new(status: Status, summary: impl Into<String>) -> Self {
        let (conflict, funnel, repairs, blockers) = Default::default();
        Self {
            status,
            summary: summary.into(),
            conflict,
            minimal: true,
            funnel,
            nearest_miss: None,
            repairs,
            blockers,
            blockers_complete: true,
        }
    }
}

/// What is the matter with a problem of which no cast was found.
pub(crate) enum NoCastReason {
    Impossible,
    /// With a cast of the pattern alone.
    Blocked(Cast),
    OutOfBudget,
}

impl NoCastReason {
    /// `proved` says that the problem has no cast.
    pub fn new(problem: &CastProblem, proved: bool, budget: &Budget) -> Self {
        match problem.live.then(|| engine::find(&problem.without_rules(), budget)) {
            Some(FindResult::Impossible) => Self::Impossible,
            Some(FindResult::Found(cast)) if proved => Self::Blocked(cast),
            None if proved => Self::Impossible,
            _ => Self::OutOfBudget,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Impossible => Status::Impossible,
            Self::Blocked(_) => Status::Blocked,
            Self::OutOfBudget => Status::OutOfBudget,
        }
    }

    pub fn explain(self, problem: &CastProblem, budget: &Budget) -> WhyNot {
        let alone = problem.without_rules();
        let why_not = match self {
            Self::Impossible => return impossible(problem, &alone, budget),
            Self::Blocked(cast) => {
                blocked(budget.portion(EXTRA, |budget| blockers::list(problem, &alone, cast, budget)))
            }
            Self::OutOfBudget => {
                let summary = "The budget ran out before a cast was found or ruled out. \
                               Raise `budget`, or tie the roles closer together.";
                WhyNot { minimal: false, ..WhyNot::new(Status::OutOfBudget, summary) }
            }
        };
        WhyNot { funnel: budget.portion(EXTRA, |budget| funnel::all(problem, &alone, budget)), ..why_not }
    }
}

fn blocked((blockers, blockers_complete): (Vec<Blocker>, bool)) -> WhyNot {
    let first =
        blockers.first().map_or(String::new(), |blocker| format!(": {}", blocker.message.trim_end_matches('.')));
    let more = match (blockers.len().saturating_sub(1), blockers_complete) {
        (0, _) => String::new(),
        (more, true) => format!(" (and {more} more)"),
        (more, false) => format!(" (and at least {more} more)"),
    };
    WhyNot {
        blockers,
        blockers_complete,
        ..WhyNot::new(Status::Blocked, format!("It has a cast, but cannot start now{first}{more}."))
    }
}

fn impossible(problem: &CastProblem, alone: &CastProblem, budget: &Budget) -> WhyNot {
    let (conflict, minimal) =
        budget.portion(budget.left() - budget.left() / 8, |budget| conflict::shrink(alone, budget));
    let funnel = budget.portion(EXTRA.min(budget.left() / 3), |budget| funnel::all(problem, alone, budget));
    let miss = budget.portion(EXTRA.min(budget.left() / 2), |budget| nearest_miss::nearest(alone, &conflict, budget));
    let repairs = repairs::find(problem, alone, &conflict, miss.as_ref(), budget);
    let conflict = WhereCondition::all(problem, &conflict);
    let cause = match &conflict[..] {
        [] => shortage(problem, &funnel),
        [only] => format!("No cast satisfies `{}`.", only.text),
        all => {
            let texts: Vec<_> = all.iter().take(5).map(|cited| format!("`{}`", cited.text)).collect();
            format!(
                "These cannot hold together: {}{}.",
                texts.join(", "),
                if all.len() > 5 { ", and more" } else { "" }
            )
        }
    };
    let remedy = repairs.first().map_or("No single change was found that would give it a cast.".into(), |repair| {
        format!("It could be cast {}.", repair.message)
    });
    let nearest_miss = miss.map(|cast| NearestMiss::new(alone, &cast));
    WhyNot {
        conflict,
        minimal,
        funnel,
        nearest_miss,
        repairs,
        ..WhyNot::new(Status::Impossible, format!("{cause} {remedy}"))
    }
}

/// What is wrong when no condition is to blame.
fn shortage(problem: &CastProblem, funnel: &[Funnel]) -> String {
    for (role, (spec, seats)) in problem.pattern.roles().iter().zip(&problem.seats).enumerate() {
        let name = &spec.name;
        if let Some(&pin) = seats.pins.iter().find(|&&pin| !spec.takes(problem.world, pin)) {
            return format!(
                "`{}` is pinned to `{name}`, but {}.",
                problem.world.id(pin),
                if spec.takes_state_of(problem.world, pin) {
                    "is missing or lacks its kind or tags"
                } else if spec.dead == Some(true) {
                    "is not dead"
                } else {
                    "is dead"
                }
            );
        }
        if spec.dead == Some(true) && seats.min > problem.world.dead().len() {
            return format!("`{name}` takes only the dead, and too few have died.");
        }
        if seats.pins.len() > seats.max {
            return format!("`{name}` takes {} at most, but {} are pinned to it.", seats.max, seats.pins.len());
        }
        if let Some(&pin) =
            seats.pins.iter().find(|pin| problem.seats[..role].iter().any(|other| other.pins.contains(pin)))
        {
            return format!("`{}` is pinned to two roles.", problem.world.id(pin));
        }
        if let Some(candidates) = funnel[role].candidates.filter(|candidates| *candidates < seats.min) {
            return format!(
                "`{name}` needs {}, and the entities with its kind and tags number {candidates}.",
                seats.min
            );
        }
    }
    "There are too few entities of the right kinds and tags to give every role its own.".into()
}
