//! Who can play a situation now: what the solver is told of the running world, and the questions put to it.

mod after_change;
mod blockers;
mod capacity;

mod due_tries;
mod live_rules;
mod replacements;
mod rounds;
mod turns;

pub(crate) use due_tries::DueTry;
pub(crate) use live_rules::{CastPurpose, LiveRules};
use std::sync::Arc;

use solver::{CastProblem, Mode, Rules, Status};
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
) -> CastProblem<'a> {
    let mut problem = CastProblem::new(&situation.pattern, world);
    for (role, pinned) in pins.iter().filter_map(|(name, pinned)| Some((situation.pattern.role(name)?, pinned))) {
        problem = pinned.iter().fold(problem, |problem, entity| problem.pin(role, *entity));
    }
    match rules {
        Some(rules) => problem.rules(rules),
        None => problem,
    }
}

impl Scenes {
    /// The automatic tries of the situations that are due, and of those that compete with them.
    pub(crate) fn automatic_tries(&mut self, world: &World, due: &[&Arc<Situation>]) -> Vec<DueTry> {
        let begins = |situation: &&Arc<Situation>| {
            let state = self.try_schedule.states.get(&situation.name);
            state.is_some_and(|state| state.begins_try(situation, self.counters.tried, world.now()))
        };
        let beginning: Vec<_> = due.iter().copied().filter(begins).collect();
        let whole = self.begin_tries(world, &beginning).into_iter();
        let mut tries: Vec<_> = whole.filter_map(|(situation, most)| self.whole_try(world, situation, most)).collect();

        let mut search = turns::TurnSearch::new(self, world);
        for situation in due {
            self.try_schedule.round(&situation.name).into_iter().for_each(|round| search.take_turn(situation, round));
        }
        if !tries.is_empty() && world.is_large() && self.try_schedule.open_rounds(world.now()).next().is_some() {
            tries.iter().for_each(|due_try| search.compete_with(due_try));
        }
        search.add_rivals();
        for (due_try, early) in search.finish() {
            if let Some(round) = self.try_schedule.edit_round(&due_try.situation.name) {
                round.add_early(early, world.now());
            }
            tries.push(due_try);
        }
        tries
    }
    /// The cast that a scene gets when it has no rivals, or else `Impossible` or `OutOfBudget`.
    pub(crate) fn choose_one(&self, world: &World, problem: &CastProblem, budget: u64) -> Result<CastMembers, Status> {
        let mut solution = solver::solve(&problem.clone().seed(self.casting_seed(world)), Mode::Start, budget);
        solution.casts.pop().map(|cast| cast.members).ok_or(solution.status())
    }

    /// The seed of the next choice among equal casts.
    pub(crate) fn casting_seed(&self, world: &World) -> u64 {
        Rng::keyed(world.seed(), "cast", self.counters.scenes, world.now()).bits()
    }
}
