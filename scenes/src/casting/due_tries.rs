//! The casting of one instant: all that is due, together.

use std::sync::Arc;

use solver::{CastProblem, Chance, JointOutcome, JointRequest};
use world_model::{EntitySet, Rng, Time, World};

use super::{CastPurpose, LiveRules, problem};
use crate::spec::{Pins, Situation};
use crate::state::Scenes;

/// A situation that is due, by itself or on a ticket.
pub(crate) struct DueTry {
    pub situation: Arc<Situation>,
    pub ticket: Option<u64>,
    pub pins: Pins,
    pub priority: i64,
    most: usize,
    /// A ticket had its draw when it was made.
    chance: Option<Chance>,
    /// If it is a turn of a round: when that began, its anchors' role, and the anchors to try.
    pub turn: Option<(Time, usize, EntitySet)>,
}

impl DueTry {
    pub fn on_ticket(situation: Arc<Situation>, ticket: u64, pins: Pins, priority: Option<i64>) -> Self {
        Self {
            priority: priority.unwrap_or(situation.priority),
            situation,
            ticket: Some(ticket),
            pins,
            most: 1,
            chance: None,
            turn: None,
        }
    }

    pub(super) fn automatic(scenes: &Scenes, world: &World, situation: &Arc<Situation>, most: usize) -> Self {
        let probability = scenes.chance(situation);
        let chance = (probability < 1.0).then(|| Chance {
            probability,
            draws: Rng::keyed(world.seed(), "chance", situation.name.digest(), world.now()),
        });
        let (situation, priority) = (situation.clone(), situation.priority);
        Self { situation, ticket: None, pins: Pins::new(), priority, most, chance, turn: None }
    }

    pub(super) fn in_round(self, began: Time, role: usize, anchors: EntitySet) -> Self {
        Self { turn: Some((began, role, anchors)), ..self }
    }

    pub fn rules<'a>(&'a self, scenes: &'a Scenes, world: &'a World) -> LiveRules<'a> {
        let purpose = match (self.ticket, &self.turn) {
            (Some(_), _) => CastPurpose::Request,
            (None, Some(_)) => CastPurpose::Round,
            (None, None) => CastPurpose::Auto,
        };
        LiveRules::new(scenes, world, &self.situation, self.priority, purpose)
    }

    pub fn problem<'a>(&'a self, world: &'a World, rules: &'a LiveRules) -> CastProblem<'a> {
        let problem = problem(&self.situation, world, &self.pins, Some(rules));
        match &self.turn {
            Some((_, role, anchors)) => problem.focus(*role, anchors),
            None => problem.settled(world.schema().settings.casting_budget),
        }
    }
}

impl Situation {
    /// A bound on the scenes of one try, from how many entities its required roles could reserve.
    fn most_at_once(&self, world: &World, capacity: usize) -> Option<usize> {
        let required = self.pattern.roles().iter().filter(|role| role.reserve && role.min > 0);
        let bounds = required.map(|role| {
            let of_kind = role.kinds.iter().map(|kind| world.of_kind(*kind).len()).sum();
            role.tags.iter().map(|tag| world.tagged(tag).len()).fold(of_kind, usize::min) / role.min
        });
        bounds.chain(Some(capacity).filter(|capacity| *capacity <= world.everyone().len())).min()
    }
}

impl Scenes {
    /// A situation's `chance`, raised by a control's rate. A lower rate is applied as the scene starts.
    pub(crate) fn chance(&self, situation: &Situation) -> f64 {
        situation.chance * self.factors(situation).1.max(1.0)
    }

    /// How many more scenes a try that began earlier may start. Its `when` goes by the clock of that time, so that a
    /// short one reaches every district.
    pub(crate) fn capacity_since(&self, world: &World, situation: &Situation, began: Time) -> usize {
        match self.capacity(world, situation, |_| ()) {
            0 if began < world.now() && !situation.when.is_empty() => {
                self.capacity(&world.at(began), situation, |_| ())
            }
            capacity => capacity,
        }
    }

    /// The try of the whole world, unless it is proved to come to nothing, as most do.
    pub(super) fn whole_try(&mut self, world: &World, situation: &Arc<Situation>, most: usize) -> Option<DueTry> {
        let due_try = DueTry::automatic(self, world, situation, most);
        let is_unlucky =
            |chance: &Chance| situation.most_at_once(world, most).is_some_and(|most| chance.rules_out(most));
        if due_try.chance.as_ref().is_some_and(is_unlucky) || self.impossible_tries.is_impossible(situation, world) {
            return None;
        }
        // The cache stands in for this search alone. With its fixed seed and budget it would only repeat itself, whereas
        // leaving an entry out of a joint cast could change what the others get.
        let budget = world.schema().settings.casting_budget / 4;
        if solver::is_impossible(&due_try.problem(world, &due_try.rules(self, world)), budget) {
            self.impossible_tries.note_impossible(situation, world);
            return None;
        }
        Some(due_try)
    }

    /// One outcome for each demand.
    pub(crate) fn cast_jointly(&self, world: &World, due_tries: &[DueTry]) -> Vec<JointOutcome> {
        let rules: Vec<_> = due_tries.iter().map(|due_try| due_try.rules(self, world)).collect();
        let entries = due_tries.iter().zip(&rules).map(|(due_try, live)| JointRequest {
            problem: due_try.problem(world, live),
            priority: due_try.priority.saturating_mul(2).saturating_add(due_try.ticket.is_some().into()),
            weight: (due_try.situation.weight * self.factors(&due_try.situation).0).min(1e12),
            most: due_try.most,
            chance: due_try.chance.clone(),
        });
        let budget = world.schema().settings.casting_budget;
        // A round has many turns, which share the effort of one try.
        let effort = if due_tries.iter().any(|due_try| due_try.turn.is_some()) { budget / 64 } else { budget };
        solver::joint(&entries.collect::<Vec<_>>(), self.casting_seed(world), budget, effort)
    }
}
