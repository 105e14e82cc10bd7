//! The last word on a cast, by the plain evaluator and the conditions as written.

use world_model::{EntityId, Eval, Fault, Formula, Value};

use crate::budget::Budget;
use crate::{Cast, CastProblem};

/// Whether the cast is a cast of the pattern.
pub(crate) fn recheck(problem: &CastProblem, cast: &Cast) -> bool {
    let (mut frame, budget) = (frame(problem, cast), Budget::new(u64::MAX));
    let mut conditions = (0..problem.pattern.conditions().len()).filter(|&condition| problem.tests(condition));
    let sound = is_well_formed(problem, cast)
        && conditions.all(|condition| check(problem, condition, &mut frame, &budget) == Ok(true));
    debug_assert!(sound || budget.spent() >= world_model::expr::MAX_WORK, "an engine offered {cast:?}");
    sound
}

/// The conditions that a cast fails.
pub(crate) fn failures(problem: &CastProblem, cast: &Cast, budget: &Budget) -> Vec<usize> {
    let mut frame = frame(problem, cast);
    let mut conditions = problem.conditions();
    conditions.retain(|&condition| {
        let verdict = check(problem, condition, &mut frame, budget);
        if verdict.is_err() {
            budget.forfeit();
        }
        verdict != Ok(true)
    });
    conditions
}

/// Whether something other than its conditions rules out the cast as a whole.
pub(crate) fn is_refused(problem: &CastProblem, cast: &Cast) -> bool {
    let unfocused =
        problem.focus.is_some_and(|(role, among)| !cast.members[role].iter().any(|&member| among.contains(member)));
    unfocused || problem.cooling(cast).next().is_some() || problem.rules.refuses(cast)
}

/// The cast without the members whom it can spare.
pub(crate) fn without_spare_members(problem: &CastProblem, mut cast: Cast, budget: &Budget) -> Cast {
    for (role, seats) in problem.seats.iter().enumerate() {
        for place in (0..cast.members[role].len()).rev() {
            let member = cast.members[role][place];
            if cast.members[role].len() > seats.min && !seats.kept.contains(&member) && !seats.pins.contains(&member) {
                cast.members[role].remove(place);
                if is_refused(problem, &cast) || !failures(problem, &cast, budget).is_empty() {
                    cast.members[role].insert(place, member);
                }
            }
        }
    }
    Cast { score: score(problem, &cast, budget), ..cast }
}

pub(crate) fn score(problem: &CastProblem, cast: &Cast, budget: &Budget) -> f64 {
    if problem.pattern.scores().is_empty() {
        return 0.0;
    }
    let (mut frame, mut total) = (frame(problem, cast), 0.0);
    for (owner, formula) in problem.pattern.scores() {
        for_owner(*owner, &mut frame, |frame, _| {
            total += run(problem, frame, formula, budget, Eval::score);
            true
        });
    }
    if total.is_nan() { 0.0 } else { total }
}

pub(crate) fn is_well_formed(problem: &CastProblem, cast: &Cast) -> bool {
    let mut everyone: smallvec::SmallVec<[_; 16]> = cast.entities().collect();
    everyone.sort_unstable();
    let mut roles = problem.pattern.roles().iter().zip(&problem.seats).zip(&cast.members);
    everyone.windows(2).all(|pair| pair[0] != pair[1])
        && roles.all(|((role, seats), members)| {
            (seats.min..=seats.max).contains(&members.len())
                && seats.kept.iter().chain(&seats.pins).all(|given| members.contains(given))
                && members.iter().all(|member| role.takes(problem.world, *member) || seats.kept.contains(member))
        })
}

pub(crate) fn frame(problem: &CastProblem, cast: &Cast) -> Vec<Value> {
    let mut frame = problem.pattern.slot_values(cast);
    frame.extend_from_slice(problem.given);
    frame
}

pub(crate) fn check(problem: &CastProblem, index: usize, frame: &mut [Value], budget: &Budget) -> Result<bool, Fault> {
    let condition = &problem.pattern.conditions()[index];
    let excused =
        condition.owner.filter(|_| problem.excuses_kept(index)).map_or(&[][..], |owner| &problem.seats[owner].kept);
    let mut verdict = Ok(true);
    for_owner(condition.owner, frame, |frame, member| {
        if !excused.contains(&member) {
            verdict = run(problem, frame, &condition.formula, budget, |eval, formula| eval.check(formula));
        }
        verdict == Ok(true)
    });
    verdict
}

fn run<'w, T>(
    problem: &CastProblem<'w>,
    frame: &'w [Value],
    formula: &Formula,
    budget: &Budget,
    how: fn(&mut Eval<'w>, &Formula) -> T,
) -> T {
    let mut eval = Eval::new(problem.world, frame);
    let result = how(&mut eval, formula);
    budget.spend(1 + eval.work() + formula.size() as u64 / 4);
    result
}

/// Calls `visit` once, or once for each member of `owner` with the role's name standing for it, while it says true.
pub(crate) fn for_owner(owner: Option<usize>, frame: &mut [Value], mut visit: impl FnMut(&[Value], EntityId) -> bool) {
    match owner.map(|role| (role, frame[role].clone())) {
        None => _ = visit(frame, EntityId::NOBODY),
        Some((_, Value::Entity(EntityId::NOBODY))) => {}
        Some((_, Value::Entity(member))) => _ = visit(frame, member),
        Some((role, members)) => {
            for member in members.items() {
                frame[role] = member.clone();
                if !visit(frame, member.entity()) {
                    break;
                }
            }
            frame[role] = members;
        }
    }
}
