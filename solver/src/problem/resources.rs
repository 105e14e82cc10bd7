//! What casts that start together may not share, and who is available once some of it is claimed.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use world_model::{EntityId, EntitySet};

use crate::{Access, Cast, CastProblem, Cooldown, Members};

/// Something that only one of the casts that start together may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CastResource {
    Entity(EntityId),
    /// A cooldown's id, and the members that it counts.
    Cooldown(u64, SmallVec<[EntityId; 4]>),
    /// A whole cast of one of the problems.
    Cast(usize, Vec<Members>),
}

pub(crate) type CastResources = FxHashSet<CastResource>;

impl CastResource {
    /// Calls `visit` with all that a cast claims.
    pub fn each(problem: &CastProblem, cast: &Cast, mut visit: impl FnMut(Self)) {
        let reserves = |role: &usize| problem.pattern.roles()[*role].reserve;
        for role in (0..cast.members.len()).filter(reserves) {
            cast.members[role].iter().for_each(|&member| visit(Self::Entity(member)));
        }
        for cooldown in problem.rules.cooldowns() {
            let members = cast.members_of(&cooldown.roles);
            // A reservation already keeps apart whatever such a cooldown would.
            if !members.is_empty() && cooldown.roles.iter().all(reserves) {
                continue;
            }
            if cooldown.each {
                members.into_iter().for_each(|member| visit(Self::Cooldown(cooldown.id, [member][..].into())));
            } else {
                visit(Self::Cooldown(cooldown.id, members));
            }
        }
    }

    /// Calls `bar` with each role that this resource closes to one entity, whoever else is cast.
    pub fn each_barred(&self, problem: &CastProblem, mut bar: impl FnMut(usize, EntityId)) {
        let roles = problem.pattern.roles();
        match self {
            Self::Entity(entity) => {
                (0..roles.len()).filter(|&role| roles[role].reserve).for_each(|role| bar(role, *entity))
            }
            Self::Cooldown(id, members) if members.len() == 1 => {
                let alone =
                    |cooldown: &&Cooldown| cooldown.each || matches!(cooldown.roles[..], [role] if !roles[role].group);
                for cooldown in problem.rules.cooldowns().iter().filter(|cooldown| cooldown.id == *id).filter(alone) {
                    cooldown.roles.iter().for_each(|&role| bar(role, members[0]));
                }
            }
            _ => {}
        }
    }
}

impl<'a> CastProblem<'a> {
    /// Without what other casts have claimed.
    pub(crate) fn without(&self, claimed: &'a CastResources) -> Self {
        let mut problem = Self { live: true, ..self.clone() };
        problem.claimed.extend((!claimed.is_empty()).then_some(claimed));
        problem
    }

    /// Nobody may be taken from a running scene.
    pub(crate) fn free_only(self) -> Self {
        Self { free_only: true, ..self }
    }

    /// As `free_only`, but for the roles that have `take`.
    pub(crate) fn taking(self) -> Self {
        Self { free_only: true, takes_optional: true, ..self }
    }

    fn must_be_free(&self, role: usize) -> bool {
        self.free_only && !(self.takes_optional && self.pattern.roles()[role].take)
    }

    pub(crate) fn claim(&self, cast: &Cast, claimed: &mut CastResources) {
        CastResource::each(self, cast, |resource| _ = claimed.insert(resource));
    }

    pub(crate) fn release(&self, cast: &Cast, claimed: &mut CastResources) {
        CastResource::each(self, cast, |resource| _ = claimed.remove(&resource));
    }

    fn is_claimed(&self, resource: &CastResource) -> bool {
        self.claimed.iter().any(|claimed| claimed.contains(resource))
    }

    /// Sets of those who may not have the role.
    pub(crate) fn barred(&self, role: usize) -> SmallVec<[&'a EntitySet; 2]> {
        let mut barred = self.rules.barred(role);
        if self.must_be_free(role) {
            barred.extend(self.rules.taken(role));
        }
        barred
    }

    pub(crate) fn access(&self, role: usize, entity: EntityId) -> Access {
        let counts = |cooldown: &&Cooldown| cooldown.each && cooldown.roles.contains(&role);
        let cooling = |cooldown: &Cooldown| self.is_claimed(&CastResource::Cooldown(cooldown.id, [entity][..].into()));
        let reserved = || self.pattern.roles()[role].reserve && self.is_claimed(&CastResource::Entity(entity));
        if !self.claimed.is_empty() && (reserved() || self.rules.cooldowns().iter().filter(counts).any(cooling)) {
            return Access::Barred;
        }
        match self.rules.access(role, entity) {
            Access::Taken if self.must_be_free(role) => Access::Barred,
            access => access,
        }
    }

    #[inline]
    pub(crate) fn bars(&self, role: usize, entity: EntityId) -> bool {
        self.live && self.access(role, entity) == Access::Barred
    }

    pub(crate) fn may_take(&self) -> bool {
        !self.free_only && self.rules.may_take()
    }

    /// Whether these members, in any order, are on the cooldown.
    pub(crate) fn is_cooling(&self, index: usize, members: impl Iterator<Item = EntityId>) -> bool {
        let mut members: Members = members.collect();
        members.sort_unstable();
        let claimed = || self.is_claimed(&CastResource::Cooldown(self.rules.cooldowns()[index].id, members.clone()));
        !self.claimed.is_empty() && claimed() || self.rules.cooling(index, &members)
    }
}
