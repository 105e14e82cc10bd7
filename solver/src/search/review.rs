//! Notices when a search is not going well, and spends a share of its work on going better.

use super::{Aim, Search};
use crate::budget::Budget;
use crate::solution::Course;

/// Dead ends beneath one first choice that show the search to be in trouble. It doubles each time.
const PATIENCE: u64 = 150;
/// The work after which the first choice is first reconsidered. It doubles each time.
const FIRST_REVIEW: u64 = 300;

pub(super) struct Progress {
    /// Turns on the checks that cost more than they save in an easy search.
    pub stuck: bool,
    restarts: u32,
    /// Each role, where the latest start first took it up, with the condition whose index it drew on.
    order: Vec<(usize, Option<usize>)>,
    dead_ends: u64,
    patience: u64,
    began: u64,
    next_review: u64,
    has_yielded: bool,
}

impl Progress {
    pub fn new(budget: &Budget) -> Self {
        let (began, next_review) = (budget.spent(), FIRST_REVIEW);
        Self {
            stuck: false,
            restarts: 0,
            order: Vec::new(),
            dead_ends: 0,
            patience: PATIENCE,
            began,
            next_review,
            has_yielded: false,
        }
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

impl<'a> Search<'a> {
    /// Returns whether the search started over.
    #[inline]
    pub(super) fn review(&mut self) -> bool {
        let progress = &mut self.progress;
        let (work, stuck) = (self.budget.spent() - progress.began, progress.dead_ends > progress.patience);
        let between_first_choices = self.frames.len() == 1;
        // An optimum needs the other roles' lists for its bounds, wherever the search stands.
        if !stuck && (work < progress.next_review || !between_first_choices && !self.aim.optimises()) {
            return false;
        }
        if stuck {
            (progress.stuck, progress.dead_ends) = (true, 0);
            progress.patience *= 2;
        }
        // Starting over would yield the same casts again, unless only better ones count.
        let may_restart = !progress.has_yielded || self.aim.optimises();
        if may_restart || stuck {
            self.sift_some(if stuck || self.aim.optimises() { work.saturating_mul(8) } else { work });
        }
        let may_restart = may_restart && (stuck || between_first_choices);
        self.progress.next_review = 2 * (self.budget.spent() - self.progress.began);
        if may_restart {
            self.progress.restarts += 1;
            self.progress.order.clear();
            self.restart();
        }
        may_restart
    }

    /// Lists the roles that promise to have the fewest candidates, as far as the allowance goes.
    fn sift_some(&mut self, allowance: u64) {
        let bounds =
            |role: usize| self.aim == Aim::Favourite || self.aim == Aim::Best && self.plan.roles[role].is_scored;
        let gains = |role: usize| self.progress.stuck || bounds(role) || !self.plan.roles[role].cheap.is_empty();
        let mut roles: Vec<_> = (0..self.parts.len()).filter(|&role| !self.parts[role].sifted && gains(role)).collect();
        roles.sort_by_key(|&role| {
            let part = &self.parts[role];
            part.pool.most() as u64 * u64::from(part.passed) / u64::from(part.tested)
        });
        let share = if self.progress.stuck { allowance } else { allowance / roles.len().max(1) as u64 };
        let end = self.budget.spent().saturating_add(allowance);
        for role in roles {
            self.sift(role, share.min(end.saturating_sub(self.budget.spent())));
        }
    }

    /// The roles that could trade members with this one in any cast, where that may be used.
    pub(super) fn twins(&self, role: usize) -> &'a [usize] {
        let one_will_do = matches!(self.aim, Aim::Any | Aim::Best);
        if self.progress.stuck && one_will_do && self.problem.is_plain() {
            self.problem.pattern.twins(role)
        } else {
            &[]
        }
    }

    pub(super) fn note_order(&mut self, role: usize) {
        let order = &self.progress.order;
        if order.len() < self.parts.len() && order.iter().all(|(noted, _)| *noted != role) {
            self.progress.order.push((role, self.parts[role].drew_on));
        }
    }

    pub fn course(&self) -> Course {
        Course { order: self.progress.order.clone(), restarts: self.progress.restarts, sat: false }
    }
}

#[cfg(test)]
impl Search<'_> {
    /// Stuck from the start, and restarting at the slightest excuse.
    pub fn impatient(mut self) -> Self {
        (self.progress.stuck, self.progress.patience, self.progress.next_review) = (true, 1, 1);
        self
    }
}
