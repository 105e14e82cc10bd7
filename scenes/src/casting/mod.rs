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

use solver::{CastProblem, Mode, Newcomers, Rules, Status};
use world_model::{EntityId, Rng, World};

use crate::spec::{Pins, Situation};
use crate::state::{CastMembers, Scenes};

/// The members of a scene that is about to start. If some had to be made: they, and the world that has them.
pub(crate) struct Chosen {
    pub members: CastMembers,
    pub newcomers: Option<(Box<World>, Vec<EntityId>)>,
}

impl From<CastMembers> for Chosen {
    fn from(members: CastMembers) -> Self {
        Self { members, newcomers: None }
    }
}

impl From<Newcomers> for Chosen {
    fn from(Newcomers { world, cast, made }: Newcomers) -> Self {
        Self { members: cast.members, newcomers: Some((Box::new(world), made)) }
    }
}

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
    /// `spawning` gets those that begin a try and can make members.
    pub(crate) fn automatic_tries(
        &mut self,
        world: &World,
        due: &[&Arc<Situation>],
        spawning: &mut Vec<Arc<Situation>>,
    ) -> Vec<DueTry> {
        let begins = |situation: &&Arc<Situation>| {
            let state = self.try_schedule.states.get(&situation.name);
            state.is_some_and(|state| state.begins_try(situation, self.counters.tried, world.now()))
        };
        let beginning: Vec<_> = due.iter().copied().filter(begins).collect();
        spawning.extend(
            beginning.iter().filter(|situation| situation.pattern.spawns()).map(|situation| Arc::clone(situation)),
        );
        let whole = self.begin_tries(world, &beginning).into_iter();
        let mut tries: Vec<_> = whole.filter_map(|(situation, most)| self.whole_try(world, situation, most)).collect();

        let mut search = turns::TurnSearch::new(self, world);
        for situation in due {
            self.try_schedule.round(&situation.name).into_iter().for_each(|round| search.take_turn(situation, round));
        }
        if !tries.is_empty() && world.is_large() && self.try_schedule.has_open_round(world.now()) {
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

    /// As `choose_one`, with newcomers if it takes them.
    pub(crate) fn choose_or_make(
        &self,
        world: &World,
        problem: &CastProblem,
        spawns: bool,
        budget: u64,
    ) -> Result<Chosen, Status> {
        match self.choose_one(world, problem, budget) {
            Err(Status::Impossible) if spawns => {
                solver::cast_with_newcomers(&problem.clone().seed(self.casting_seed(world)), &[], budget)
                    .map(Chosen::from)
                    .ok_or(Status::Impossible)
            }
            found => found.map(Chosen::from),
        }
    }

    /// The seed of the next choice among equal casts.
    pub(crate) fn casting_seed(&self, world: &World) -> u64 {
        Rng::keyed(world.seed(), "cast", self.counters.scenes, world.now()).bits()
    }
}
