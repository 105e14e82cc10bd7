//! The tries of the whole world that were proved to come to nothing. Nothing here is stored, or changes what is cast.

use world_model::base::SharedMap;
use world_model::{Name, World};

use crate::spec::Situation;

/// The same only while nothing changes that a try could read.
type TryStamp = (u64, u64);

#[derive(Clone, Default)]
pub(crate) struct ImpossibleTries {
    /// Grows whenever something in this crate changes who can be cast.
    revision: u64,
    impossible: SharedMap<Name, TryStamp>,
}

impl ImpossibleTries {
    pub fn revise(&mut self) {
        self.revision += 1;
    }

    pub fn invalidate(&mut self) {
        self.impossible.clear();
    }

    fn stamp(&self, situation: &Situation, world: &World) -> Option<TryStamp> {
        Some((situation.depends.stamp(world)?, self.revision))
    }

    /// Whether nothing that the last failed try read has changed since.
    pub fn is_impossible(&self, situation: &Situation, world: &World) -> bool {
        self.stamp(situation, world).is_some_and(|stamp| self.impossible.get(&situation.name) == Some(&stamp))
    }

    pub fn note_impossible(&mut self, situation: &Situation, world: &World) {
        if let Some(stamp) = self.stamp(situation, world) {
            self.impossible.insert(situation.name.clone(), stamp);
        }
    }
}
