//! Who can play a situation now: what the solver is told of the running world, and the questions put to it.

mod after_change;
mod blockers;
mod capacity;
mod districts;
mod due_tries;
mod live_rules;
mod replacements;

pub(crate) use due_tries::DueTry;
pub(crate) use live_rules::{CastPurpose, LiveRules};
use solver::{Mode, Problem, Rules, Status};
use world_model::{Rng, World};

use crate::spec::{Pins, Situation};
use crate::state::{CastMembers, Scenes};

/// Somebody waits for the answer to a request, so it gets more work than one of many automatic tries.
pub(crate) fn request_budget(world: &World) -> u64 {
    world.schema().settings.casting_budget.saturating_mul(10)
}

/// Pins of roles that the situation lacks are left out.
pub(crate) fn problem<'a>(
    situation: &'a Situation,
    world: &'a World,
    pins: &Pins,
    rules: Option<&'a dyn Rules>,
) -> Problem<'a> {
    let mut problem = Problem::new(&situation.pattern, world);
    for (role, pinned) in pins.iter().filter_map(|(name, pinned)| Some((situation.pattern.role(name)?, pinned))) {
        problem = pinned.iter().fold(problem, |problem, entity| problem.pin(role, *entity));
    }
    match rules {
        Some(rules) => problem.rules(rules),
        None => problem,
    }
}

impl Scenes {
    /// The cast that a scene gets when it has no rivals, or else `Impossible` or `OutOfBudget`.
    pub(crate) fn choose_one(&self, world: &World, problem: &Problem, budget: u64) -> Result<CastMembers, Status> {
        let mut solution = solver::solve(&problem.clone().seed(self.casting_seed(world)), Mode::Start, budget);
        solution.casts.pop().map(|cast| cast.members).ok_or(solution.status())
    }

    /// The seed of the next choice among equal casts.
    pub(crate) fn casting_seed(&self, world: &World) -> u64 {
        Rng::keyed(world.seed(), "cast", self.counters.scenes, world.now()).bits()
    }
}
