//! Casting someone new. As many as possible of those who exist are cast first. The rest are made on a copy of the
//! world, and fitted to their roles.

mod fit;

use world_model::{Cause, EntityId, Eval, World};

use crate::budget::Budget;
use crate::problem::{CastResources, verify};
use crate::search::SearchAim;
use crate::solution::FindResult;
use crate::solve::solve_within;
use crate::{Cast, CastProblem, Mode, engine};

/// For each number of newcomers, how many casts of the others they are fitted to; and how many numbers are tried.
const MOST_CASTS: usize = 12;
const MOST_PLANS: usize = 6;
/// What making one counts as.
const SPAWN_WORK: u64 = 500;

/// A cast, and the world with those of its members who had to be made.
pub struct Newcomers {
    pub world: World,
    pub cast: Cast,
    pub made: Vec<EntityId>,
}

pub(crate) enum NoNewcomers<'a> {
    /// It has a cast without any.
    NoneMissing,
    /// This problem, of the members who cannot be made, has no cast.
    Others(Box<CastProblem<'a>>),
    /// The conditions that the closest attempt failed.
    Unfitted(Vec<usize>),
    NotMade(String),
    OutOfBudget,
}

/// `None` also if nobody is missing. Whom the casts in `passed_over` reserve is left out.
pub fn cast_with_newcomers(problem: &CastProblem, passed_over: &[Cast], budget: u64) -> Option<Newcomers> {
    find(&problem.clone().settled(budget), passed_over, &Budget::new(budget)).ok()
}

pub(crate) fn find<'a>(
    problem: &CastProblem<'a>,
    passed_over: &[Cast],
    budget: &Budget,
) -> Result<Newcomers, NoNewcomers<'a>> {
    let mut claimed = CastResources::default();
    passed_over.iter().for_each(|cast| problem.claim(cast, &mut claimed));
    let rest = |missing: &[usize]| without_missing(problem, missing);
    let has_cast = |missing: &[usize]| match engine::find(&rest(missing).without(&claimed), budget) {
        FindResult::Unknown => Err(NoNewcomers::OutOfBudget),
        found => Ok(matches!(found, FindResult::Found(_))),
    };
    let seats = problem.pattern.roles().iter().zip(&problem.seats);
    let most: Vec<_> = seats
        .map(
            |(role, seats)| {
                if role.spawn.is_some() { seats.min.saturating_sub(seats.pins.len() + seats.kept.len()) } else { 0 }
            },
        )
        .collect();
    if !problem.rules.closed().is_empty() || !has_cast(&most)? {
        return Err(NoNewcomers::Others(Box::new(rest(&most))));
    }
    let mut missing = most.clone();
    for role in 0..missing.len() {
        let (mut low, mut high) = (0, missing[role]);
        while low < high {
            missing[role] = (low + high) / 2;
            (low, high) = if has_cast(&missing)? { (low, missing[role]) } else { (missing[role] + 1, high) };
        }
        missing[role] = high;
    }
    if missing.iter().all(|count| *count == 0) {
        return Err(NoNewcomers::NoneMissing);
    }
    let mut closest: Option<Vec<usize>> = None;
    for plan in 1..=MOST_PLANS {
        let others = rest(&missing);
        let others = others.without(&claimed);
        let best = solve_within(&others, Mode::Start, budget)
            .casts
            .pop()
            .map(|cast| verify::without_spare_members(&others, cast, budget));
        let listed = std::iter::once_with(|| engine::list_required(&others, MOST_CASTS, budget).casts).flatten();
        for cast in best
            .clone()
            .into_iter()
            .chain(listed.filter(|cast| best.as_ref().is_none_or(|best| best.members != cast.members)))
        {
            match complete(problem, cast, &missing, &claimed, budget) {
                Err(NoNewcomers::Unfitted(failed))
                    if closest.as_ref().is_none_or(|other| failed.len() < other.len()) =>
                {
                    closest = Some(failed)
                }
                Err(NoNewcomers::Unfitted(_)) => {}
                done => return done,
            }
        }
        // One who exists may be what keeps the newcomers from fitting.
        let Some(role) = (0..most.len()).rfind(|role| missing[*role] < most[*role]) else { break };
        missing[role] += 1;
        if plan + 1 == MOST_PLANS {
            missing.clone_from(&most);
        }
    }
    Err(closest.filter(|_| !budget.is_spent()).map_or(NoNewcomers::OutOfBudget, NoNewcomers::Unfitted))
}

/// The problem of the other members. What is asked of a group as a whole waits until it is whole.
fn without_missing<'a>(problem: &CastProblem<'a>, missing: &[usize]) -> CastProblem<'a> {
    let waits = |condition: &usize| {
        let condition = &problem.pattern.conditions()[*condition];
        condition.roles.iter().any(|role| missing[*role] > 0 && condition.owner != Some(*role))
    };
    let tested: Vec<_> = problem.conditions().into_iter().filter(|condition| !waits(condition)).collect();
    (0..missing.len()).filter(|role| missing[*role] > 0).fold(problem.only(&tested), |rest, role| {
        let size = problem.seats[role].min - missing[role];
        rest.resize(role, size, size)
    })
}

fn complete<'a>(
    problem: &CastProblem,
    mut cast: Cast,
    missing: &[usize],
    claimed: &CastResources,
    budget: &Budget,
) -> Result<Newcomers, NoNewcomers<'a>> {
    let (mut world, mut made) = (problem.world.clone(), Vec::new());
    for (index, role) in problem.pattern.roles().iter().enumerate() {
        let Some(spawn) = role.spawn.as_ref().filter(|_| missing[index] > 0) else { continue };
        budget.spend(SPAWN_WORK.saturating_mul(missing[index] as u64));
        if budget.is_spent() {
            return Err(NoNewcomers::OutOfBudget);
        }
        let at = match &spawn.at {
            Some(at) => Eval::new(&world, &verify::frame(problem, &cast)).value_or_nobody(at).pos(),
            None => spawn.template.spec.pos.or_else(|| cast.entities().find_map(|member| world.pos(member))),
        };
        let mut template = spawn.template.clone();
        template.spec.dead = role.dead.unwrap_or(template.spec.dead);
        for _ in 0..missing[index] {
            let one = world.spawn(&template, &role.tags, at, Cause::Clock).map_err(NoNewcomers::NotMade)?;
            cast.members[index].push(one);
            made.push(one);
        }
    }
    fit::fit(problem, &cast, &made, &mut world, budget);
    let mut whole = problem.without(claimed);
    whole.world = &world;
    let failed = verify::failures(&whole, &cast, budget);
    if !failed.is_empty() {
        return Err(NoNewcomers::Unfitted(failed));
    }
    if whole.has_room(&cast) {
        engine::fill_from_all(&whole, &mut cast, SearchAim::RankedFirst, budget);
    }
    cast.score = verify::score(&whole, &cast, budget);
    Ok(Newcomers { world, cast, made })
}
