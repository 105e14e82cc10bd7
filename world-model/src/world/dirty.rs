//! Which of the world's records have changed since the last batch.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::profile::is_default;
use super::tallies::BlockKey;
use crate::base::{EntityId, EntitySet, Marks, Name, Time};
use crate::schema::{AttrId, LinkTypeId};

/// The records of one entity. They are apart so that a step which moves it writes only its position.
#[derive(Clone, Copy)]
pub(super) enum RecordPart {
    Entity,
    Pos,
    Standing,
}

impl RecordPart {
    pub const ALL: [Self; 3] = [Self::Entity, Self::Pos, Self::Standing];

    pub fn kind(self) -> &'static str {
        ["entity", "pos", "standing"][self as usize]
    }
}

/// What has changed since the last flush.
#[derive(Clone, Default)]
pub(super) struct Dirty {
    pub parts: [EntitySet; 3],
    /// By attribute.
    pub cells: Vec<EntitySet>,
    pub variables: bool,
    pub links: Marks<(LinkTypeId, EntityId, EntityId)>,
    pub beliefs: Marks<(EntityId, EntityId)>,
    pub history: DirtyHistory,
    /// The clock and the log's floor and head, as last flushed.
    pub flushed: (Option<Head>, u64, u64),
}

impl Dirty {
    #[inline]
    pub fn mark(&mut self, entity: EntityId, part: RecordPart) {
        self.parts[part as usize].insert(entity);
    }

    #[inline]
    pub fn mark_cell(&mut self, entity: EntityId, id: AttrId) {
        if self.cells.len() <= id.0 {
            self.cells.resize_with(id.0 + 1, EntitySet::default);
        }
        self.cells[id.0].insert(entity);
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub seed: u64,
    pub now: Time,
    pub numbered: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub draws: u64,
}

/// The records of history that have changed.
#[derive(Clone, Default)]
pub(super) struct DirtyHistory {
    pub labels: BTreeSet<Name>,
    pub tallies: Marks<(EntityId, BlockKey)>,
}
