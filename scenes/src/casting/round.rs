//! The casting of one instant: all that is due, together.

use std::collections::BTreeMap;
use std::sync::Arc;

use solver::{Entry, Mode, Outcome, Problem, Status};
use world_model::{EntitySet, Kind, Rng, World};

use super::cache::DISTRICT;
use super::{Live, Purpose, Supply, most_districts, problem};
use crate::spec::{Counted, Pins, Situation};
use crate::state::Scenes;

/// A situation that is due, by itself or on a ticket.
pub(crate) struct Demand {
    pub situation: Arc<Situation>,
    pub ticket: Option<u64>,
    pub pins: Pins,
    pub priority: i64,
    most: usize,
    district: Option<EntitySet>,
}

/// What the tries of one instant share.
#[derive(Default)]
pub(crate) struct Supplies {
    by_priority: BTreeMap<i64, Supply>,
    npcs: BTreeMap<i64, usize>,
}

impl Supplies {
    fn at(&mut self, priority: i64, world: &World) -> &Supply {
        self.by_priority.entry(priority).or_insert_with(|| Supply::new(world, priority))
    }

    /// How many districts a new round of a situation's tries needs.
    fn districts(&mut self, situation: &Situation, world: &World) -> u32 {
        let (npcs, priority) = (world.of_kind(Kind::Npc), situation.priority);
        if npcs.len() <= DISTRICT || !situation.reserves_anybody() || situation.anchor.is_none() {
            return 1;
        }
        let available = self.npcs.get(&priority).copied();
        let available = available.unwrap_or_else(|| self.at(priority, world).available.intersection(npcs).len());
        self.npcs.insert(priority, available);
        // Powers of two, so that situations with different numbers of districts still meet at the same instants.
        (available.div_ceil(DISTRICT).next_power_of_two() as u32).min(most_districts(situation.every))
    }
}

impl Situation {
    fn reserves_anybody(&self) -> bool {
        self.pattern.roles().iter().any(|role| role.reserve && role.max > 0)
    }
}

impl Demand {
    pub fn on_ticket(situation: Arc<Situation>, ticket: u64, pins: Pins, priority: Option<i64>) -> Self {
        Self {
            priority: priority.unwrap_or(situation.priority),
            situation,
            ticket: Some(ticket),
            pins,
            most: 1,
            district: None,
        }
    }

    pub fn rules<'a>(&'a self, scenes: &'a Scenes, world: &'a World, supplies: &mut Supplies) -> Live<'a> {
        let purpose = if self.ticket.is_some() { Purpose::Request } else { Purpose::Auto };
        Live::new(scenes, world, &self.situation, self.priority, purpose, supplies.at(self.priority, world))
    }

    pub fn problem<'a>(&'a self, world: &'a World, rules: &'a Live) -> Problem<'a> {
        let problem = problem(&self.situation, world, &self.pins, Some(rules));
        match self.situation.anchor.zip(self.district.as_ref()) {
            Some((anchor, district)) => problem.focus(anchor, district),
            None => problem,
        }
    }
}

impl Scenes {
    /// The automatic try of a situation whose turn it is, unless it is known to come to nothing.
    pub(crate) fn auto_demand(
        &mut self,
        world: &World,
        situation: &Arc<Situation>,
        supplies: &mut Supplies,
    ) -> Option<Demand> {
        let district = self.district_in_turn(world, situation, supplies)?;
        let room = self.room(world, situation, |_| ());
        let lucky =
            || Rng::keyed(world.seed(), "chance", situation.name.digest(), world.now()).chance(situation.chance);
        if room == 0 || (situation.chance < 1.0 && !lucky()) {
            return None;
        }
        let doubtful = !situation.depends.volatile && self.rota.is_barren(&situation.name);
        if doubtful && self.cache.is_impossible(situation, district, world) {
            return None;
        }
        let demand = Demand {
            situation: situation.clone(),
            ticket: None,
            pins: Pins::new(),
            priority: situation.priority,
            most: if situation.reserves_anybody() { room } else { 1 },
            district: (district.1 > 1).then(|| self.cache.district(district, world)),
        };
        if !doubtful {
            return Some(demand);
        }
        // The cache stands in for this search alone. With its fixed seed and budget it would only repeat itself, whereas
        // leaving an entry out of a joint cast could change what the others get.
        let (live, budget) = (demand.rules(self, world, supplies), world.schema().settings.casting_budget / 4);
        if solver::solve(&demand.problem(world, &live), Mode::Any, budget).status() == Status::Impossible {
            self.cache.note_impossible(situation, district, world);
            return None;
        }
        Some(demand)
    }

    /// The district to try now and the number of districts, or `None` if only a daily trigger is due.
    fn district_in_turn(
        &mut self,
        world: &World,
        situation: &Situation,
        supplies: &mut Supplies,
    ) -> Option<(u32, u32)> {
        let now = world.now();
        let mut standing = self.rota.standings.get(&situation.name)?.clone();
        let fresh = standing.posted.is_some();
        if !fresh && standing.next_slot(situation, self.counters.tried) > now {
            return None;
        }
        if fresh || standing.slot(situation, now) == 0 {
            let districts = supplies.districts(situation, world);
            if districts != standing.districts {
                standing.districts = districts;
                self.rota.standings.insert(situation.name.clone(), standing.clone());
            }
        }
        let (slot, of) = (standing.slot(situation, now), standing.districts.max(1));
        // Under a cap on the whole situation, the same district would always be first in line.
        let capped = of > 1 && situation.rules.iter().any(|rule| rule.counted == Counted::All);
        let shift = if capped {
            Rng::keyed(world.seed(), "district", 0, standing.round(situation, now)).below(of as usize)
        } else {
            0
        };
        Some(((slot + shift as u32) % of, of))
    }

    /// One outcome for each demand.
    pub(crate) fn cast_jointly(&self, world: &World, demands: &[Demand], supplies: &mut Supplies) -> Vec<Outcome> {
        let rules: Vec<_> = demands.iter().map(|demand| demand.rules(self, world, supplies)).collect();
        let entries = demands.iter().zip(&rules).map(|(demand, live)| {
            let controls = self.controls.values().filter(|control| control.select.matches(&demand.situation));
            Entry {
                problem: demand.problem(world, live),
                priority: demand.priority.saturating_mul(2).saturating_add(demand.ticket.is_some().into()),
                weight: controls.fold(demand.situation.weight, |weight, control| (weight * control.weight).min(1e12)),
                most: demand.most,
            }
        });
        solver::joint(&entries.collect::<Vec<_>>(), self.casting_seed(world), world.schema().settings.casting_budget)
    }
}
