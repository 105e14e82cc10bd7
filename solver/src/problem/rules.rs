//! What the running world adds to a pattern: who is available, and which casts are refused.

use serde::Serialize;
use smallvec::SmallVec;
use utoipa::ToSchema;
use world_model::{Change, EntityId, EntitySet, Name, Time, World};

use crate::Cast;

/// Whether an entity may fill a role now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Free,
    /// Only by taking it from a scene of lower priority, and only as a required member.
    Taken,
    Barred,
}

/// Keeps two casts that start together from having the same entities in some roles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cooldown {
    /// Problems that use the same id share the cooldown.
    pub id: u64,
    pub roles: SmallVec<[usize; 8]>,
    /// One shared member is enough to clash, rather than the same set.
    pub each: bool,
}

/// Something that the rules turned down.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle<'a> {
    Entity { role: usize, entity: EntityId },
    Cooldown { index: usize, members: &'a [EntityId] },
    Cast(&'a Cast),
}

/// One reason why a situation that could be cast cannot start now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Blocker {
    /// Stable, such as `held`, `reserved`, `brain`, `dormant`, `schedule`, `cooldown`, `when`, `max_running` or `running`.
    pub reason: String,
    pub message: String,
    pub role: Option<Name>,
    pub entity: Option<Name>,
    /// The name of the sub-brain, schedule, guard or control that is in the way, or the id of an object's user.
    pub holder: Option<Name>,
    /// The scene that is in the way, and its situation.
    pub scene: Option<Name>,
    pub situation: Option<Name>,
    /// The game time at which it ends, where that is known.
    pub until: Option<f64>,
}

impl Blocker {
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into(), ..Self::default() }
    }
}

/// The rules of a live cast. The defaults allow everything.
pub trait Rules {
    /// A set that holds everyone who may fill the role. Nobody outside it is looked at.
    fn pool(&self, _role: usize) -> Option<&EntitySet> {
        None
    }

    /// Sets of those whom `access` bars from the role, so that they need not be asked about one by one.
    fn barred(&self, _role: usize) -> SmallVec<[&EntitySet; 2]> {
        SmallVec::new()
    }

    /// A set of those for whom `access` is not `Free`, beside `barred`.
    fn taken(&self, _role: usize) -> Option<&EntitySet> {
        None
    }

    fn access(&self, _role: usize, _entity: EntityId) -> Access {
        Access::Free
    }

    /// False if `access` never says `Taken`.
    fn may_take(&self) -> bool {
        false
    }

    fn cooldowns(&self) -> &[Cooldown] {
        &[]
    }

    /// Whether these members, in creation order, are on a cooldown now. One with `each` belongs in `access`.
    fn cooling(&self, _index: usize, _members: &[EntityId]) -> bool {
        false
    }

    /// Whether a cast is ruled out as a whole. Its score is not yet set.
    fn refuses(&self, _cast: &Cast) -> bool {
        false
    }

    /// False if `refuses` never does, which lets casts be counted without being listed.
    fn may_refuse(&self) -> bool {
        true
    }

    fn last_cast(&self, _entity: EntityId) -> Option<Time> {
        None
    }

    /// Why the situation cannot start with any cast.
    fn closed(&self) -> Vec<Blocker> {
        Vec::new()
    }

    /// Calls `ask` with a copy of the world that has reacted to a change, and the rules as they would then be.
    fn after(&self, _change: &Change, _ask: &mut dyn FnMut(&World, &dyn Rules)) {}

    /// Why something was turned down. Also asked about entities outside the pool.
    fn blocker(&self, _obstacle: Obstacle<'_>) -> Option<Blocker> {
        None
    }
}

/// The pattern alone.
pub(crate) struct NoRules;

impl Rules for NoRules {
    fn may_refuse(&self) -> bool {
        false
    }
}
