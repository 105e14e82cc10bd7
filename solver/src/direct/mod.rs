//! The everyday engine, for patterns whose conditions are all about single members. It seats the required members in one
//! order, each drawn from an index of those before, as a database would join tables.
//!
//! A failure says which earlier seats it depended on. The search jumps back to the latest of those, and whoever fails by
//! itself is never tried in that seat again. It has no other means, so it gives up early, and `search` takes over.

mod bound;
mod descent;
mod level;
mod route;
mod sheet;
mod slots;

use std::ops::ControlFlow;

use sheet::Sheet;
use world_model::{EntityId, Rng};

use crate::budget::Budget;
use crate::criteria::Criteria;
use crate::plan::{MOST_SLOTS, Outline, Plan};
use crate::solution::Course;
use crate::stretch::Stretch;
use crate::term::Reader;
use crate::{Cast, Members, Problem, verify};

/// The work after which it gives up: this much, and so much more for each entity.
const PATIENCE: (u64, u64) = (20_000, 40);

/// Which casts of required members are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Whether there is one. Which is found does not depend on the seed.
    Exists,
    Any,
    Best,
    /// So many at most, each once.
    List(usize),
}

#[derive(Default)]
pub(crate) struct Found {
    pub casts: Vec<Cast>,
    /// Whether no other is wanted: there is none, or for `Best` no better one.
    pub exhausted: bool,
    /// Whether the search stopped short of its goal.
    pub gave_up: bool,
    pub course: Course,
}

pub(crate) struct Direct<'a> {
    problem: &'a Problem<'a>,
    plan: &'a Plan,
    outline: &'a Outline,
    budget: &'a Budget,
    /// What the budget will have spent when it is time to give up.
    limit: u64,
    goal: Goal,
    reader: Reader<'a>,
    rng: Rng,
    /// For each slot. Those of a group are alike.
    criteria: Vec<Criteria<'a>>,
    /// The slot that must be filled from a stretch.
    focus: Option<(usize, Stretch)>,
    sheet: Sheet,
    members: [EntityId; MOST_SLOTS],
    bounds: bound::Bounds<'a>,
    found: Found,
}

impl<'a> Direct<'a> {
    /// `None` if this is no problem for it.
    pub fn new(problem: &'a Problem<'a>, goal: Goal, budget: &'a Budget) -> Option<Self> {
        let outline = problem.pattern.outline().filter(|_| suits(problem, goal))?;
        let first_slot = |role| outline.slots.iter().position(|slot| slot.role == role);
        let focus = match problem.focus {
            Some((role, stretch)) => Some((first_slot(role)?, stretch)),
            None => None,
        };
        let active = |condition| !problem.waives(condition);
        let (slots, world) = (outline.slots.len(), problem.world);
        budget.spend(4 * slots as u64);
        Some(Self {
            problem,
            plan: problem.pattern.plan(),
            outline,
            budget,
            limit: budget.spent() + (budget.left() / 4).min(PATIENCE.0 + PATIENCE.1 * world.everyone().len() as u64),
            goal,
            reader: Reader::new(problem, budget),
            rng: Rng::new(problem.seed),
            criteria: outline.slots.iter().map(|slot| Criteria::new(problem, slot.role, active)).collect(),
            focus,
            sheet: Sheet::take(slots, world.numbered()),
            members: [EntityId::NOBODY; MOST_SLOTS],
            bounds: Default::default(),
            found: Found::default(),
        })
    }

    pub fn run(&mut self) -> Found {
        let (plan, problem) = (self.plan, self.problem);
        let mut constants = plan.constant.iter().map(|&clause| &plan.clauses[clause]);
        let may_hold = !problem.is_contradictory()
            && constants.all(|clause| problem.waives(clause.condition) || self.reader.holds(&clause.test));
        let route = may_hold.then(|| self.route()).flatten();
        let flow = route.as_ref().map_or(ControlFlow::Continue(0), |route| self.descend(route, 0, 0.0));
        // Once the budget is spent, tests are cut short and nothing that they say counts.
        self.found.exhausted = flow.is_continue() && !self.budget.is_spent();
        self.found.gave_up = !self.found.exhausted && !self.has_enough();
        self.found.course.order =
            route.filter(|_| self.goal != Goal::Exists).map_or_else(Vec::new, |route| self.order_of(&route));
        std::mem::take(&mut self.found)
    }

    fn has_enough(&self) -> bool {
        match self.goal {
            Goal::Exists | Goal::Any => !self.found.casts.is_empty(),
            Goal::List(most) => self.found.casts.len() >= most,
            Goal::Best => false,
        }
    }

    /// The present members, with no score.
    fn cast(&self) -> Cast {
        let mut members = vec![Members::new(); self.problem.seats.len()];
        self.outline.slots.iter().zip(self.members).for_each(|(slot, member)| members[slot.role].push(member));
        self.budget.spend(members.len() as u64);
        Cast::of(members)
    }

    fn keep_cast(&mut self) {
        let mut cast = self.cast();
        cast.score = verify::score(self.problem, &cast, self.budget);
        if !self.budget.is_spent() {
            self.found.casts.truncate(if self.goal == Goal::Best { 0 } else { usize::MAX });
            self.found.casts.push(cast);
        }
    }
}

impl Drop for Direct<'_> {
    fn drop(&mut self) {
        self.sheet.give_back();
    }
}

/// Whether the casts that are wanted are those of required members, none of whom is given.
fn suits(problem: &Problem, goal: Goal) -> bool {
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
        && (goal != Goal::Best || plan.shared_scores.is_empty() && !any_has_room())
}
