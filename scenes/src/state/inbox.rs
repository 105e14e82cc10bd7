//! What has been noticed and not yet acted on. It is empty whenever the world has settled.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::expr::EventLike;
use world_model::{Cause, EntityId, Event, Name, Value};

/// Why a member is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Loss {
    Removed,
    Held,
    Taken,
    Failed,
    Left,
    Replaced,
    Died,
}

impl Loss {
    /// Its stable name, and the same in words.
    pub fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Removed => ("removed", "was removed"),
            Self::Held => ("held", "is held by the game"),
            Self::Taken => ("taken", "was taken by something more urgent"),
            Self::Failed => ("failed", "failed its part"),
            Self::Left => ("left", "left"),
            Self::Died => ("died", "died"),
            Self::Replaced => ("replaced", "was replaced"),
        }
    }
}

/// An event or a signal, as far as triggers and exits need it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct HeardEvent {
    pub name: Name,
    pub args: Vec<(Name, Value)>,
    /// It may hold a cursor, and those are no part of the hash.
    #[serde(skip)]
    pub cause: Cause,
}

impl HeardEvent {
    pub fn of(event: &Event) -> Self {
        let args = event.values().map(|(name, value)| (name.into(), value.clone())).collect();
        Self { name: event.name().into(), args, cause: Cause::Event(event.cursor) }
    }
}

impl EventLike for HeardEvent {
    fn name(&self) -> &str {
        &self.name
    }

    fn arg(&self, name: &str) -> Option<&Value> {
        self.args.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// What one scene has to look at. With nothing in it, the scene only tests its conditions again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SceneInbox {
    pub succeeded: solver::Members,
    /// Each with what more is known of the reason.
    pub lost: Vec<(EntityId, Loss, Option<String>)>,
    pub heard: Vec<Arc<HeardEvent>>,
    /// Whether only its parts have woken it, so that nothing which it reads has changed. It is set just before it is run.
    #[serde(skip)]
    pub by_parts_alone: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inbox {
    pub scenes: BTreeMap<u64, SceneInbox>,
    /// Events that some trigger waits for.
    pub heard: Vec<Arc<HeardEvent>>,
    /// Entities that some ticket has pinned.
    pub removed: Vec<EntityId>,
}

impl Inbox {
    /// Wakes a scene.
    pub fn to(&mut self, scene: u64) -> &mut SceneInbox {
        self.scenes.entry(scene).or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.scenes.is_empty() && self.heard.is_empty() && self.removed.is_empty()
    }
}
