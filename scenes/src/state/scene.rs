use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::{EntityId, Name, Reads, Time, Value};

use crate::spec::{Phase, Situation};

/// Members by role. A prop stands at the same index as its holder.
pub(crate) type Members = Vec<solver::Members>;

/// A situation being played. Its variables are on the world's board of the same number.
#[derive(Clone)]
pub(crate) struct Scene {
    pub number: u64,
    pub situation: Arc<Situation>,
    pub members: Members,
    pub progress: Progress,
    /// The id and the `roles` of its first event, for later ones to share.
    pub told: Option<(Name, Roles)>,
}

pub(crate) type Roles = Arc<Vec<(Name, Value)>>;

/// The part of a scene that is stored as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub priority: i64,
    pub started: Time,
    /// A position in the spec of the scene's own edition.
    pub phase: usize,
    pub phase_began: Time,
    /// How many phases it has entered, which keys its draws.
    pub entered: u64,
    /// Those whose trees have yet to succeed.
    pub playing: solver::Members,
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
    pub next_join: Time,
    #[serde(default, skip_serializing_if = "Reads::is_empty")]
    pub reads: Reads,
    pub due: Time,
}

impl Scene {
    /// `None` only for a situation without phases.
    pub fn phase(&self) -> Option<&Phase> {
        self.situation.phases.get(self.progress.phase)
    }

    pub fn deadline(&self) -> Time {
        self.progress.started + self.situation.timeout
    }

    /// A copy of the scene that would not take these in as understudies.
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

    /// The members of the role of this name; none if this scene's edition lacks it.
    pub fn members_of(&self, role: &str) -> &[EntityId] {
        self.situation.pattern.role(role).map_or(&[], |role| &self.members[role])
    }
}
