//! The casting of one instant: all that is due, together.

use std::sync::Arc;

use solver::{Chance, Entry, Problem};
use world_model::{Rng, World};

use super::{Live, Purpose, problem};
use crate::spec::{Pins, Situation};
use crate::state::{District, Scenes};

/// A situation that is due, by itself or on a ticket.
pub(crate) struct Demand {
    pub situation: Arc<Situation>,
    pub ticket: Option<u64>,
    pub pins: Pins,
    pub priority: i64,
    most: usize,
    /// A ticket had its draw when it was made.
    chance: Option<Chance>,
    district: District,
}

impl Demand {
    pub fn on_ticket(situation: Arc<Situation>, ticket: u64, pins: Pins, priority: Option<i64>) -> Self {
        Self {
            priority: priority.unwrap_or(situation.priority),
            situation,
            ticket: Some(ticket),
            pins,
            most: 1,
            chance: None,
            district: District::default(),
        }
    }

    pub fn rules<'a>(&'a self, scenes: &'a Scenes, world: &'a World) -> Live<'a> {
        let purpose = if self.ticket.is_some() { Purpose::Request } else { Purpose::Auto };
        Live::new(scenes, world, &self.situation, self.priority, purpose)
    }

    pub fn problem<'a>(&'a self, world: &'a World, rules: &'a Live) -> Problem<'a> {
        let problem = problem(&self.situation, world, &self.pins, Some(rules));
        match self.district.focus.clone() {
            Some((role, range)) => problem.focus(role, range),
            None => problem,
        }
    }
}

impl Situation {
    /// A bound on the scenes of one try, from how many entities its required roles could reserve.
    fn most_at_once(&self, world: &World, room: usize) -> Option<usize> {
        let required = self.pattern.roles().iter().filter(|role| role.reserve && role.min > 0);
        let bounds = required.map(|role| {
            let of_kind = role.kinds.iter().map(|kind| world.of_kind(*kind).len()).sum();
            role.tags.iter().map(|tag| world.tagged(tag).len()).fold(of_kind, usize::min) / role.min
        });
        bounds.chain(Some(room).filter(|room| *room <= world.everyone().len())).min()
    }
}

impl Scenes {
    /// The automatic try of a situation whose turn it is, unless it is proved to come to nothing, as most do.
    pub(crate) fn auto_demand(&mut self, world: &World, situation: &Arc<Situation>) -> Option<Demand> {
        let room = self.room(world, situation, |_| ());
        let district = self.district_in_turn(world, situation, room > 0)?;
        let most = if situation.reserves_anybody() { room } else { room.min(1) };
        let chance = (situation.chance < 1.0).then(|| Chance {
            probability: situation.chance,
            draws: Rng::keyed(world.seed(), "chance", situation.name.digest(), world.now()),
        });
        let is_unlucky =
            |chance: &Chance| situation.most_at_once(world, most).is_some_and(|most| chance.rules_out(most));
        if most == 0 || chance.as_ref().is_some_and(is_unlucky) || self.cache.is_impossible(situation, &district, world)
        {
            return None;
        }
        let demand = Demand {
            situation: situation.clone(),
            ticket: None,
            pins: Pins::new(),
            priority: situation.priority,
            most,
            chance,
            district,
        };
        // The cache stands in for this search alone. With its fixed seed and budget it would only repeat itself, whereas
        // leaving an entry out of a joint cast could change what the others get.
        let budget = world.schema().settings.casting_budget / 4;
        if solver::is_impossible(&demand.problem(world, &demand.rules(self, world)), budget) {
            self.cache.note_impossible(situation, &demand.district, world);
            return None;
        }
        Some(demand)
    }

    /// One outcome for each demand.
    pub(crate) fn cast_jointly(&self, world: &World, demands: &[Demand]) -> Vec<solver::Outcome> {
        let rules: Vec<_> = demands.iter().map(|demand| demand.rules(self, world)).collect();
        let entries = demands.iter().zip(&rules).map(|(demand, live)| {
            let controls = self.controls.values().filter(|control| control.select.matches(&demand.situation));
            Entry {
                problem: demand.problem(world, live),
                priority: demand.priority.saturating_mul(2).saturating_add(demand.ticket.is_some().into()),
                weight: controls.fold(demand.situation.weight, |weight, control| (weight * control.weight).min(1e12)),
                most: demand.most,
                chance: demand.chance.clone(),
            }
        });
        solver::joint(&entries.collect::<Vec<_>>(), self.casting_seed(world), world.schema().settings.casting_budget)
    }
}
