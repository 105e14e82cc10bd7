//! Who can play a situation now: what the solver is told of the running world, and the questions put to it.

mod blockers;
mod cache;
mod changed;
mod districts;
mod live;
mod room;
mod round;
mod understudy;

pub(crate) use cache::Cache;
pub(crate) use districts::most_districts;
pub(crate) use live::{Live, Purpose};
pub(crate) use round::Demand;
use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::Brains;
use solver::{DEFAULT_BUDGET, Mode, Preview, Problem, Rules, Status};
use world_model::{Cause, Name, Rng, World};

use crate::spec::{Pins, Situation};
use crate::state::{Members, Scenes};

/// How a preview is to be answered.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub mode: Mode,
    /// Whether holds, reservations, schedules, `when`, pacing, controls and guards count.
    pub live: bool,
    /// By default the world's, or for `Mode::Start` that of a real start, as is the budget.
    pub seed: Option<u64>,
    pub budget: Option<u64>,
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
    pub fn preview(
        &self,
        world: &World,
        brains: &Brains,
        situation: &Arc<Situation>,
        pins: &Pins,
        ask: &Ask,
    ) -> Preview {
        let live = ask.live.then(|| Live::on_request(self, world, situation, situation.priority).explained_by(brains));
        let problem = problem(situation, world, pins, live.as_ref().map(|live| live as &dyn Rules));
        let (seed, budget) = match ask.mode {
            Mode::Start => (self.casting_seed(world), request_budget(world)),
            _ => (world.seed(), DEFAULT_BUDGET),
        };
        let answer = if ask.explain { solver::preview } else { solver::preview_briefly };
        let mut preview = answer(&problem.seed(ask.seed.unwrap_or(seed)), ask.mode, ask.budget.unwrap_or(budget));
        if let Some(cast) = preview.casts.first_mut().filter(|_| ask.mode == Mode::Start) {
            self.arrange_as_started(world, brains, situation, &mut cast.roles);
        }
        preview
    }

    /// Starts the cast on a copy, since a scene drops spare props and puts its groups in order.
    fn arrange_as_started(
        &self,
        world: &World,
        brains: &Brains,
        situation: &Arc<Situation>,
        roles: &mut BTreeMap<Name, Vec<Name>>,
    ) {
        if situation.roles.iter().all(|role| role.order.is_none() && role.holder.is_none()) {
            return;
        }
        let members =
            situation.role_names().iter().map(|role| roles[role].iter().filter_map(|id| world.find(id)).collect());
        let (mut scenes, mut copy, mut brains) = (self.clone(), world.clone(), brains.clone());
        let mut crew = scenes.crew(&mut copy, &mut brains);
        let number = crew.begin(situation, members.collect(), situation.priority, &BTreeMap::new(), Cause::Request);
        for (role, members) in situation.role_names().iter().zip(&scenes.running[&number].members) {
            roles.insert(role.clone(), members.iter().map(|member| world.id(*member).clone()).collect());
        }
    }

    /// The cast that a scene gets when it has no rivals, or else `Impossible` or `OutOfBudget`.
    pub(crate) fn choose_one(&self, world: &World, problem: &Problem, budget: u64) -> Result<Members, Status> {
        let mut solution = solver::solve(&problem.clone().seed(self.casting_seed(world)), Mode::Start, budget);
        solution.casts.pop().map(|cast| cast.members).ok_or(solution.status())
    }

    /// The seed of the next choice among equal casts.
    fn casting_seed(&self, world: &World) -> u64 {
        Rng::keyed(world.seed(), "cast", self.counters.scenes, world.now()).bits()
    }
}
