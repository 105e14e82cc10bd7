//! Everyone who has a role in some cast, in one pass: whoever is found is shut out of the slot, as if it had failed.

use std::ops::ControlFlow::Continue;

use world_model::EntityId;

use super::backtrack::Backjump;
use super::level::{Level, LevelSource};
use super::{CastJoin, JoinGoal};
use crate::budget::Budget;
use crate::pattern::plan::SlotPlan;
use crate::{CastProblem, Role};

/// For each of some seats, its role, and by the number of each member of the role in question, who sits there in a cast
/// with that member.
pub(crate) type Partners = Vec<(usize, Vec<EntityId>)>;

#[derive(Default)]
pub(crate) struct RoleMembers {
    pub found: Vec<EntityId>,
    /// Those who may have a cast though they are not `found`.
    pub unsure: Vec<EntityId>,
    /// Those that were given, and then one for each slot.
    pub partners: Partners,
}

/// Which of the candidates have the role in a cast that takes none of their `partners` so far. The problem has no
/// rules, and some of its roles may have no seats. `None` if it is no problem for the join.
pub(crate) fn members(
    problem: &CastProblem,
    role: usize,
    candidates: &[EntityId],
    partners: &mut Partners,
    budget: &Budget,
) -> Option<RoleMembers> {
    let seated = problem.pattern.roles().iter().zip(&problem.seats);
    let roles: Vec<_> = seated.map(|(role, seats)| Role { min: seats.min, ..role.clone() }).collect();
    let has_nobody = problem.seats.iter().all(|seats| seats.pins.is_empty() && seats.kept.is_empty());
    let slot_plan = SlotPlan::new(problem.pattern.plan(), &roles).filter(|_| has_nobody)?;
    let slot = slot_plan.slots.iter().position(|slot| slot.role == role)?;
    let mut join = CastJoin::with_plan(problem, &slot_plan, JoinGoal::Members(slot), budget)?;
    join.limit = budget.spent() + budget.left() - budget.left() / 4;
    let numbered = candidates.iter().max().map_or(0, |last| last.index() + 1);
    budget.spend((slot_plan.slots.len() * numbered / 64) as u64);
    partners.extend(slot_plan.slots.iter().map(|slot| (slot.role, vec![EntityId::NOBODY; numbered])));
    join.role_members.partners = std::mem::take(partners);
    if join.find_members(slot, candidates).is_break() || budget.is_spent() {
        join.role_members.unsure = candidates.into();
    }
    Some(std::mem::take(&mut join.role_members))
}

impl<'a> CastJoin<'a> {
    fn find_members(&mut self, slot: usize, candidates: &[EntityId]) -> Backjump {
        let Some(free) = self.reader.constants_hold().then(|| self.member_order(slot, None)).flatten() else {
            return Continue(0);
        };
        let all_drawn = free[1..].iter().all(|level| !matches!(level.draw, LevelSource::Everyone));
        if all_drawn
            && free.get(1).is_some_and(|next| next.slot == slot)
            && 4 * self.criteria[free[0].slot].most() < candidates.len()
        {
            return self.descend(&free, 0, 0.0);
        }
        let Some(levels) = self.member_order(slot, Some(slot)) else { return Continue(0) };
        let beside = levels.get(1).and_then(|next| self.others_beside(slot, next));
        for &candidate in candidates {
            self.spend(1)?;
            if self.is_open_to(slot, candidate) {
                let found = self.role_members.found.len();
                self.members[slot] = candidate;
                self.descend(&levels, 1, 0.0)?;
                self.shut(slot, candidate);
                if self.role_members.found.len() > found && beside.is_some() {
                    self.descend(beside.as_slice(), 0, 0.0)?;
                }
            }
        }
        Continue(0)
    }

    fn member_order(&mut self, slot: usize, first: Option<usize>) -> Option<Vec<Level<'a>>> {
        let mut levels = self.choose_order(first)?;
        // The slot is for any member of a group, not only its first.
        levels.iter_mut().filter(|level| level.slot == slot + 1).for_each(|level| level.follows = 0);
        Some(levels)
    }

    /// Where `next` asks a costly index, as for who is near, asking it the other way round gives many members for one cast.
    fn others_beside(&self, slot: usize, next: &Level) -> Option<Level<'a>> {
        let condition =
            next.lookup.filter(|_| matches!(next.draw, LevelSource::Index(..) | LevelSource::Near(..)))?.condition;
        let lookup = self.slot_plan.slots[slot].lookups.iter().find(|lookup| lookup.condition == condition)?;
        Some(self.level(slot, Some(lookup), ((1 << self.slot_plan.slots.len()) - 1) & !(1 << slot)))
    }

    /// Every slot is filled.
    pub(super) fn keep_member(&mut self, slot: usize) -> Backjump {
        let (member, slots) = (self.members[slot], self.slot_plan.slots.len());
        let RoleMembers { found, unsure, partners } = &mut self.role_members;
        let given = partners.len() - slots;
        let (given, own) = partners.split_at_mut(given);
        let is_taken =
            |other: &usize| given.iter().any(|(_, of)| of.get(member.index()) == Some(&self.members[*other]));
        if let Some(taken) = (0..slots).find(is_taken) {
            unsure.extend((unsure.last() != Some(&member)).then_some(member));
            return Continue(1 << slot | 1 << taken);
        }
        // One beyond the last candidate is of no interest.
        if member.index() < own[slot].1.len() {
            own.iter_mut().zip(self.members).for_each(|((_, of), partner)| of[member.index()] = partner);
            found.push(member);
        }
        Continue(1 << slot)
    }
}
