//! What every engine is asked: a pattern in a world, under rules. `verify` has the last word on a cast of it.

mod rank;
mod resources;
mod rules;
pub(crate) mod verify;

pub(crate) use rank::CastRank;
pub(crate) use resources::{CastResource, CastResources};
use rules::NoRules;
pub use rules::{Access, Blocker, Cooldown, Obstacle, Rules};
use smallvec::SmallVec;
use world_model::{EntityId, EntitySet, Value, World};

use crate::{Cast, Pattern, Role};

/// A pattern to be cast in a world.
#[derive(Clone)]
pub struct CastProblem<'a> {
    pub(crate) pattern: &'a Pattern,
    pub(crate) world: &'a World,
    pub(crate) given: &'a [Value],
    /// The engines ask `access`, `barred`, `may_take` and `is_cooling` of the problem, which adds the next two.
    pub(crate) rules: &'a dyn Rules,
    pub(crate) claimed: Vec<&'a CastResources>,
    pub(crate) free_only: bool,
    pub(crate) takes_optional: bool,
    /// The pins of groups that other roles are among. No engine knows of them: see `ways_to_pin`.
    pub(crate) group_pins: Vec<(usize, EntityId)>,
    /// Whether there are rules.
    pub(crate) live: bool,
    pub(crate) seed: u64,
    pub(crate) seats: Vec<RoleSeats>,
    pub(crate) focus: Option<(usize, &'a EntitySet)>,
    pub(crate) trusts_kept: bool,
    /// For each condition, whether it is left out. Empty if none is.
    pub(crate) waived: Vec<bool>,
}

/// How many members a role takes, and whom it has to begin with.
#[derive(Clone, Default)]
pub(crate) struct RoleSeats {
    pub min: usize,
    pub max: usize,
    pub kept: SmallVec<[EntityId; 4]>,
    pub pins: SmallVec<[EntityId; 4]>,
}

impl<'a> CastProblem<'a> {
    /// The pattern alone, with no rules.
    pub fn new(pattern: &'a Pattern, world: &'a World) -> Self {
        let seats =
            pattern.roles().iter().map(|role| RoleSeats { min: role.min, max: role.max, ..RoleSeats::default() });

        Self {
            pattern,
            world,
            given: &[],
            rules: &NoRules,
            claimed: Vec::new(),
            free_only: false,
            takes_optional: false,
            group_pins: Vec::new(),
            live: false,
            seed: 0,
            seats: seats.collect(),
            focus: None,
            trusts_kept: false,
            waived: Vec::new(),
        }
    }

    /// The values of the slots of the scope that the pattern was read in.
    #[must_use]
    pub fn given(self, given: &'a [Value]) -> Self {
        Self { given, ..self }
    }

    #[must_use]
    pub fn rules(self, rules: &'a dyn Rules) -> Self {
        Self { rules, live: true, ..self }
    }

    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The role must include this entity, which must suit it like any other.
    #[must_use]
    pub fn pin(mut self, role: usize, entity: EntityId) -> Self {
        if self.pattern.roles()[role].inner.is_empty() {
            return self.pin_exactly(role, entity);
        }
        self.group_pins.push((role, entity));
        self
    }

    /// The problems in which each pin of a group is the group's own, or that of one role among it; and whether those are all.
    pub(crate) fn ways_to_pin(&self) -> (Vec<Self>, bool) {
        const MOST_WAYS: usize = 256;
        let (mut ways, mut are_all) = (vec![Self { group_pins: Vec::new(), ..self.clone() }], true);
        for &(group, entity) in &self.group_pins {
            let roles = || [group].into_iter().chain(self.pattern.roles()[group].inner.iter().copied());
            let further = |way: Self| {
                let given = |role: usize| way.seats[role].pins.iter().chain(&way.seats[role].kept);
                if roles().any(|role| given(role).any(|other| *other == entity)) {
                    return vec![way];
                }
                let open: Vec<_> = roles().filter(|role| given(*role).count() < way.seats[*role].max).collect();
                (if open.is_empty() { vec![group] } else { open })
                    .into_iter()
                    .map(|role| way.clone().pin_exactly(role, entity))
                    .collect()
            };
            ways = ways.into_iter().flat_map(further).collect();
            are_all &= ways.len() <= MOST_WAYS;
            ways.truncate(MOST_WAYS);
        }
        (ways, are_all)
    }

    fn pin_exactly(mut self, role: usize, entity: EntityId) -> Self {
        let seats = &mut self.seats[role];
        if !seats.pins.contains(&entity) && !seats.kept.contains(&entity) {
            seats.pins.push(entity);
        }
        self
    }

    /// The role has these members already. Conditions apply to them, but kind, tags and rules do not.
    #[must_use]
    pub fn keep(mut self, role: usize, members: &[EntityId]) -> Self {
        let seats = &mut self.seats[role];
        seats.pins.retain(|pin| !members.contains(pin));
        for &member in members {
            if !seats.kept.contains(&member) {
                seats.kept.push(member);
            }
        }
        self
    }

    /// The role has these members and no others, whatever its `count`. If that leaves a single role empty, the
    /// conditions that name it are dropped.
    #[must_use]
    pub fn close(self, role: usize, members: &[EntityId]) -> Self {
        self.keep(role, members).resize(role, members.len(), members.len())
    }

