//! Entities and links as they were last posted, so that posting them again does not undo play.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use world_model::base::{Marks, RecordList, mix};
use world_model::world::{EntitySpec, LinkSpec};
use world_model::{Column, Damaged, EntityId, EntitySet, Name, Records, Rows, Stored, World};

use crate::posted_entity::{PostedEntity, without_defaults};

const ENTITY: &str = "posted";
/// A family of kinds, with one for each type of link.
const LINK: &str = "posted-link";

/// A digest of a posted link's weight and expiry: all that is asked of them is whether they have changed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinkTerms(u32);

impl LinkTerms {
    pub(crate) fn of(link: &LinkSpec) -> Self {
        Self(mix(link.weight.unwrap_or(1.0).to_bits(), link.expires.unwrap_or(0.0).to_bits()) as u32)
    }

    pub(crate) fn digest(self) -> u64 {
        self.0.into()
    }
}

/// Its target, its place in `link_types` and its terms.
type LinkPosting = (EntityId, u32, LinkTerms);

#[derive(Clone, Default)]
pub(crate) struct PostedContent {
    /// All whom content has ever named. It may be posted again, so their ids keep their numbers through a removal.
    named: EntitySet,
    entities: Column<Option<PostedEntity>>,
    /// Sorted by target and type.
    links: Column<Vec<LinkPosting>>,
    link_types: Arc<IndexSet<Name>>,
    changed: EntitySet,
    changed_links: Marks<(EntityId, EntityId, Name)>,
}

impl PostedContent {
    pub(crate) fn entity(&self, world: &World, entity: EntityId) -> Option<EntitySpec> {
        self.entities.get(entity).as_ref()?.spec(world.id(entity))
    }

    fn find(&self, from: EntityId, link_type: &Name, to: EntityId) -> Result<usize, usize> {
        self.links.get(from).binary_search_by(|(other, place, _)| {
            other.cmp(&to).then_with(|| self.link_types[*place as usize].cmp(link_type))
        })
    }

    pub(crate) fn link(&self, from: EntityId, link_type: &Name, to: EntityId) -> Option<LinkTerms> {
        self.find(from, link_type, to).ok().map(|at| self.links.get(from)[at].2)
    }

    /// Those that have a posting, in order of creation.
    pub(crate) fn posted_entities(&self) -> impl Iterator<Item = EntityId> {
        self.named.iter().filter(|entity| self.entities.get(*entity).is_some())
    }

    /// Each link's source, type, target and terms.
    pub(crate) fn posted_links(&self) -> impl Iterator<Item = (EntityId, &Name, EntityId, LinkTerms)> {
        self.links.iter().flat_map(move |(from, links)| {
            links.iter().map(move |(to, place, terms)| (from, &self.link_types[*place as usize], *to, *terms))
        })
    }

    pub(crate) fn named(&self) -> &EntitySet {
        &self.named
    }

    pub(crate) fn name(&mut self, entity: EntityId) {
        if self.named.insert(entity) {
            self.changed.insert(entity);
        }
    }

    pub(crate) fn post_entity(&mut self, entity: EntityId, spec: &EntitySpec) {
        self.set_entity(entity, Some(PostedEntity::new(without_defaults(spec))));
    }

    /// Its next posting is a first one.
    pub(crate) fn forget_entity(&mut self, entity: EntityId) {
        self.set_entity(entity, None);
    }

    fn set_entity(&mut self, entity: EntityId, packed: Option<PostedEntity>) {
        self.named.insert(entity);
        self.changed.insert(entity);
        self.entities.set(entity, packed);
    }

    pub(crate) fn forget_link(&mut self, from: EntityId, link_type: &Name, to: EntityId) {
        if let Ok(at) = self.find(from, link_type, to) {
            self.links.get_mut(from).remove(at);
            self.changed_links.mark((from, to, link_type.clone()));
        }
    }

    pub(crate) fn post_link(&mut self, from: EntityId, link_type: &Name, to: EntityId, terms: LinkTerms) {
        let (place, links) = (self.find(from, link_type, to), self.links.get_mut(from));
        match place {
            Ok(at) => links[at].2 = terms,
            Err(at) => {
                // Most lists stay short, and doubling would waste a third of them all.
                links.reserve_exact(usize::from(links.len() == links.capacity()) * (1 + links.len() / 8));
                let known = self.link_types.get_index_of(link_type);
                let place =
                    known.unwrap_or_else(|| Arc::make_mut(&mut self.link_types).insert_full(link_type.clone()).0);
                links.insert(at, (to, place as u32, terms));
            }
        }
        [from, to].into_iter().for_each(|end| self.name(end));
        self.changed_links.mark((from, to, link_type.clone()));
    }

    pub(crate) fn restore(records: &Records, world: &World) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        for record in records.all(ENTITY) {
            let (entity, packed) = record?;
            restored.set_entity(world.stored_entity(entity)?, packed);
        }
        for (kind, link_type) in records.family(LINK).map(|(kind, name)| (kind, Name::new(name))) {
            for record in records.all(kind) {
                let ((from, to), terms) = record?;
                restored.post_link(world.stored_entity(from)?, &link_type, world.stored_entity(to)?, terms);
                restored.changed_links.clear();
            }
        }
        restored.mark_clean();
        Ok(restored)
    }
}

impl Stored for PostedContent {
    fn write(&self, rows: Rows, records: &mut Records) {
        let (list, entities) = (records.of(ENTITY), if rows == Rows::Changed { &self.changed } else { &self.named });
        entities.iter().for_each(|entity| list.put(&entity, self.entities.get(entity)));
        let mut lists = HashMap::<Name, RecordList>::new();
        let mut write = |from, to, link_type: &Name, terms: Option<LinkTerms>| match lists.get_mut(link_type) {
            Some(list) => list.set(&(from, to), terms),
            None => lists.entry(link_type.clone()).or_default().set(&(from, to), terms),
        };
        if rows == Rows::Changed {
            for (from, to, link_type) in self.changed_links.sorted() {
                write(from, to, &link_type, self.link(from, &link_type, to));
            }
        } else {
            self.posted_links().for_each(|(from, link_type, to, terms)| write(from, to, link_type, Some(terms)));
        }
        lists.into_iter().for_each(|(link_type, list)| records.append(&format!("{LINK}/{link_type}"), list));
    }

    fn mark_clean(&mut self) {
        (self.changed, self.changed_links) = Default::default();
    }
}
