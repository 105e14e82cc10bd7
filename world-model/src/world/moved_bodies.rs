//! Noting the embodied entities that are no longer where a game has them.

use super::World;
use crate::base::{EntityId, EntitySet, Pos, Stretch};

impl World {
    /// Before an entity is put at `pos`, or sets out from there.
    #[inline]
    pub(super) fn note_motion(&mut self, entity: EntityId, pos: Option<Pos>, stretch: Option<&Stretch>) {
        if self.is_embodied(entity) && (stretch.is_some() || self.pos(entity) != pos) {
            self.moved_bodies.insert(entity);
        }
    }

    /// For a skip, in which those who are walking already move with no further change.
    pub fn note_walking_bodies(&mut self) {
        let walking: EntitySet = self.embodied().iter().filter(|body| self.stretch(*body).is_some()).collect();
        self.moved_bodies = self.moved_bodies.union(&walking);
    }

    /// Those who have been embodied, or moved while they were, since the last call. It is not stored.
    pub fn take_moved_bodies(&mut self) -> EntitySet {
        std::mem::take(&mut self.moved_bodies)
    }
}
