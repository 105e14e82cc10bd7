//! Why a ticket found no cast. The step notes only what is cheap to know, and a reader asks for the rest.

use npc_runtime::Brains;
use solver::{JointVerdict, Mode, Obstacle, Preview, Rules, Status};
use world_model::World;

use super::SceneContext;
use crate::casting::{DueTry, LiveRules, problem};
use crate::state::{Scenes, TicketEnd};

impl SceneContext<'_> {
    /// For a ticket whose last try has failed.
    pub(super) fn expire_uncast(&mut self, number: u64, due_try: &DueTry, verdict: JointVerdict) {
        let (situation, budget) = (&due_try.situation, self.world.schema().settings.casting_budget);
        let live =
            LiveRules::on_request(self.scenes, self.world, situation, due_try.priority).explained_by(self.brains);
        let status = match verdict {
            JointVerdict::OutOfBudget => Status::OutOfBudget,
            _ => solver::preview_briefly(&due_try.problem(self.world, &live), Mode::Any, budget).status,
        };
        let end = match status {
            Status::Impossible => TicketEnd::expired("impossible", "No cast fits its roles and conditions.".into()),
            Status::Blocked => {
                let pins =
                    due_try.pins.iter().filter_map(|(name, pinned)| Some((situation.pattern.role(name)?, pinned)));
                let mut pins =
                    pins.flat_map(|(role, all)| all.iter().map(move |&entity| Obstacle::Entity { role, entity }));
                let first = live.closed().into_iter().next().or_else(|| pins.find_map(|pin| live.blocker(pin)));
                let why = first.map(|blocker| format!(": {}", blocker.message.trim_end_matches('.')));
                TicketEnd::expired(
                    "blocked",
                    format!("It has a cast, but cannot start now{}.", why.unwrap_or_default()),
                )
            }
            Status::Cast | Status::OutOfBudget => {
                TicketEnd::expired("out_of_budget", "The search ran out of budget.".into())
            }
        };
        drop(live);
        self.expire(number, end);
    }
}

impl Scenes {
    /// What an expired ticket would meet if it were tried now. `None` unless it expired for want of a cast.
    pub fn explain_ticket(&self, world: &World, brains: &Brains, number: u64) -> Option<Preview> {
        let (_, ticket, end) = self.tickets.finished.values().rev().find(|(other, ..)| *other == number)?;
        end.reason.as_ref().filter(|reason| ["impossible", "blocked", "out_of_budget"].contains(&reason.as_str()))?;
        let situation = &self.narrowed_for(self.situation_library.situation(&ticket.situation)?, ticket)?;
        let priority = ticket.priority.unwrap_or(situation.priority);
        let live = LiveRules::on_request(self, world, situation, priority).explained_by(brains);
        let problem = problem(situation, world, &ticket.pins, Some(&live));
        Some(solver::preview(&problem, Mode::Any, world.schema().settings.casting_budget))
    }
}
