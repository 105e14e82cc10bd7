//! Answers a problem in each `Mode`.

use crate::budget::Budget;
use crate::engine::{fill_from_all, optimum, run};
use crate::problem::{CastRank, verify};
use crate::search::SearchAim;
use crate::{Cast, CastProblem, JointOutcome, JointRequest, JointVerdict, Mode, Solution, joint};

/// Answers a problem within `budget`. Every cast is checked by the plain evaluator before it is returned.
pub fn solve(problem: &CastProblem, mode: Mode, budget: u64) -> Solution {
    solve_within(problem, mode, &Budget::new(budget))
}

pub(crate) fn solve_within(problem: &CastProblem, mode: Mode, budget: &Budget) -> Solution {
    if !problem.rules.closed().is_empty() {
        return Solution { complete: true, ..Solution::default() };
    }
    if !problem.group_pins.is_empty() {
        return in_every_way(problem, mode, budget);
    }
    let before = budget.spent();
    let mut solution = match mode {
        Mode::Any => any(problem, budget),
        Mode::Start => start(problem, budget),
        Mode::Best => optimum(problem, SearchAim::Best, budget),
        Mode::All { limit } => run(problem, SearchAim::All, limit.saturating_add(1), budget),
        Mode::Count => run(problem, SearchAim::Count, usize::MAX, budget),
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

/// No cast is one of two of the ways, so their answers add up.
fn in_every_way(problem: &CastProblem, mode: Mode, budget: &Budget) -> Solution {
    let (ways, are_all) = problem.ways_to_pin();
    let mut all = Solution { complete: are_all, ..Solution::default() };
    for way in &ways {
        let one = solve_within(way, mode, budget);
        if one.count > 0 && mode == Mode::Any {
            return one;
        }
        (all.count, all.work, all.complete) =
            (all.count.saturating_add(one.count), all.work + one.work, all.complete && one.complete);
        all.casts.extend(one.casts);
    }
    match mode {
        Mode::All { limit } => {
            all.complete &= all.casts.len() <= limit;
            all.casts.truncate(limit);
            all.count = all.count.min(limit.max(1) as u64);
        }
        Mode::Count => {}
        _ => {
            let rank = |cast: &Cast| {
                if mode == Mode::Best { CastRank::of_score(cast.score) } else { CastRank::of_cast(problem, cast) }
            };
            all.casts = all.casts.into_iter().max_by(|a, b| rank(a).compare(&rank(b))).into_iter().collect();
            all.count = all.casts.len() as u64;
        }
    }
    all
}

impl CastProblem<'_> {
    /// With each pin of a group in the role that it has in the best cast, for those who need a single problem.
    #[must_use]
    pub fn settled(self, budget: u64) -> Self {
        if self.group_pins.is_empty() {
            return self;
        }
        let ways = self.ways_to_pin().0;
        let cast = |problem: &Self| solve(problem, Mode::Start, budget).casts.pop();
        let fits = |way: &&Self, cast: &Cast| {
            way.seats
                .iter()
                .zip(&cast.members)
                .all(|(seats, members)| seats.pins.iter().all(|pin| members.contains(pin)))
        };
        let best = cast(&self)
            .or_else(|| cast(&self.without_rules()))
            .and_then(|cast| ways.iter().find(|way| fits(way, &cast)));
        best.unwrap_or(&ways[0]).clone()
    }
}

fn start(problem: &CastProblem, budget: &Budget) -> Solution {
    let request = JointRequest { problem: problem.clone().seed(0), priority: 0, weight: 1.0, most: 1, chance: None };
    let JointOutcome { casts, verdict, unfilled, work, .. } =
        joint(&[request], problem.seed, budget.left(), budget.left()).remove(0);
    budget.spend(work);
    Solution { casts, complete: verdict != JointVerdict::OutOfBudget && !unfilled, ..Solution::default() }
}

fn any(problem: &CastProblem, budget: &Budget) -> Solution {
    let free = problem.may_take().then(|| problem.clone().free_only());
    let among_free =
        free.as_ref().map(|free| budget.portion(budget.left() / 2, |budget| run(free, SearchAim::Any, 1, budget)));
    let mut solution =
        among_free.filter(|solution| solution.count > 0).unwrap_or_else(|| run(problem, SearchAim::Any, 1, budget));
    if let Some(cast) = solution.casts.first_mut() {
        solution.complete = !problem.has_room(cast) || fill_from_all(problem, cast, SearchAim::Any, budget);
    }
    solution
}
