//! Who could play a situation now, as a designer or a director asks it.

use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::Brains;
use solver::{DEFAULT_BUDGET, Mode, Preview, Rules};
use world_model::{Cause, Name, World};

use crate::casting::{LiveRules, problem, request_budget};
use crate::spec::{Pins, Situation};
use crate::state::Scenes;

/// How a preview is to be answered.
#[derive(Clone, Copy, Debug)]
pub struct PreviewOptions {
    pub mode: Mode,
    /// Whether holds, reservations, schedules, `when`, pacing, controls and guards count.
    pub live: bool,
    /// By default the world's, or for `Mode::Start` that of a real start, as is the budget.
    pub seed: Option<u64>,
    pub budget: Option<u64>,
    /// Whether to work out why not, and the plan.
    pub explain: bool,
}

impl Scenes {
    /// Answers who could play a situation, and changes nothing.
    pub fn preview(
        &self,
        world: &World,
        brains: &Brains,
        situation: &Arc<Situation>,
        pins: &Pins,
        ask: &PreviewOptions,
    ) -> Preview {
        let live =
            ask.live.then(|| LiveRules::on_request(self, world, situation, situation.priority).explained_by(brains));
        let problem = problem(situation, world, pins, live.as_ref().map(|live| live as &dyn Rules));
        let (seed, budget) = match ask.mode {
            Mode::Start => (self.casting_seed(world), request_budget(world)),
            _ => (world.seed(), DEFAULT_BUDGET),
        };
        let answer = if ask.explain { solver::preview } else { solver::preview_briefly };
        let mut preview = answer(&problem.seed(ask.seed.unwrap_or(seed)), ask.mode, ask.budget.unwrap_or(budget));
        if let Some(cast) = preview.casts.first_mut().filter(|cast| ask.mode == Mode::Start && cast.new.is_empty()) {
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
        let is_inner = |role: &solver::Role, id: &Name| {
            role.inner.iter().any(|inner| roles[situation.role_name(*inner)].contains(id))
        };
        let own = |role: &solver::Role| {
            roles[&role.name].iter().filter(|id| !is_inner(role, id)).filter_map(|id| world.find(id)).collect()
        };
        let members: crate::state::CastMembers = situation.pattern.roles().iter().map(own).collect();
        let (mut scenes, mut copy, mut brains) = (self.clone(), world.clone(), brains.clone());
        let mut context = scenes.context(&mut copy, &mut brains);
        let number = context.begin(situation, members, situation.priority, &BTreeMap::new(), Cause::Request);
        for (role, members) in scenes.running[&number].summary(&copy).roles {
            roles.insert(role, members.iter().map(|member| world.id(*member).clone()).collect());
        }
    }
}
