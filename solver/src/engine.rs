//! Answers a problem: directly if that is quick, or else by search, with SAT's help if search has spent its share without
//! a result.

use crate::budget::Budget;
use crate::direct::{Direct, Found, Goal};
use crate::narrowed::{Claims, Narrowed};
use crate::search::{Aim, Search};
use crate::{Cast, Entry, Mode, Outcome, Problem, Solution, Status, Verdict, joint, sat, verify};

/// Whether there is a cast.
pub(crate) enum Answer {
    Found(Cast),
    Impossible,
    Unknown,
}

/// Answers a problem within `budget`. Every cast is checked by the plain evaluator before it is returned.
pub fn solve(problem: &Problem, mode: Mode, budget: u64) -> Solution {
    solve_within(problem, mode, &Budget::new(budget))
}

pub(crate) fn solve_within(problem: &Problem, mode: Mode, budget: &Budget) -> Solution {
    if !problem.rules.closed().is_empty() {
        return Solution { complete: true, ..Solution::default() };
    }
    let before = budget.spent();
    let mut solution = match mode {
        Mode::Any => any(problem, budget),
        Mode::Start => start(problem, budget),
        Mode::Best => optimum(problem, Aim::Best, budget),
        Mode::All { limit } => run(problem, Aim::All, limit.saturating_add(1), budget),
        Mode::Count => run(problem, Aim::Count, usize::MAX, budget),
    };
    if mode != Mode::Count {
        let found = solution.casts.len();
        solution.casts.retain(|cast| verify::recheck(problem, cast));
        solution.complete &= solution.casts.len() == found;
        solution.count = solution.casts.len() as u64;
    }
    if let Mode::All { limit } = mode {
        solution.casts.truncate(limit);
        solution.count = solution.count.min(limit.max(1) as u64);
    }
    Solution { work: budget.spent() - before, ..solution }
}

fn start(problem: &Problem, budget: &Budget) -> Solution {
    let entry = Entry { problem: problem.clone().seed(0), priority: 0, weight: 1.0, most: 1, chance: None };
    let Outcome { casts, verdict, unfilled, work } = joint(&[entry], problem.seed, budget.left()).remove(0);
    budget.spend(work);
    Solution { casts, complete: verdict != Verdict::OutOfBudget && !unfilled, ..Solution::default() }
}

fn any(problem: &Problem, budget: &Budget) -> Solution {
    let free = Narrowed { problem, claimed: &Claims::default(), free_only: true };
    let free = problem.rules.may_take().then(|| free.problem());
    let among_free =
        free.as_ref().map(|free| budget.portion(budget.left() / 2, |budget| run(free, Aim::Any, 1, budget)));
    let mut solution =
        among_free.filter(|solution| solution.count > 0).unwrap_or_else(|| run(problem, Aim::Any, 1, budget));
    if let Some(cast) = solution.casts.first_mut() {
        solution.complete = !problem.has_room(cast) || fill(free.as_ref().unwrap_or(problem), cast, Aim::Any, budget);
    }
    solution
}

/// The best cast that an optimising aim finds.
pub(crate) fn optimum(problem: &Problem, aim: Aim, budget: &Budget) -> Solution {
    run(problem, aim, usize::MAX, budget)
}

/// Some cast, not rechecked.
pub(crate) fn find(problem: &Problem, budget: &Budget) -> Answer {
    let mut solution = run(problem, Aim::Any, 1, budget);
    match solution.casts.pop() {
        Some(cast) => Answer::Found(cast),
        None if solution.complete => Answer::Impossible,
        None => Answer::Unknown,
    }
}

/// Whether `budget` is enough to prove that no entities fit the roles. `Rules::closed` is not asked.
pub fn is_impossible(problem: &Problem, budget: u64) -> bool {
    let budget = &Budget::new(budget);
    let direct = Direct::new(problem, Goal::Exists, budget).map(|mut direct| direct.run());
    let solution =
        direct.filter(|found| !found.gave_up).map_or_else(|| search(problem, Aim::Any, 1, budget), Solution::from);
    solution.status() == Status::Impossible
}

/// Adds optional members until no single entity can be added. False if the budget ran out first.
pub(crate) fn fill(problem: &Problem, cast: &mut Cast, aim: Aim, budget: &Budget) -> bool {
    let seated = problem.beside(cast);
    for careful in [false, true] {
        let mut search = Search::new(&seated, aim, budget);
        if !budget.is_spent() && search.grow(careful) {
            *cast = search.cast();
            break;
        }
    }
    !budget.is_spent()
}

/// Takes up to `most` casts from the first engine that can give them.
fn run(problem: &Problem, aim: Aim, most: usize, budget: &Budget) -> Solution {
    let goal = match aim {
        Aim::Any => Some(Goal::Any),
        Aim::Best => Some(Goal::Best),
        _ => None,
    };
    match goal.and_then(|goal| Some(Direct::new(problem, goal, budget)?.run())) {
        Some(found) if !found.gave_up => found.into(),
        found => {
            let solution = search(problem, aim, most, budget);
            // The search may have run out of budget before it did as well.
            let beats =
                |ours: &Cast| !solution.complete && solution.casts.iter().all(|theirs| ours.score > theirs.score);
            found.filter(|found| found.casts.iter().any(beats)).map_or(solution, Solution::from)
        }
    }
}

impl From<Found> for Solution {
    fn from(Found { casts, exhausted, course, .. }: Found) -> Self {
        Self { count: casts.len() as u64, casts, complete: exhausted, work: 0, course }
    }
}

fn search(problem: &Problem, aim: Aim, most: usize, budget: &Budget) -> Solution {
    let share = budget.spent() + budget.left() / 4;
    let (mut search, mut solution) = (Search::new(problem, aim, budget), Solution::default());
    let mut found = search.advance_until(share);
    let mut second_opinion = Answer::Unknown;
    if !found && !search.is_exhausted() && search.counted() == 0 {
        second_opinion = budget.portion(budget.left() / 2, |budget| sat::find(problem, budget));
    }
    let settled = match second_opinion {
        Answer::Found(_) => aim == Aim::Any,
        Answer::Impossible => true,
        Answer::Unknown => false,
    };
    while !settled && solution.casts.len() < most && (std::mem::take(&mut found) || search.advance()) {
        solution.count += 1;
        if aim != Aim::Count {
            solution.casts.truncate(if aim.optimises() { 0 } else { most });
            solution.casts.push(search.cast());
        }
    }
    solution.count = solution.count.saturating_add(search.counted());
    solution.course = search.course();
    solution.course.sat = settled;
    solution.complete = settled || search.is_exhausted() && solution.count < u64::MAX;
    if let (Answer::Found(cast), 0) = (second_opinion, solution.count) {
        solution.casts.extend((aim != Aim::Count).then_some(cast));
        (solution.count, solution.course.sat, solution.complete) = (1, true, settled);
    }
    solution
}
