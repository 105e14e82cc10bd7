use smallvec::SmallVec;
use world_model::EntityId;

/// Those who have one role.
pub type Members = SmallVec<[EntityId; 4]>;

/// Entities bound to a pattern's roles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cast {
    /// For each role, its members in creation order.
    pub members: Vec<Members>,
    pub score: f64,
}

impl Cast {
    /// With no score yet.
    pub(crate) fn of(mut members: Vec<Members>) -> Self {
        members.iter_mut().for_each(|members| members.sort_unstable());
        Self { members, score: 0.0 }
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityId> + '_ {
        self.members.iter().flatten().copied()
    }

    /// Each member, with its role.
    pub(crate) fn seats(&self) -> impl Iterator<Item = (usize, EntityId)> + '_ {
        self.members.iter().enumerate().flat_map(|(role, members)| members.iter().map(move |&member| (role, member)))
    }

    /// All who hold one of these roles, in creation order.
    pub(crate) fn members_of(&self, roles: &[usize]) -> Members {
        let mut members: SmallVec<_> = roles.iter().flat_map(|&role| &self.members[role]).copied().collect();
        members.sort_unstable();
        members
    }
}
