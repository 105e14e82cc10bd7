//! An NPC's part in a scene, and what passes between the two.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::{EntityId, Name, Pos, Time, Value};

use super::TreeRun;
use crate::tree::{SyncKind, Tree};

/// A role, as given to one NPC. Its trees read the board that has the scene's number.
#[derive(Clone, Debug)]
pub struct Part {
    pub scene: u64,
    pub situation: Name,
    pub role: Name,
    /// The `depth` of the events that its trees emit.
    pub depth: u32,
    /// What to play first.
    pub tree: Option<Arc<Tree>>,
    pub cleanup: Option<Arc<Tree>>,
    /// The values of its trees' parameters.
    pub args: Vec<Value>,
    /// Whether it runs beside whatever else the NPC is doing.
    pub overlay: bool,
    pub mark: Option<Box<Mark>>,
}

/// Where a member should be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Point { pos: Pos, face: Option<Pos> },
    Rank(Rank),
}

/// A place in a formation, measured from its leader. `beside` is to his left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rank {
    pub leader: EntityId,
    pub behind: f64,
    pub beside: f64,
}

/// The barrier or turn that a part has reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyncPoint {
    pub kind: SyncKind,
    pub name: Name,
    /// Whether the scene has let it go on. A turn stays released until it is over.
    pub released: bool,
}

/// What a part has to tell its scene.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartChange {
    Succeeded,
    /// With the reason.
    Failed(String),
    /// Something higher has the NPC, and the part has dismissed itself. With the reason.
    Taken(String),
    /// Its cleanup is over. This is the last news of every part.
    Left,
    /// Its cue has changed.
    Cue,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartNotice {
    pub npc: EntityId,
    pub scene: u64,
    pub news: PartChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PartStage {
    In,
    Dismissed,
    /// Running the role's cleanup, until this deadline.
    Cleaning(Time),
}

#[derive(Clone, Debug)]
pub(crate) struct PartState {
    /// Each of its trees is taken out when it begins.
    pub part: Part,
    pub presence: PartStage,
    pub run: Option<TreeRun>,
    pub stopping: bool,
    pub cue: Option<SyncPoint>,
}

impl PartState {
    pub fn new(part: Part) -> Self {
        Self { part, presence: PartStage::In, run: None, stopping: false, cue: None }
    }

    pub fn is_in(&self) -> bool {
        self.presence == PartStage::In
    }

    /// Stops its tree, and then begins this one.
    pub fn replace(&mut self, tree: Option<Arc<Tree>>) {
        (self.part.tree, self.stopping, self.cue) = (tree, self.run.is_some(), None);
    }

    pub fn dismiss(&mut self) {
        self.replace(None);
        self.presence = PartStage::Dismissed;
    }
}
