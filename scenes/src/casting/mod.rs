//! Who can play a situation now: what the solver is told of the running world, and the questions put to it.

mod blockers;
mod cache;
mod districts;
mod live;
mod room;
mod round;
mod understudy;

pub(crate) use cache::Cache;
pub(crate) use districts::most_districts;
pub(crate) use live::{Live, Purpose};
pub(crate) use round::Demand;
use solver::{Entry, Mode, Preview, Problem, Rules};
use world_model::{Name, Rng, World};

use crate::spec::{Pins, Situation};
use crate::state::{Members, Scenes};

/// How a preview is to be answered.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub mode: Mode,
    /// Whether holds, reservations, schedules, `when`, pacing, controls and guards count.
    pub live: bool,
    pub seed: u64,
    pub budget: u64,
    /// Whether to work out why not, and the plan.
    pub explain: bool,
}

/// Why a request was not carried out. Nothing has changed.
#[derive(Debug)]
pub enum Refusal {
    UnknownSituation(Name),
    /// No such scene is running.
    UnknownScene,
    /// No such ticket is pending.
    UnknownTicket,
    /// The request does not fit its situation or scene.
    Invalid(String),
    /// The preview has the `status` and the `why_not`.
    NotCast(Box<Preview>),
}

impl Refusal {
    /// Asks the solver why it found nobody.
    pub(crate) fn not_cast(problem: &Problem, world: &World) -> Self {
        Self::NotCast(Box::new(solver::preview(problem, Mode::Any, request_budget(world))))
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
    /// Answers who could play a situation, and changes nothing.
    pub fn preview(&self, world: &World, situation: &Situation, pins: &Pins, ask: &Ask) -> Preview {
        let live = ask.live.then(|| Live::on_request(self, world, situation, situation.priority));
        let problem = problem(situation, world, pins, live.as_ref().map(|live| live as &dyn Rules));
        let answer = if ask.explain { solver::preview } else { solver::preview_briefly };
        answer(&problem.seed(ask.seed), ask.mode, ask.budget)
    }

    /// The one cast that joint casting would choose: free members first, then by score, then the least recently cast.
    pub(crate) fn choose_one(&self, world: &World, problem: &Problem, budget: u64) -> Option<Members> {
        let entry = Entry { problem: problem.clone(), priority: 0, weight: 1.0, most: 1 };
        Some(solver::joint(&[entry], self.casting_seed(world), budget).pop()?.casts.pop()?.members)
    }

    /// The seed of the next choice among equal casts.
    fn casting_seed(&self, world: &World) -> u64 {
        Rng::keyed(world.seed(), "cast", self.counters.scenes, world.now()).bits()
    }
}
