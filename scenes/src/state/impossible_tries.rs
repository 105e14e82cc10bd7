//! The tries that were proved to come to nothing. Nothing here is stored, and nothing here changes what is cast.

use std::ops::Range;

use world_model::base::SharedMap;
use world_model::{EntityId, Name, World};

use crate::spec::Situation;

/// What one try looks at.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct District {
    pub number: u32,
    /// A role, and among whom it must have a member. `None` for the whole world.
    pub focus: Option<(usize, Range<EntityId>)>,
}

/// The same only while nothing changes that a try could read.
type TryStamp = (u64, u64, District);

#[derive(Clone, Default)]
pub(crate) struct ImpossibleTries {
    /// Grows whenever something in this crate changes who can be cast.
    revision: u64,
    /// By situation and the district's number.
    impossible: SharedMap<(Name, u32), TryStamp>,
}

impl ImpossibleTries {
    pub fn revise(&mut self) {
        self.revision += 1;
    }

    pub fn invalidate(&mut self) {
        self.impossible.clear();
    }

    fn stamp(&self, situation: &Situation, district: &District, world: &World) -> Option<TryStamp> {
        Some((situation.depends.stamp(world)?, self.revision, district.clone()))
    }

    /// Whether nothing that the last failed try read has changed since.
    pub fn is_impossible(&self, situation: &Situation, district: &District, world: &World) -> bool {
        self.stamp(situation, district, world)
            .is_some_and(|stamp| self.impossible.get(&(situation.name.clone(), district.number)) == Some(&stamp))
    }

    pub fn note_impossible(&mut self, situation: &Situation, district: &District, world: &World) {
        if let Some(stamp) = self.stamp(situation, district, world) {
            self.impossible.insert((situation.name.clone(), district.number), stamp);
        }
    }
}