    /// Overrides a role's `count`. A single role takes one member at most.
    #[must_use]
    pub fn resize(mut self, role: usize, min: usize, max: usize) -> Self {
        let single = !self.pattern.roles()[role].group;
        (self.seats[role].min, self.seats[role].max) = if single { (max.min(1), max.min(1)) } else { (min, max) };
        self
    }

    /// At least one of the role's members must be in this set, such as a district.
    #[must_use]
    pub fn focus(self, role: usize, among: &'a EntitySet) -> Self {
        Self { focus: Some((role, among)), ..self }
    }

    /// Drops the conditions that are only about closed roles, and lets a group's own be about its newcomers only.
    #[must_use]
    pub fn trust_kept(self) -> Self {
        Self { trusts_kept: true, ..self }
    }

    /// With a cast's members kept, so that only optional ones are left to choose.
    pub(crate) fn beside(&self, cast: &Cast) -> Self {
        let mut seated = self.clone();
        for (seats, members) in seated.seats.iter_mut().zip(&cast.members) {
            (seats.kept, seats.pins) = (members[..].into(), Default::default());
        }
        seated
    }

    pub(crate) fn without_rules(&self) -> Self {
        Self { rules: &NoRules, live: false, ..self.clone() }
    }

    /// With only these conditions.
    pub(crate) fn only(&self, conditions: &[usize]) -> Self {
        let mut waived = vec![true; self.pattern.conditions().len()];
        conditions.iter().for_each(|&condition| waived[condition] = false);
        Self { waived, ..self.clone() }
    }

    fn is_closed(&self, role: usize) -> bool {
        self.seats[role].kept.len() == self.seats[role].max
    }

    /// Whether a condition is in force.
    #[inline]
    pub(crate) fn tests(&self, condition: usize) -> bool {
        let roles = &self.pattern.conditions()[condition].roles;
        let vacant = |&role: &usize| self.seats[role].max == 0 && !self.pattern.roles()[role].group;
        let trusted = self.trusts_kept && roles.iter().all(|&role| self.is_closed(role));
        !(trusted || self.waived.get(condition) == Some(&true) || roles.iter().any(vacant))
    }

    /// For each condition, whether it is in force.
    pub(crate) fn active_conditions(&self) -> SmallVec<[bool; 16]> {
        let count = self.pattern.conditions().len();
        // Nearly always all are, and every cast would pay for asking about each.
        if !self.trusts_kept && self.waived.is_empty() && self.seats.iter().all(|seats| seats.max > 0) {
            return SmallVec::from_elem(true, count);
        }
        (0..count).map(|condition| self.tests(condition)).collect()
    }

    /// The conditions in force.
    pub(crate) fn conditions(&self) -> Vec<usize> {
        (0..self.pattern.conditions().len()).filter(|&condition| self.tests(condition)).collect()
    }

    /// Whether a role's own condition is not asked of its kept members.
    pub(crate) fn excuses_kept(&self, condition: usize) -> bool {
        let condition = &self.pattern.conditions()[condition];
        self.trusts_kept
            && condition
                .owner
                .is_some_and(|owner| condition.roles.iter().all(|&role| role == owner || self.is_closed(role)))
    }

    /// Whether nothing tells roles apart that the pattern does not.
    pub(crate) fn is_plain(&self) -> bool {
        let untouched = |seats: &RoleSeats| seats.kept.is_empty() && seats.pins.is_empty() && seats.max > 0;
        !self.live && self.focus.is_none() && self.waived.is_empty() && self.seats.iter().all(untouched)
    }

    /// Whether each role has the seats that the pattern gives it, and no kept members.
    pub(crate) fn is_as_written(&self) -> bool {
        let as_written = |(seats, role): (&RoleSeats, &Role)| {
            seats.kept.is_empty() && (seats.min, seats.max) == (role.min, role.max)
        };
        !self.trusts_kept && self.seats.iter().zip(self.pattern.roles()).all(as_written)
    }

    /// Whether it has no cast in any world. A search could take very long to see that.
    pub(crate) fn is_contradictory(&self) -> bool {
        self.pattern
            .contradiction()
            .is_some_and(|conditions| conditions.iter().all(|&condition| self.tests(condition)) && self.is_as_written())
    }

    pub(crate) fn has_room(&self, cast: &Cast) -> bool {
        self.seats.iter().zip(&cast.members).any(|(seats, members)| members.len() < seats.max)
    }

    /// The cooldowns that a cast is on, each with the members that it counts.
    pub(crate) fn cooling(&self, cast: &Cast) -> impl Iterator<Item = (usize, SmallVec<[EntityId; 4]>)> {
        let of_sets = self.rules.cooldowns().iter().enumerate().filter(|(_, cooldown)| !cooldown.each);
        let counted = of_sets.map(|(index, cooldown)| (index, cast.members_of(&cooldown.roles)));
        counted.filter(|(index, members)| self.is_cooling(*index, members.iter().copied()))
    }

    /// Whether the rules let an entity have a role.
    pub(crate) fn allows(&self, role: usize, entity: EntityId) -> bool {
        self.rules.pool(role).is_none_or(|pool| pool.contains(entity)) && !self.bars(role, entity)
    }

    /// How many entities the smallest cast reserves.
    pub(crate) fn required_reservations(&self) -> usize {
        self.seats.iter().zip(self.pattern.roles()).filter(|(_, role)| role.reserve).map(|(seats, _)| seats.min).sum()
    }
}
