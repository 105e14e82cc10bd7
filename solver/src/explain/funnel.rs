//! How many candidates each condition leaves.

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::base::ones;
use world_model::{EntityId, EntitySet, Name};

use super::WhereCondition;
use crate::budget::Budget;
use crate::candidates::{Criteria, TermReader};
use crate::join::Partners;
use crate::solution::FindResult;
use crate::{CastProblem, engine, join};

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

pub(crate) fn all(problem: &CastProblem, alone: &CastProblem, budget: &Budget) -> Vec<Funnel> {
    let roles = problem.seats.len();
    (0..roles)
        .map(|role| budget.portion(budget.left() / (roles - role) as u64, |budget| one(problem, alone, role, budget)))
        .collect()
}

fn one(problem: &CastProblem, alone: &CastProblem, role: usize, budget: &Budget) -> Funnel {
    let (pattern, plan) = (problem.pattern, problem.pattern.plan());
    let mut conditions = alone.conditions();
    conditions.retain(|&condition| pattern.conditions()[condition].roles.contains(&role));
    let ties: FxHashSet<_> =
        plan.roles[role].shared.iter().chain(&plan.roles[role].whole).map(|&c| plan.clauses[c].condition).collect();
    let is_tie = |condition: &usize| ties.contains(condition) || pattern.conditions()[*condition].roles.len() > 1;
    conditions.sort_by_key(is_tie);
    let (mut left, mut partners) = (suitable(&alone.only(&[]), role, budget), Partners::new());
    let (candidates, mut steps) = (left.as_ref().map(Vec::len), Vec::new());
    for (at, condition) in conditions.iter().enumerate() {
        let so_far = &conditions[..=at];
        left = left.and_then(|left| match is_tie(condition) {
            true => castable(alone, role, so_far, left, &mut partners, budget),
            false => suitable(&alone.only(so_far), role, budget),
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

/// In creation order, all who suit a role whoever else is cast.
fn suitable(problem: &CastProblem, role: usize, budget: &Budget) -> Option<Vec<EntityId>> {
    let (mut reader, plan) = (TermReader::new(problem, budget), &problem.pattern.plan().roles[role]);
    let (criteria, mut all) = (Criteria::new(problem, role, None, |condition| reader.active[condition]), Vec::new());
    for word in criteria.word_numbers().take_while(|_| !budget.is_spent()) {
        budget.spend(4);
        all.extend(
            ones(criteria.in_bands(word, criteria.in_sets(word))).map(|place| EntityId::from_index(64 * word + place)),
        );
    }
    for clauses in [&plan.cheap, &plan.costly].into_iter().filter(|clauses| !clauses.is_empty()) {
        all.retain(|&entity| !budget.is_spent() && reader.passes(clauses, entity));
    }
    (!budget.is_spent()).then_some(all)
}

/// With only these conditions, and only the roles that they name.
fn part<'a>(problem: &CastProblem<'a>, conditions: &[usize]) -> CastProblem<'a> {
    let mut part = problem.only(conditions);
    for (role, seats) in part.seats.iter_mut().enumerate() {
        if conditions.iter().all(|&condition| !problem.pattern.conditions()[condition].roles.contains(&role)) {
            *seats = Default::default();
        }
    }
    part
}

/// The last of the conditions, with those that have a role other than this one in common with it, however indirectly,
/// and those about this role alone.
fn entangled(problem: &CastProblem, role: usize, conditions: &[usize]) -> Vec<usize> {
    if problem.seats[role].min > 1 {
        return conditions.into();
    }
    let roles = |condition: usize| problem.pattern.conditions()[condition].roles.iter().filter(|other| **other != role);
    let (mut rest, mut at) = (conditions.to_vec(), 0);
    let mut found = Vec::from_iter(rest.pop());
    while let Some(&next) = found.get(at) {
        found.extend(rest.extract_if(.., |other| roles(*other).any(|shared| roles(next).any(|it| it == shared))));
        at += 1;
    }
    found.extend(rest.into_iter().filter(|own| roles(*own).next().is_none()));
    found
}

/// Those of the candidates who have the role in some cast of the roles that the conditions name. All have one under the
/// conditions but the last, and `partners` has those casts, unless it is empty.
fn castable(
    problem: &CastProblem,
    role: usize,
    conditions: &[usize],
    mut candidates: Vec<EntityId>,
    partners: &mut Partners,
    budget: &Budget,
) -> Option<Vec<EntityId>> {
    // The roles that the last condition has no bearing on keep their members.
    let touched = if partners.is_empty() { conditions.into() } else { entangled(problem, role, conditions) };
    let (touched, whole) = (part(problem, &touched), part(problem, conditions));
    partners.retain(|(other, _)| touched.seats[*other].max == 0);
    let set = |entities: &[EntityId]| entities.iter().copied().collect::<EntitySet>();
    let (mut seen, unsure) = match join::members(&touched, role, &candidates, partners, budget) {
        Some(members) => {
            *partners = members.partners;
            (set(&members.found), set(&members.unsure))
        }
        None => {
            partners.clear();
            (set(&[]), set(&candidates))
        }
    };
    for &candidate in candidates.iter().filter(|candidate| unsure.contains(**candidate)) {
        if seen.contains(candidate) {
            continue;
        }
        match engine::find(&whole.clone().pin(role, candidate).seed(candidate.index() as u64), budget) {
            FindResult::Found(cast) => {
                cast.members[role].iter().for_each(|member| _ = seen.insert(*member));
                for seats in partners.chunk_by_mut(|a, b| a.0 == b.0) {
                    let members = &cast.members[seats[0].0];
                    seats.iter_mut().zip(members).for_each(|((_, of), member)| of[candidate.index()] = *member);
                }
            }
            FindResult::Impossible => {}
            FindResult::Unknown => return None,
        }
    }
    candidates.retain(|candidate| seen.contains(*candidate));
    Some(candidates)
}
