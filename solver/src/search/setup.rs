//! Starts a search: makes each role's pool, and seats the kept and pinned members.

use world_model::{EntityId, Rng};

use super::restarts::RestartState;
use super::state::{CandidateList, Domain, RoleState};
use super::{CastSearch, NextStep, SearchAim};
use crate::CastProblem;
use crate::budget::Budget;
use crate::candidates::{CandidatePool, CandidateScratch, Criteria, Note, TermReader};
use crate::problem::CastRank;

/// A pool this small is listed at once.
const SMALL_POOL: usize = 32;

impl<'a> CastSearch<'a> {
    pub fn new(problem: &'a CastProblem<'a>, aim: SearchAim, budget: &'a Budget) -> Self {
        let (plan, roles) = (problem.pattern.plan(), problem.pattern.roles().len());
        let reader = TermReader::new(problem, budget);
        let mut search = Self {
            problem,
            plan,
            aim,
            budget,

            rng: Rng::new(problem.seed),
            roles: (0..roles).map(|role| role_state(problem, &reader.active, role)).collect(),
            reader,
            lists: Vec::with_capacity(2 * roles + 4),
            spare: Vec::with_capacity(roles),
            scratch: CandidateScratch::take(roles, problem.world.numbered()),
            rank: CastRank::default(),
            best: None,
            trail: Vec::with_capacity(4 * roles),
            frames: Vec::with_capacity(roles),
            next: NextStep::Resume,
            progress: RestartState::new(budget),
            intervals: Default::default(),
            counted: 0,
        };
        budget.spend(8 * roles as u64);
        search.guess_pass_rates();
        search.lists.resize_with(roles, CandidateList::default);
        if !problem.is_contradictory() && search.prepare() {
            search.next = NextStep::Visit { fresh: true };
        }
        search
    }

    /// At least as many entities as any required role has to choose from.
    pub fn widest_pool(&self) -> usize {
        self.roles.iter().filter(|state| state.min > 0).map(|state| state.pool.most).max().unwrap_or(0)
    }

    /// Seats those who are given. False if there is no cast.
    fn prepare(&mut self) -> bool {
        let (problem, plan) = (self.problem, self.plan);
        if !self.reader.constants_hold() {
            return false;
        }
        for (role, seats) in problem.seats.iter().enumerate() {
            if seats.min > seats.max || seats.kept.len() + seats.pins.len() > seats.max {
                return false;
            }
            let open = seats.kept.len() + seats.pins.len() < seats.max;
            if open && self.roles[role].pool.most <= SMALL_POOL {
                self.list_all(role, u64::MAX);
                if self.most_candidates(role) + seats.kept.len() < seats.min {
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
        for role in 0..self.roles.len() {
            let met = plan.roles[role].neighbours.iter().any(|&other| !self.reader.members[other].is_empty());
            self.roles[role].domain.exact = !met;
        }
        self.cooldowns_allow(None) && self.groups_may_hold()
    }

    fn seat_given(&mut self, role: usize, entity: EntityId, kept: bool) -> bool {
        let conditions = 0..if kept { self.reader.active.len() } else { 0 };
        let excused: Vec<_> = conditions.filter(|&c| self.reader.active[c] && self.problem.excuses_kept(c)).collect();
        excused.iter().for_each(|&condition| self.reader.active[condition] = false);
        let allowed = match kept {
            true => self.problem.world.exists(entity) && self.reader.passes(&self.plan.roles[role].pooled, entity),
            false => self.roles[role].pool.contains(entity) && !self.problem.bars(role, entity),
        };
        let fits = allowed
            && !self.scratch.has(0, entity, Note::Seated)
            && self.reader.passes(&self.plan.roles[role].cheap, entity)
            && self.reader.passes(&self.plan.roles[role].costly, entity)
            && self.admits(role, entity);
        excused.iter().for_each(|&condition| self.reader.active[condition] = true);
        if fits {
            let candidate = self.candidate(role, entity);
            self.seat(role, candidate);
        }
        fits
    }
}

fn role_state<'a>(problem: &'a CastProblem<'a>, active: &[bool], role: usize) -> RoleState<'a> {
    let (plan, seats) = (&problem.pattern.plan().roles[role], &problem.seats[role]);
    let focus = problem.focus.filter(|(focused, _)| *focused == role).map(|(_, among)| among);
    let within = focus.filter(|_| !problem.pattern.roles()[role].group);
    let criteria = Criteria::new(problem, role, within, |condition| active[condition]);
    let kind_count = criteria.kind_count.max(1) as f64;
    RoleState {
        min: seats.min,
        max: seats.max,
        pool: CandidatePool::new(criteria, focus),
        domain: Domain { list: role, from: 0, exact: true, closed: false },
        fully_listed: false,
        // Kept members need not be in the pool, so nothing can be told of a role that has any.
        min_from_pool: if seats.kept.is_empty() { seats.min } else { 0 },
        kind_count,
        top: None,
        measured: false,
        ruled_out: 0,
        failures: 0,
        tested: 1.0,
        passed: 0.0,
        guessed: 0.0,
        yields: plan.sources.iter().map(|source| source.via.usual_yield()).collect(),
        drew_on: None,
    }
}
