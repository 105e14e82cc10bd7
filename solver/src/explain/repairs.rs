//! Single changes to the world that would give a situation a cast.
//!
//! Casts that almost work suggest changes, and each suggestion is tried on a copy of the world.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Cause, Change, EntityId, Rng, World};

use super::edits::Edit;
use super::misses::{attempt, without};
use super::wishes;
use crate::budget::Budget;
use crate::{Cast, CastReply, Problem, verify};

const MOST_REPAIRS: usize = 3;
/// How many times each way of missing is sampled, and how many outsiders are tried for a seat that is left empty.
const ROUNDS: u64 = 6;
const OUTSIDERS: usize = 100;
/// What copying a world and changing it costs, in units of work.
const TRIAL: u64 = 200;

/// One change that would make a situation castable.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Repair {
    /// Such as "if ada were inside boar".
    pub message: String,
    /// To be sent as a step's `changes`.
    pub changes: Vec<Change>,
    /// The cast that it allows.
    pub cast: CastReply,
}

struct Workshop<'a> {
    problem: &'a Problem<'a>,
    budget: &'a Budget,
    repairs: Vec<Repair>,
}

/// Those whose casts are available now are looked for first.
pub(super) fn find(
    problem: &Problem,
    alone: &Problem,
    conflict: &[usize],
    nearest: Option<&Cast>,
    budget: &Budget,
) -> Vec<Repair> {
    let search = |problem: &Problem, budget: &Budget| {
        let mut workshop = Workshop { problem, budget, repairs: Vec::new() };
        workshop.search(conflict, nearest);
        workshop.repairs
    };
    let live = problem.live.then(|| budget.portion(budget.left() / 2, |budget| search(problem, budget)));
    live.filter(|repairs| !repairs.is_empty()).unwrap_or_else(|| search(alone, budget))
}

impl Workshop<'_> {
    fn is_done(&self) -> bool {
        self.repairs.len() == MOST_REPAIRS || self.budget.is_spent()
    }

    fn search(&mut self, conflict: &[usize], nearest: Option<&Cast>) {
        let problem = self.problem;
        nearest.into_iter().for_each(|cast| _ = self.mend(cast));
        let to_blame = |role: &usize| {
            conflict.is_empty() || conflict.iter().any(|&c| problem.pattern.conditions()[c].roles.contains(role))
        };
        let mut roles: Vec<_> = (0..problem.seats.len()).filter(to_blame).collect();
        let mut conditions = conflict.to_vec();
        for round in 0..ROUNDS {
            let varied = problem.clone().seed(problem.seed.wrapping_add(round + 1));
            conditions.retain(|&dropped| {
                !self.is_done()
                    && attempt(&without(&varied, dropped), self.budget).map(|cast| self.mend(&cast)).is_some()
            });
            roles.retain(|&role| !self.is_done() && self.leave_a_seat(&varied, role));
        }
    }

    /// Casts all but one seat of a role, and offers that to outsiders. False if even so there is no cast.
    fn leave_a_seat(&mut self, problem: &Problem, role: usize) -> bool {
        let (spec, seats) = (&problem.pattern.roles()[role], &problem.seats[role]);
        let unfit = seats.pins.iter().copied().find(|&pin| !spec.takes(problem.world, pin));
        let mut short = problem.clone().resize(role, seats.min.saturating_sub(1), seats.max.saturating_sub(1));
        short.seats[role].pins.retain(|pin| Some(*pin) != unfit);
        let Some(cast) = attempt(&short, self.budget) else { return false };
        let everyone = spec.kinds.iter().flat_map(|&kind| problem.world.of_kind(kind).iter());
        let mut outsiders: Vec<EntityId> = unfit.map_or_else(|| everyone.collect(), |pin| vec![pin]);
        self.budget.spend(outsiders.len() as u64 / 4);
        Rng::new(problem.seed).shuffle(&mut outsiders);
        for outsider in
            outsiders.into_iter().filter(|outsider| cast.entities().all(|member| member != *outsider)).take(OUTSIDERS)
        {
            let mut members = cast.members.clone();
            members[role].push(outsider);
            if self.is_done() || self.mend(&Cast::of(members)) {
                break;
            }
        }
        true
    }

    /// Looks for one new change that makes this cast valid, and returns whether it found one.
    fn mend(&mut self, cast: &Cast) -> bool {
        let problem = self.problem;
        let allowed = cast
            .members
            .iter()
            .enumerate()
            .all(|(role, members)| members.iter().all(|&member| problem.allows(role, member)));
        if self.is_done() || !allowed || problem.cooling(cast).next().is_some() {
            return false;
        }
        let mut edits = wishes::for_cast(problem, cast, self.budget);
        edits.retain(|edit| self.repairs.iter().all(|repair| repair.changes[0] != edit.change));
        let repair =
            edits.into_iter().take_while(|_| !self.budget.is_spent()).find_map(|edit| self.try_out(edit, cast));
        repair.map(|repair| self.repairs.push(repair)).is_some()
    }

    fn try_out(&self, edit: Edit, cast: &Cast) -> Option<Repair> {
        let mut copy: World = self.problem.world.clone();
        self.budget.spend(TRIAL + copy.numbered() as u64 / 64);
        edit.change.apply(&mut copy, &Cause::default()).ok()?;
        let changed = Problem { world: &copy, ..self.problem.clone() };
        if !verify::is_well_formed(&changed, cast) || !verify::failures(&changed, cast, self.budget).is_empty() {
            return None;
        }
        let cast = Cast { score: verify::score(&changed, cast, self.budget), ..cast.clone() };
        Some(Repair { message: edit.message, changes: vec![edit.change], cast: CastReply::new(&changed, &cast) })
    }
}
