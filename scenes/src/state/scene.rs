use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::{EntityId, Name, OrdSet, Pos, Reads, Time, Value};

use crate::spec::{Phase, Situation, namesake};

/// Members by role. A prop stands at the same index as its holder.
pub(crate) type CastMembers = Vec<solver::Members>;

/// Those of `members` who are not among `others`, in their order. It is quickest where the two differ in one place.
pub(crate) fn missing_from(members: &[EntityId], others: &[EntityId]) -> solver::Members {
    let start = members.iter().zip(others).take_while(|(a, b)| a == b).count();
    let (members, others) = (&members[start..], &others[start..]);
    let end = members.iter().rev().zip(others.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut others = solver::Members::from_slice(&others[..others.len() - end]);
    others.sort_unstable();
    members[..members.len() - end].iter().copied().filter(|member| others.binary_search(member).is_err()).collect()
}

/// The same for whole casts, each with its role.
pub(crate) fn missing_by_role(members: &CastMembers, others: &CastMembers) -> Vec<(usize, EntityId)> {
    let missing = members.iter().zip(others).map(|(members, others)| missing_from(members, others));
    missing.enumerate().flat_map(|(role, missing)| missing.into_iter().map(move |member| (role, member))).collect()
}

/// A situation being played. Its variables are on the world's board of the same number.
#[derive(Clone)]
pub(crate) struct Scene {
    pub number: u64,
    pub situation: Arc<Situation>,
    pub members: Arc<CastMembers>,
    pub progress: SceneProgress,
    /// The id and the `roles` of its first event, for later ones to share.
    pub told: Option<(Name, EventRoles)>,
}

pub(crate) type EventRoles = Arc<Vec<(Name, Value)>>;

/// The part of a scene that is stored as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SceneProgress {
    pub priority: i64,
    pub started: Time,
    /// A position in the spec of the scene's own edition.
    pub phase: usize,
    pub phase_began: Time,
    /// How many phases it has entered, which keys its draws.
    pub entered: u64,
    /// Those whose trees have yet to succeed.
    pub playing: OrdSet<EntityId>,
    /// Whether the phase's effects have run.
    pub done: bool,
    /// Those who were lost and may not come back, each with the last instant at which that is so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<(EntityId, Time)>,
    /// Since when an exit's condition has held or a `keep` has not, by its path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub since: BTreeMap<Name, Time>,
    /// The paths of the situation's exits that have fired.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fired: Vec<Name>,
    /// Who last had the floor, by the name of the turn.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub floors: BTreeMap<Name, EntityId>,
    /// The deadline, once a default time-out has been put off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extended: Option<Time>,
    /// How often it has been put off.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub extensions: u32,
    /// How often it has come back to each phase that it has left.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub returns: BTreeMap<usize, u32>,
    /// Those who came into this phase after the time-out was put off. It is not put off for them.
    #[serde(default, skip_serializing_if = "OrdSet::is_empty")]
    pub late: OrdSet<EntityId>,
    /// The paths of the exits for whose `for` it has been put off in this phase.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub awaited: Vec<Name>,
    /// Those who were made for it, each with its role.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made: Vec<(usize, EntityId)>,
    /// For each role with a mark: what its marks are measured from in this phase, and in which direction.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub anchors: BTreeMap<usize, (Pos, f64)>,
    pub next_join: Time,
    #[serde(default, skip_serializing_if = "Reads::is_empty")]
    pub reads: Reads,
    pub due: Time,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl SceneProgress {
    /// Before it goes from its present phase to this one.
    pub fn note_entry(&mut self, phase: usize) {
        self.returns.entry(self.phase).or_default();
        self.returns.entry(phase).and_modify(|returns| *returns = returns.saturating_add(1));
        self.late.clear();
        self.awaited.clear();
    }
}

impl Scene {
    /// `None` only for a situation without phases.
    pub fn phase(&self) -> Option<&Phase> {
        self.situation.phases.get(self.progress.phase)
    }

    pub fn deadline(&self) -> Time {
        self.progress.extended.unwrap_or(self.progress.started + self.situation.timeout)
    }

    /// A copy of the scene that would not take these in as replacements.
    pub fn barring(&self, entities: impl Iterator<Item = EntityId>) -> Self {
        let mut scene = self.clone();
        scene.progress.gone.extend(entities.map(|entity| (entity, Time::NEVER)));
        scene
    }

    /// Every member with its role.
    pub fn cast(&self) -> impl Iterator<Item = (usize, EntityId)> + '_ {
        self.members.iter().enumerate().flat_map(|(role, members)| members.iter().map(move |member| (role, *member)))
    }

    /// An entity's role and its index there.
    pub fn position(&self, entity: EntityId) -> Option<(usize, usize)> {
        let find = |(role, members): (usize, &solver::Members)| {
            Some((role, members.iter().position(|member| *member == entity)?))
        };
        self.members.iter().enumerate().find_map(find)
    }

    /// The same for several, in one pass.
    pub fn positions(&self, entities: impl Iterator<Item = EntityId>) -> BTreeMap<EntityId, (usize, usize)> {
        let mut wanted: Vec<_> = entities.collect();
        wanted.sort_unstable();
        let mut found = BTreeMap::new();
        for (role, members) in self.members.iter().enumerate() {
            let places = members.iter().enumerate().filter(|(_, member)| wanted.binary_search(member).is_ok());
            found.extend(places.map(|(index, member)| (*member, (role, index))));
        }
        found
    }

    /// The members of a role of some edition of its situation; none if its own edition lacks the role.
    pub fn members_as(&self, situation: &Situation, role: usize) -> &[EntityId] {
        namesake(situation.role_names(), role, self.situation.role_names()).map_or(&[], |role| &self.members[role])
    }
}
