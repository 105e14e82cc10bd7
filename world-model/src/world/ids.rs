//! From an entity's id to its number, and back.

use crate::base::{Column, EntityId, EntitySet, Name, SharedMap};

/// Ids seldom change, and a game names thousands in each frame, so the leaves are large and the trie shallow.
const LEAF: usize = 1792;

#[derive(Clone, Default)]
pub(super) struct Ids {
    names: Column<Option<Name>>,
    /// Plain numbers, so that a leaf is quick to copy.
    by_digest: SharedMap<u64, EntityId, LEAF>,
    /// Those whose digest another id had first.
    by_name: SharedMap<Name, EntityId>,
}

impl Ids {
    #[inline]
    pub fn name(&self, entity: EntityId) -> Option<&Name> {
        self.names.get(entity).as_ref()
    }

    #[inline]
    pub fn number(&self, id: &Name) -> Option<EntityId> {
        let first = self.by_digest.get(&id.digest()).filter(|entity| self.name(**entity) == Some(id));
        first.or_else(|| self.by_name.get(id)).copied()
    }

    /// As `number` for each, with nobody for none. In loops of their own, the lookups wait for memory side by side.
    pub fn numbers(&self, ids: &[&str]) -> Vec<EntityId> {
        let digests: Vec<_> = ids.iter().map(|id| Name::digest_of(id)).collect();
        let firsts = digests.iter().map(|digest| self.by_digest.get(digest).copied().unwrap_or_default());
        let mut numbers: Vec<_> = firsts.collect();
        numbers.iter().filter_map(|first| self.name(*first)).for_each(Name::prefetch);
        for (number, id) in numbers.iter_mut().zip(ids) {
            if self.name(*number).is_none_or(|name| name != id) {
                *number = self.by_name.get(&Name::new(id)).copied().unwrap_or_default();
            }
        }
        numbers
    }

    /// The id must be new.
    pub fn insert(&mut self, id: &Name, entity: EntityId) {
        self.names.set(entity, Some(id.clone()));
        if *self.by_digest.get_or_insert_with(id.digest(), || entity) != entity {
            self.by_name.insert(id.clone(), entity);
        }
    }

    pub fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        for id in departed.iter().filter_map(|entity| self.names.get(entity).as_ref()) {
            if self.by_name.remove(id).is_none() {
                self.by_digest.remove(&id.digest());
            }
        }
        self.names.forget(departed, known);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_with_one_digest_stay_apart_whichever_goes_first() {
        let names = ["8yn0iYCKYHlIj4-BwPqk", "GReLUrM4wMqfg9yzV3KQ"].map(Name::new);
        assert_eq!(names[0].digest(), names[1].digest());
        let entities = [0, 1].map(EntityId::from_index);
        for (gone, kept) in [(0, 1), (1, 0)] {
            let mut ids = Ids::default();
            ids.insert(&names[0], entities[0]);
            assert_eq!(ids.number(&names[1]), None);
            ids.insert(&names[1], entities[1]);
            assert_eq!(names.each_ref().map(|id| ids.number(id)), entities.map(Some));
            assert_eq!(ids.numbers(&[&names[1], "x", &names[0]]), [entities[1], EntityId::NOBODY, entities[0]]);
            ids.forget(&[entities[gone]].into_iter().collect(), &[entities[kept]].into_iter().collect());
            assert_eq!((ids.number(&names[gone]), ids.number(&names[kept])), (None, Some(entities[kept])));
        }
    }
}
