//! Rules made stricter for one search.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use world_model::{EntityId, EntitySet, Time};

use crate::{Access, Cast, Cooldown, Members, Problem, Rules};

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
    /// Calls `resource` with all that a cast claims.
    pub fn each(problem: &Problem, cast: &Cast, mut resource: impl FnMut(Self)) {
        let reserves = |role: &usize| problem.pattern.roles()[*role].reserve;
        for role in (0..cast.members.len()).filter(reserves) {
            cast.members[role].iter().for_each(|&member| resource(Self::Entity(member)));
        }
        for cooldown in problem.rules.cooldowns() {
            let members = cast.members_of(&cooldown.roles);
            // A reservation already keeps apart whatever such a cooldown would.
            if !members.is_empty() && cooldown.roles.iter().all(reserves) {
                continue;
            }
            if cooldown.each {
                members.into_iter().for_each(|member| resource(Self::Cooldown(cooldown.id, [member][..].into())));
            } else {
                resource(Self::Cooldown(cooldown.id, members));
            }
        }
    }

    /// Calls `bar` with each role that this claim closes to one entity, whoever else is cast.
    pub fn each_barred(&self, problem: &Problem, mut bar: impl FnMut(usize, EntityId)) {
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

/// A problem's rules, less what other casts have claimed.
pub(crate) struct Narrowed<'a> {
    pub problem: &'a Problem<'a>,
    pub claimed: &'a CastResources,
    /// Nobody may be taken from a running scene.
    pub free_only: bool,
}

impl<'a> Narrowed<'a> {
    pub fn problem(&'a self) -> Problem<'a> {
        Problem { rules: self, live: true, ..self.problem.clone() }
    }
}

impl Rules for Narrowed<'_> {
    fn pool(&self, role: usize) -> Option<&EntitySet> {
        self.problem.rules.pool(role)
    }

    fn barred(&self, role: usize) -> SmallVec<[&EntitySet; 2]> {
        let mut barred = self.problem.rules.barred(role);
        if self.free_only {
            barred.extend(self.problem.rules.taken(role));
        }
        barred
    }

    fn taken(&self, role: usize) -> Option<&EntitySet> {
        self.problem.rules.taken(role)
    }

    fn access(&self, role: usize, entity: EntityId) -> Access {
        let counts = |cooldown: &&Cooldown| cooldown.each && cooldown.roles.contains(&role);
        let cooling =
            |cooldown: &Cooldown| self.claimed.contains(&CastResource::Cooldown(cooldown.id, [entity][..].into()));
        let reserved =
            self.problem.pattern.roles()[role].reserve && self.claimed.contains(&CastResource::Entity(entity));
        if reserved || self.cooldowns().iter().filter(counts).any(cooling) {
            return Access::Barred;
        }
        match self.problem.rules.access(role, entity) {
            Access::Taken if self.free_only => Access::Barred,
            access => access,
        }
    }

    fn may_take(&self) -> bool {
        !self.free_only && self.problem.rules.may_take()
    }

    fn cooldowns(&self) -> &[Cooldown] {
        self.problem.rules.cooldowns()
    }

    fn cooling(&self, index: usize, members: &[EntityId]) -> bool {
        self.claimed.contains(&CastResource::Cooldown(self.cooldowns()[index].id, members.into()))
            || self.problem.rules.cooling(index, members)
    }

    fn refuses(&self, cast: &Cast) -> bool {
        self.problem.rules.refuses(cast)
    }

    fn may_refuse(&self) -> bool {
        self.problem.rules.may_refuse()
    }

    fn last_cast(&self, entity: EntityId) -> Option<Time> {
        self.problem.rules.last_cast(entity)
    }
}
