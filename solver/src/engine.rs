//! Chooses the engine: the join if that is quick, or else search, with SAT's help if search has spent its share
//! without a result.

use crate::budget::Budget;
use crate::join::{self, JoinGoal};
use crate::search::{CastSearch, SearchAim};
use crate::solution::FindResult;
use crate::{Cast, CastProblem, Solution, Status, sat};

/// The best cast that an optimising aim finds.
pub(crate) fn optimum(problem: &CastProblem, aim: SearchAim, budget: &Budget) -> Solution {
    run(problem, aim, usize::MAX, budget)
}

/// Some cast, not rechecked.
pub(crate) fn find(problem: &CastProblem, budget: &Budget) -> FindResult {
    let mut solution = run(problem, SearchAim::Any, 1, budget);
    match solution.casts.pop() {
        Some(cast) => FindResult::Found(cast),
        None if solution.complete => FindResult::Impossible,
        None => FindResult::Unknown,
    }
}

/// Whether `budget` is enough to prove that no entities fit the roles. `Rules::closed` is not asked.
pub fn is_impossible(problem: &CastProblem, budget: u64) -> bool {
    let budget = &Budget::new(budget);
    let solution =
        join::run(problem, JoinGoal::Exists, budget).unwrap_or_else(|_| search(problem, SearchAim::Any, 1, budget));
    solution.status() == Status::Impossible
}

/// Up to `most` casts of required members, not rechecked.
pub(crate) fn list_required(problem: &CastProblem, most: usize, budget: &Budget) -> Solution {
    join::run(problem, JoinGoal::List(most), budget).unwrap_or_else(|_| {
        let (mut search, mut casts) = (CastSearch::new(problem, SearchAim::Required, budget), Vec::new());
        while casts.len() < most && search.advance() {
            casts.push(search.cast());
        }
        Solution { count: casts.len() as u64, casts, complete: search.is_exhausted(), ..Solution::default() }
    })
}

/// Adds optional members until no single entity can be added. False if the budget ran out first.
fn fill(problem: &CastProblem, cast: &mut Cast, aim: SearchAim, budget: &Budget) -> bool {
    let seated = problem.beside(cast);
    for careful in [false, true] {
        let mut search = CastSearch::new(&seated, aim, budget);
        if !budget.is_spent() && search.grow(careful) {
            *cast = search.cast();
            break;
        }
    }
    !budget.is_spent()
}

/// As `fill`, from those who are free, and then for roles with `take` from running scenes.
pub(crate) fn fill_from_all(problem: &CastProblem, cast: &mut Cast, aim: SearchAim, budget: &Budget) -> bool {
    let takes = problem.may_take() && problem.pattern.roles().iter().any(|role| role.take);
    fill(&problem.clone().free_only(), cast, aim, budget)
        && (!takes || !problem.has_room(cast) || fill(&problem.clone().taking(), cast, aim, budget))
}

/// Takes up to `most` casts from the first engine that can give them.
pub(crate) fn run(problem: &CastProblem, aim: SearchAim, most: usize, budget: &Budget) -> Solution {
    let goal = match aim {
        SearchAim::Any => JoinGoal::Any,
        SearchAim::Best => JoinGoal::Best,
        _ => return search(problem, aim, most, budget),
    };
    join::run(problem, goal, budget).unwrap_or_else(|partial| {
        let solution = search(problem, aim, most, budget);
        // The search may have run out of budget before it did as well.
        let beats = |ours: &Cast| !solution.complete && solution.casts.iter().all(|theirs| ours.score > theirs.score);
        if partial.casts.iter().any(beats) { partial } else { solution }
    })
}

fn search(problem: &CastProblem, aim: SearchAim, most: usize, budget: &Budget) -> Solution {
    let share = budget.spent() + budget.left() / 4;
    let (mut search, mut solution) = (CastSearch::new(problem, aim, budget), Solution::default());
    let mut found = search.advance_until(share);
    let mut second_opinion = FindResult::Unknown;
    if !found && !search.is_exhausted() && search.counted() == 0 {
        second_opinion = budget.portion(budget.left() / 2, |budget| sat::find(problem, budget));
    }
    let settled = match second_opinion {
        FindResult::Found(_) => aim == SearchAim::Any,
        FindResult::Impossible => true,
        FindResult::Unknown => false,
    };
    while !settled && solution.casts.len() < most && (std::mem::take(&mut found) || search.advance()) {
        solution.count += 1;
        if aim != SearchAim::Count {
            solution.casts.truncate(if aim.optimises() { 0 } else { most });
            solution.casts.push(search.cast());
        }
    }
    solution.count = solution.count.saturating_add(search.counted());
    solution.trace = search.trace();
    solution.trace.sat = settled;
    solution.complete = settled || search.is_exhausted() && solution.count < u64::MAX;
    if let (FindResult::Found(cast), 0) = (second_opinion, solution.count) {
        solution.casts.extend((aim != SearchAim::Count).then_some(cast));
        (solution.count, solution.trace.sat, solution.complete) = (1, true, settled);
    }
    solution
}
