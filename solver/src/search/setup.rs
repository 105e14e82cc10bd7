use world_model::{EntityId, Rng};

use super::pool::Pool;
use super::review::Progress;
use super::state::{Domain, List, Part};
use super::{Aim, Marks, Next, Search};
use crate::Problem;
use crate::budget::Budget;
use crate::criteria::Criteria;
use crate::merit::Merit;
use crate::stretch::Stretch;
use crate::term::Reader;

/// A pool this small is listed at once.
const SMALL_POOL: usize = 32;

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>, aim: Aim, budget: &'a Budget) -> Self {
        let (plan, roles) = (problem.pattern.plan(), problem.pattern.roles().len());
        let active: Vec<_> =
            (0..problem.pattern.conditions().len()).map(|condition| problem.tests(condition)).collect();
        let mut search = Self {
            problem,
            plan,
            aim,
            budget,
            reader: Reader::new(problem, budget),
            rng: Rng::new(problem.seed),
            parts: (0..roles).map(|role| part(problem, &active, role)).collect(),
            active,
            lists: Vec::with_capacity(2 * roles + 4),
            spare: Vec::with_capacity(roles),
            scratch: Vec::with_capacity(64),
            marks: Marks::new(roles, problem.world.numbered()),
            merit: Merit::default(),
            best: None,
            trail: Vec::with_capacity(4 * roles),
            frames: Vec::with_capacity(roles),
            next: Next::Resume,
            progress: Progress::new(budget),
            foresight: Default::default(),
            counted: 0,
        };
        budget.spend(8 * roles as u64);
        search.guess_backing();
        search.lists.resize_with(roles, List::default);
        if !problem.is_contradictory() && search.prepare() {
            search.next = Next::Visit { fresh: true };
        }
        search
    }

    /// At least as many entities as any required role has to choose from.
    pub fn widest_pool(&self) -> usize {
        self.parts.iter().filter(|part| part.min > 0).map(|part| part.pool.most).max().unwrap_or(0)
    }

    /// Seats those who are given. False if there is no cast.
    fn prepare(&mut self) -> bool {
        let (problem, plan) = (self.problem, self.plan);
        if !plan
            .constant
            .iter()
            .map(|&clause| &plan.clauses[clause])
            .all(|c| !self.active[c.condition] || self.reader.holds(&c.test))
        {
            return false;
        }
        for (role, seats) in problem.seats.iter().enumerate() {
            if seats.min > seats.max || seats.kept.len() + seats.pins.len() > seats.max {
                return false;
            }
            let open = seats.kept.len() + seats.pins.len() < seats.max;
            if open && self.parts[role].pool.most <= SMALL_POOL {
                self.sift(role, u64::MAX);
                if self.breadth(role) + seats.kept.len() < seats.min {
                    return false;
                }
            }
        }
        for (role, seats) in problem.seats.iter().enumerate() {
            if !seats.kept.iter().all(|&entity| self.seat_given(role, entity, true)) {
                return false;
            }
        }
        for (role, seats) in problem.seats.iter().enumerate() {
            if !seats.pins.iter().all(|&entity| self.seat_given(role, entity, false)) {
                return false;
            }
        }
        for role in 0..self.parts.len() {
            let met = plan.roles[role].neighbours.iter().any(|&other| !self.reader.members[other].is_empty());
            self.parts[role].domain.exact = !met;
        }
        self.cooldowns_allow(None) && self.wholes_may_hold()
    }

    fn seat_given(&mut self, role: usize, entity: EntityId, kept: bool) -> bool {
        let conditions = 0..if kept { self.active.len() } else { 0 };
        let excused: Vec<_> = conditions.filter(|&c| self.active[c] && self.problem.excuses_kept(c)).collect();
        excused.iter().for_each(|&condition| self.active[condition] = false);
        let allowed = match kept {
            true => self.problem.world.exists(entity) && self.passes(&self.plan.roles[role].pooled, entity),
            false => self.parts[role].pool.contains(entity) && self.has_access(role, entity),
        };
        let fits = allowed
            && !self.marks.is_seated(entity)
            && self.passes(&self.plan.roles[role].cheap, entity)
            && self.passes(&self.plan.roles[role].costly, entity)
            && self.admits(role, entity);
        excused.iter().for_each(|&condition| self.active[condition] = true);
        if fits {
            let entry = self.entry(role, entity);
            self.seat(role, entry);
        }
        fits
    }
}

fn part<'a>(problem: &'a Problem<'a>, active: &[bool], role: usize) -> Part<'a> {
    let (plan, seats) = (&problem.pattern.plan().roles[role], &problem.seats[role]);
    let criteria = Criteria::new(problem, role, |condition| active[condition]);
    let kindred = criteria.kindred.max(1) as f64;
    let focus = problem.focus.filter(|(focused, _)| *focused == role && !problem.pattern.roles()[role].group);
    Part {
        min: seats.min,
        max: seats.max,
        pool: Pool::new(criteria, focus.map_or(Stretch::ALL, |(_, stretch)| stretch)),
        domain: Domain { list: role, from: 0, exact: true, closed: false },
        sifted: false,
        // Kept members need not be in the pool, so nothing can be told of a role that has any.
        recruits: if seats.kept.is_empty() { seats.min } else { 0 },
        kindred,
        top: None,
        measured: false,
        refuted: 0,
        failures: 0,
        tested: 1.0,
        passed: 0.0,
        guessed: 0.0,
        yields: plan.sources.iter().map(|source| source.via.usual_yield()).collect(),
        drew_on: None,
    }
}
