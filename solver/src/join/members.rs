//! Everyone who has a role in some cast, in one pass: whoever is found is shut out of the slot, as if it had failed.

use world_model::EntityId;

use super::{CastJoin, JoinGoal};
use crate::budget::Budget;
use crate::pattern::plan::SlotPlan;
use crate::{Problem, Role};

/// For a problem without rules, some of whose roles may have no seats. An error, with those found so far, if this is no
/// problem for the join or if it gave up.
pub(crate) fn members(problem: &Problem, role: usize, budget: &Budget) -> Result<Vec<EntityId>, Vec<EntityId>> {
    let seated = problem.pattern.roles().iter().zip(&problem.seats);
    let roles: Vec<_> = seated.map(|(role, seats)| Role { min: seats.min, ..role.clone() }).collect();
    let has_nobody = problem.seats.iter().all(|seats| seats.pins.is_empty() && seats.kept.is_empty());
    let slot_plan = SlotPlan::new(problem.pattern.plan(), &roles).filter(|_| has_nobody).ok_or_else(Vec::new)?;
    let slot = slot_plan.slots.iter().position(|slot| slot.role == role).ok_or_else(Vec::new)?;
    let mut join = CastJoin::with_plan(problem, &slot_plan, JoinGoal::Members(slot), budget).ok_or_else(Vec::new)?;
    let complete = join.find_members(slot);
    let found = std::mem::take(&mut join.found);
    if complete { Ok(found) } else { Err(found) }
}

impl CastJoin<'_> {
    fn find_members(&mut self, slot: usize) -> bool {
        let Some(mut levels) = self.reader.constants_hold().then(|| self.choose_order(None)).flatten() else {
            return !self.budget.is_spent();
        };
        // Each way of filling the slots before it is gone through, which is too many unless indexes tie them.
        let before = levels.iter().take_while(|level| level.slot != slot).skip(1);
        if before.count() > 0 && levels[1..].iter().any(|level| level.walks_everyone()) {
            levels = self.choose_order(Some(slot)).unwrap_or(levels);
        }
        // The slot is for any member of a group, not only its first.
        levels.iter_mut().filter(|level| level.slot == slot + 1).for_each(|level| level.follows = 0);
        self.descend(&levels, 0, 0.0).is_continue() && !self.budget.is_spent()
    }
}
