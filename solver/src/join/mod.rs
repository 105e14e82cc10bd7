//! The everyday engine, for patterns whose conditions are all about single members. It seats the required members in one
//! order, each drawn from an index of those before, as a database would join tables.
//!
//! A failure says which earlier seats it depended on. The search jumps back to the latest of those, and whoever fails by
//! itself is never tried in that seat again. It has no other means, so it gives up early, and `search` takes over.

mod backtrack;
mod level;
mod members;
mod score_bounds;

mod slot_candidates;
mod slot_order;

use std::ops::ControlFlow;

pub(crate) use members::{Partners, members};
use world_model::{EntityId, EntitySet, Rng};

use crate::budget::Budget;
use crate::candidates::{CandidateScratch, Criteria, TermReader};
use crate::pattern::plan::{MOST_SLOTS, PatternPlan, SlotPlan};
use crate::problem::verify;
use crate::solution::SolveTrace;
use crate::{Cast, CastProblem, Members, Solution};

/// The work after which it gives up: this much, and so much more for each entity.
const WORK_LIMIT: (u64, u64) = (20_000, 40);

/// Which casts of required members are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JoinGoal {
    /// Whether there is one. Which is found does not depend on the seed.
    Exists,
    Any,
    Best,
    /// So many at most, each once.
    List(usize),
    /// One for each entity that can have this slot.
    Members(usize),
}

/// An error if this is no problem for the join, or if it gave up short of its goal. That has what was found so far.
pub(crate) fn run(problem: &CastProblem, goal: JoinGoal, budget: &Budget) -> Result<Solution, Solution> {
    CastJoin::new(problem, goal, budget).ok_or_else(Solution::default)?.run()
}

pub(crate) struct CastJoin<'a> {
    problem: &'a CastProblem<'a>,
    plan: &'a PatternPlan,
    slot_plan: &'a SlotPlan,
    budget: &'a Budget,
    /// What the budget will have spent when it is time to give up.
    limit: u64,
    goal: JoinGoal,
    reader: TermReader<'a>,
    rng: Rng,
    /// For each slot. Those of a group are alike.
    criteria: Vec<Criteria<'a>>,
    /// The slot that must be filled from a set.
    focus: Option<(usize, &'a EntitySet)>,
    scratch: CandidateScratch,
    members: [EntityId; MOST_SLOTS],
    bounds: score_bounds::ScoreBounds<'a>,
    casts: Vec<Cast>,
    role_members: members::RoleMembers,
}

impl<'a> CastJoin<'a> {
    /// `None` if this is no problem for it.
    pub fn new(problem: &'a CastProblem<'a>, goal: JoinGoal, budget: &'a Budget) -> Option<Self> {
        Self::with_plan(problem, problem.pattern.slot_plan().filter(|_| can_join(problem, goal))?, goal, budget)
    }

    fn with_plan(
        problem: &'a CastProblem<'a>,
        slot_plan: &'a SlotPlan,
        goal: JoinGoal,
        budget: &'a Budget,
    ) -> Option<Self> {
        let first_slot = |role| slot_plan.slots.iter().position(|slot| slot.role == role);
        let focus = match problem.focus {
            Some((role, among)) => Some((first_slot(role)?, among)),
            None => None,
        };

        let (slots, world) = (slot_plan.slots.len(), problem.world);
        budget.spend(4 * slots as u64);
        let reader = TermReader::new(problem, budget);
        let criteria = |slot: usize| {
            let within = focus.filter(|(focused, _)| *focused == slot).map(|(_, among)| among);
            Criteria::new(problem, slot_plan.slots[slot].role, within, |condition| reader.active[condition])
        };
        Some(Self {
            problem,
            plan: problem.pattern.plan(),
            slot_plan,
            budget,
            limit: budget.spent()
                + (budget.left() / 4).min(WORK_LIMIT.0 + WORK_LIMIT.1 * world.everyone().len() as u64),
            goal,

            rng: Rng::new(problem.seed),
            criteria: (0..slots).map(criteria).collect(),
            reader,
            focus,
            scratch: CandidateScratch::take(slots, world.numbered()).with_blocks(slots),
            members: [EntityId::NOBODY; MOST_SLOTS],
            bounds: Default::default(),
            casts: Vec::new(),
            role_members: Default::default(),
        })
    }

    fn run(&mut self) -> Result<Solution, Solution> {
        let may_hold = !self.problem.is_contradictory() && self.reader.constants_hold();
        let levels = may_hold.then(|| self.choose_order(self.focus.map(|(slot, _)| slot))).flatten();
        let flow = levels.as_ref().map_or(ControlFlow::Continue(0), |levels| self.descend(levels, 0, 0.0));
        // Once the budget is spent, tests are cut short and nothing that they say counts.
        let complete = flow.is_continue() && !self.budget.is_spent();
        let order =
            levels.filter(|_| self.goal != JoinGoal::Exists).map_or_else(Vec::new, |levels| self.order_of(&levels));
        let (finished, casts) = (complete || self.has_enough(), std::mem::take(&mut self.casts));
        let trace = SolveTrace { order, ..SolveTrace::default() };
        let solution = Solution { count: casts.len() as u64, casts, complete, work: 0, trace };
        if finished { Ok(solution) } else { Err(solution) }
    }

    fn has_enough(&self) -> bool {
        match self.goal {
            JoinGoal::Exists | JoinGoal::Any => !self.casts.is_empty(),
            JoinGoal::List(most) => self.casts.len() >= most,
            JoinGoal::Best | JoinGoal::Members(_) => false,
        }
    }

    /// The present members, with no score.
    fn cast(&self) -> Cast {
        let mut members = vec![Members::new(); self.problem.seats.len()];
        self.slot_plan.slots.iter().zip(self.members).for_each(|(slot, member)| members[slot.role].push(member));
        self.budget.spend(members.len() as u64);
        Cast::of(members)
    }

    fn keep_cast(&mut self) {
        let mut cast = self.cast();
        cast.score = verify::score(self.problem, &cast, self.budget);
        if !self.budget.is_spent() {
            self.casts.truncate(if self.goal == JoinGoal::Best { 0 } else { usize::MAX });
            self.casts.push(cast);
        }
    }
}

impl Drop for CastJoin<'_> {
    fn drop(&mut self) {
        self.scratch.give_back();
    }
}

/// Whether the casts that are wanted are those of required members, none of whom is given.
fn can_join(problem: &CastProblem, goal: JoinGoal) -> bool {
    let (roles, plan, rules) = (problem.pattern.roles(), problem.pattern.plan(), problem.rules);
    let has_room = |role: usize| roles[role].min < roles[role].max;
    let any_has_room = || (0..roles.len()).any(has_room);
    // A cast that the rules turn down may be allowed once it is larger.
    let may_need_more = rules.cooldowns().iter().any(|of| !of.each && of.roles.iter().copied().any(has_room))
        || rules.may_refuse() && any_has_room();
    // Only `search` draws on the index of texts, without which a whole world would be walked.
    let needs_texts = problem.focus.is_none() && plan.roles.iter().any(|role| !role.texts.is_empty());
    problem.is_as_written()
        && problem.seats.iter().all(|seats| seats.pins.is_empty())
        && !may_need_more
        && !needs_texts
        && (goal != JoinGoal::Best || plan.shared_scores.is_empty() && !any_has_room())
}
