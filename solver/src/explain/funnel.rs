//! How many candidates each condition leaves.

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::{EntityId, Name};

use super::WhereCondition;
use crate::budget::Budget;
use crate::search::{CastSearch, SearchAim};
use crate::solution::FindResult;
use crate::{Problem, engine, join};

/// One role's candidates, narrowed step by step. A count is null where the budget ran out.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Funnel {
    pub role: Name,
    /// The least number of members that it takes.
    pub needs: usize,
    /// How many entities have its kind and tags.
    pub candidates: Option<usize>,
    /// The conditions that name it: first those about it alone, then those about others too.
    pub steps: Vec<FunnelStep>,
    /// How many of those left at the end are available now. Null unless the cast is live.
    pub available: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct FunnelStep {
    #[serde(flatten)]
    pub condition: WhereCondition,
    /// How many can have the role under this condition and those above it.
    pub left: Option<usize>,
}

pub(super) fn all(problem: &Problem, alone: &Problem, budget: &Budget) -> Vec<Funnel> {
    let roles = problem.seats.len();
    (0..roles)
        .map(|role| budget.portion(budget.left() / (roles - role) as u64, |budget| one(problem, alone, role, budget)))
        .collect()
}

fn one(problem: &Problem, alone: &Problem, role: usize, budget: &Budget) -> Funnel {
    let (pattern, plan) = (problem.pattern, problem.pattern.plan());
    let mut conditions = alone.conditions();
    conditions.retain(|&condition| pattern.conditions()[condition].roles.contains(&role));
    let ties: FxHashSet<_> =
        plan.roles[role].shared.iter().chain(&plan.roles[role].whole).map(|&c| plan.clauses[c].condition).collect();
    let is_tie = |condition: &usize| ties.contains(condition) || pattern.conditions()[*condition].roles.len() > 1;
    conditions.sort_by_key(is_tie);
    let suitable = |conditions: &[usize]| {
        let suitable = (!budget.is_spent())
            .then(|| CastSearch::new(&alone.only(conditions), SearchAim::All, budget).suitable(role));
        suitable.filter(|_| !budget.is_spent())
    };
    let mut left = suitable(&[]);
    let (candidates, mut steps) = (left.as_ref().map(Vec::len), Vec::new());
    for (at, condition) in conditions.iter().enumerate() {
        let so_far = &conditions[..=at];
        left = left.and_then(|left| {
            if is_tie(condition) { castable(alone, role, so_far, left, budget) } else { suitable(so_far) }
        });
        steps.push(FunnelStep {
            condition: WhereCondition::new(problem, *condition),
            left: left.as_ref().map(Vec::len),
        });
    }
    let available = left
        .filter(|_| problem.live)
        .map(|left| left.into_iter().filter(|&entity| problem.allows(role, entity)).count());
    Funnel { role: pattern.roles()[role].name.clone(), needs: problem.seats[role].min, candidates, steps, available }
}

/// Those of the candidates who have the role in some cast of the roles that the conditions name.
fn castable(
    problem: &Problem,
    role: usize,
    conditions: &[usize],
    mut candidates: Vec<EntityId>,
    budget: &Budget,
) -> Option<Vec<EntityId>> {
    let mut part = problem.only(conditions);
    for (other, seats) in part.seats.iter_mut().enumerate() {
        if conditions.iter().all(|&condition| !problem.pattern.conditions()[condition].roles.contains(&other)) {
            *seats = Default::default();
        }
    }
    // The join settles all at once if it can. Otherwise each one that it has not found takes a search.
    let (found, settled) = join::members(&part, role, budget).map_or_else(|some| (some, false), |all| (all, true));
    let (mut seen, mut known) = (FxHashSet::from_iter(found), true);
    candidates.retain(|&candidate| {
        if !settled && known && !seen.contains(&candidate) {
            match engine::find(&part.clone().pin(role, candidate).seed(candidate.index() as u64), budget) {
                FindResult::Found(cast) => seen.extend(cast.members[role].iter().copied()),
                FindResult::Impossible => {}
                FindResult::Unknown => known = false,
            }
        }
        seen.contains(&candidate)
    });
    known.then_some(candidates)
}
