//! What keeps the casts of a pattern from starting now.

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::search::{CastSearch, SearchAim};
use crate::{Blocker, Cast, CastProblem, Obstacle};

const MOST_BLOCKERS: usize = 20;
const MOST_CASTS: usize = 2_000;

/// The blockers, and whether they are all. `first` is a cast of the pattern alone.
pub(super) fn list(problem: &CastProblem, alone: &CastProblem, first: Cast, budget: &Budget) -> (Vec<Blocker>, bool) {
    let mut search = CastSearch::new(alone, SearchAim::Required, budget);
    let others = std::iter::from_fn(|| search.advance().then(|| search.cast())).take(MOST_CASTS);
    let (mut blockers, mut asked) = (problem.rules.closed(), FxHashSet::default());
    let (closed, mut left_out) = (blockers.len(), false);
    for cast in [first].into_iter().chain(others) {
        let barred = cast
            .seats()
            .filter(|&(role, entity)| !problem.allows(role, entity) && !problem.seats[role].kept.contains(&entity));
        let mut obstacles: Vec<_> = barred.map(|(role, entity)| Obstacle::Entity { role, entity }).collect();
        let cooling: Vec<_> = problem.cooling(&cast).collect();
        obstacles.extend(cooling.iter().map(|(index, members)| Obstacle::Cooldown { index: *index, members }));
        obstacles.extend(problem.rules.refuses(&cast).then_some(Obstacle::Cast(&cast)));
        if obstacles.is_empty() {
            // This cast waits only for the situation itself, so who else is busy is beside the point.
            blockers.truncate(closed);
            return (blockers, true);
        }
        obstacles.retain(
            |obstacle| !matches!(*obstacle, Obstacle::Entity { role, entity } if !asked.insert((role, entity))),
        );
        for blocker in obstacles.into_iter().map(|obstacle| describe(problem, obstacle)) {
            // A cooldown on one role is met both as its member's and as the cast's.
            let same = |known: &Blocker| {
                known.message == blocker.message && (blocker.entity.is_none() || known.entity == blocker.entity)
            };
            if blockers.iter().any(same) {
                continue;
            }
            left_out |= blockers.len() >= MOST_BLOCKERS;
            if !left_out {
                blockers.push(blocker);
            }
        }
    }
    (blockers, !left_out && search.is_exhausted())
}

fn describe(problem: &CastProblem, obstacle: Obstacle) -> Blocker {
    let told = problem.rules.blocker(obstacle);
    let Obstacle::Entity { role, entity } = obstacle else {
        return told.unwrap_or_else(|| Blocker::new("refused", "this cast may not start now"));
    };
    let id = problem.world.id(entity);
    let blocker = told.unwrap_or_else(|| Blocker::new("unavailable", format!("`{id}` is not available")));
    Blocker { role: Some(problem.pattern.roles()[role].name.clone()), entity: Some(id.clone()), ..blocker }
}
