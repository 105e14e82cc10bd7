//! Notices when a search is not going well, and spends a share of its work on going better.

use super::{CastSearch, SearchAim};
use crate::budget::Budget;
use crate::solution::SolveTrace;

/// Dead ends beneath one first choice that show the search to be in trouble. It doubles each time.
const PATIENCE: u64 = 1_000;
/// The work after which the first choice is first reconsidered. It doubles each time.
const FIRST_CHECK: u64 = 200;

#[derive(Default)]
pub(super) struct RestartState {
    /// Turns on the checks that cost more than they save in an easy search.
    pub stuck: bool,
    restarts: u32,
    /// Each role, where the latest start first took it up, with the condition whose index it drew on.
    order: Vec<(usize, Option<usize>)>,
    dead_ends: u64,
    patience: u64,
    began: u64,
    next_check: u64,
    has_yielded: bool,
    sampled: bool,
}

impl RestartState {
    pub fn new(budget: &Budget) -> Self {
        Self { patience: PATIENCE, began: budget.spent(), next_check: FIRST_CHECK, ..Self::default() }
    }

    pub fn dead_end(&mut self) {
        self.dead_ends += 1;
    }

    /// A candidate for the first choice is done with.
    pub fn advanced(&mut self) {
        self.dead_ends = 0;
    }

    pub fn yielded(&mut self) {
        (self.dead_ends, self.has_yielded) = (0, true);
    }
}

impl<'a> CastSearch<'a> {
    /// Returns whether the search started over.
    #[inline]
    pub(super) fn consider_restart(&mut self) -> bool {
        let progress = &mut self.progress;
        let (work, stuck) = (self.budget.spent() - progress.began, progress.dead_ends > progress.patience);
        let between_first_choices = self.frames.len() == 1;
        // An optimum needs the other roles' lists for its bounds, wherever the search stands.
        if !stuck && (work < progress.next_check || !between_first_choices && !self.aim.optimises()) {
            return false;
        }
        if stuck {
            (progress.stuck, progress.dead_ends) = (true, 0);
            progress.patience *= 2;
        }
        // Starting over would yield the same casts again, unless only better ones count.
        let may_restart = !progress.has_yielded || self.aim.optimises();
        if !std::mem::replace(&mut progress.sampled, true) {
            self.roles.iter_mut().for_each(|state| state.pool.sample(self.budget));
            self.guess_pass_rates();
        }
        if may_restart || stuck {
            self.list_smallest_roles(work);
        }
        self.progress.next_check = 2 * (self.budget.spent() - self.progress.began);
        let restarts = may_restart && (stuck || between_first_choices && self.would_start_otherwise());
        if restarts {
            self.progress.restarts += 1;
            self.progress.order.clear();
            self.restart();
        }
        restarts
    }

    /// Lists the roles that promise to have the fewest candidates, as far as the work so far warrants.
    fn list_smallest_roles(&mut self, work: u64) {
        let first = self.frames[0].role;
        let unsifted = (0..self.roles.len()).filter(|&role| !self.roles[role].fully_listed && self.roles[role].max > 0);
        let mut roles: Vec<_> = unsifted.map(|role| (0.0, role)).collect();
        roles.iter_mut().for_each(|(expected, role)| *expected = self.expected(*role));
        roles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let began = self.budget.spent();
        for (_, role) in roles {
            let plan = &self.plan.roles[role];
            let bounds = self.aim == SearchAim::BestRanked || self.aim == SearchAim::Best && plan.shares_score;
            if self.aim.optimises() && self.best.is_some() && !plan.scores.is_empty() {
                let unbounded = self.top_score(role) == f64::INFINITY;
                self.measure_top(role, if unbounded { work } else { work / 16 });
            }
            let allowance = match () {
                _ if self.progress.stuck || bounds => {
                    work.saturating_mul(8).saturating_sub(self.budget.spent() - began)
                }

                // A role may have nobody at all, and its own tests are then the quickest way to see it.
                _ if role != first && self.roles[role].min > 0 => {
                    (work / 8).saturating_sub(self.budget.spent() - began)
                }
                _ => continue,
            };
            self.list_all(role, allowance);
        }
    }

    /// The roles that could trade members with this one in any cast, where that may be used.
    pub(super) fn symmetric_roles(&self, role: usize) -> &'a [usize] {
        let one_will_do = matches!(self.aim, SearchAim::Any | SearchAim::Best);
        if self.progress.stuck && one_will_do && self.problem.is_plain() {
            self.problem.pattern.symmetric_roles(role)
        } else {
            &[]
        }
    }

    pub(super) fn note_order(&mut self, role: usize) {
        let order = &self.progress.order;
        if order.len() < self.roles.len() && order.iter().all(|(noted, _)| *noted != role) {
            self.progress.order.push((role, self.roles[role].drew_on));
        }
    }

    pub fn trace(&self) -> SolveTrace {
        SolveTrace { order: self.progress.order.clone(), restarts: self.progress.restarts, sat: false }
    }
}

#[cfg(test)]
impl CastSearch<'_> {
    /// Stuck from the start, and restarting at the slightest excuse.
    pub fn impatient(mut self) -> Self {
        (self.progress.stuck, self.progress.patience, self.progress.next_check) = (true, 1, 1);
        self
    }
}
