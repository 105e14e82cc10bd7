//! Casts that almost work.

use serde::Serialize;
use utoipa::ToSchema;

use super::WhereCondition;
use crate::budget::Budget;
use crate::problem::verify;
use crate::solution::FindResult;
use crate::{Cast, CastProblem, CastReply, engine};

/// A cast that fails some conditions.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct NearestMiss {
    #[serde(flatten)]
    pub cast: CastReply,
    pub fails: Vec<WhereCondition>,
}

impl NearestMiss {
    pub(super) fn new(problem: &CastProblem, cast: &Cast) -> Self {
        let fails = verify::failures(problem, cast, &Budget::new(u64::MAX));
        Self { cast: CastReply::new(problem, cast), fails: WhereCondition::all(problem, &fails) }
    }
}

/// Some cast, within a share of what is left of the budget.
pub(super) fn attempt(problem: &CastProblem, budget: &Budget) -> Option<Cast> {
    attempt_within(problem, budget.left() / 8, budget)
}

pub(super) fn attempt_within(problem: &CastProblem, most: u64, budget: &Budget) -> Option<Cast> {
    match (!budget.is_spent()).then(|| budget.portion(most, |budget| engine::find(problem, budget)))? {
        FindResult::Found(cast) => Some(cast),
        _ => None,
    }
}

/// The problem with one condition left out.
pub(super) fn without<'a>(problem: &CastProblem<'a>, dropped: usize) -> CastProblem<'a> {
    problem.only(&problem.conditions().into_iter().filter(|&condition| condition != dropped).collect::<Vec<_>>())
}

/// A cast that fails one condition if there is one, and otherwise a set of which none can also be made to hold.
pub(super) fn nearest(problem: &CastProblem, conflict: &[usize], budget: &Budget) -> Option<Cast> {
    // Only a condition that is in every conflict can be the one, so there is no need to try others.
    if let Some(cast) = conflict.iter().rev().find_map(|&dropped| attempt(&without(problem, dropped), budget)) {
        return Some(cast);
    }
    let (mut cast, mut held) = (attempt(&problem.only(&[]), budget)?, Vec::new());
    for condition in problem.conditions() {
        held.push(condition);
        match attempt(&problem.only(&held), budget) {
            Some(better) => cast = better,
            None => _ = held.pop(),
        }
    }
    Some(cast)
}
