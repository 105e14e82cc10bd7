//! Ids, lives, profiles, tags and flags.

use std::sync::Arc;

use smallvec::SmallVec;

use super::dirty::RecordPart;
use super::ids::Ids;
use super::undo::Undo;
use super::{Aspect, Cause, Event, Expiry, Kind, Life, Profile, World};
use crate::base::{Column, EntityId, EntitySet, Name, OrdMap, SharedMap, Time, Value};
use crate::document::{Diagnostics, Node, nearest};

#[derive(Clone, Default)]
pub(super) struct Entities {
    ids: Ids,
    /// How many numbers have been given out, and which of them still have an id.
    pub(super) numbered: usize,
    pub(super) known: EntitySet,
    profiles: Column<Option<Arc<Profile>>>,
    /// Drift counts from here for an attribute that was never set.
    pub(super) born: Column<Time>,
    tags: Column<SmallVec<[Name; 2]>>,
    tagged: SharedMap<Name, EntitySet>,
    alive: EntitySet,
    kinds: [EntitySet; 5],
    /// It spares a move the look at the profile.
    pub(super) with_radius: EntitySet,
    /// How many of each kind have no radius.
    points: [usize; 5],
    held: EntitySet,
    embodied: EntitySet,
    dead: EntitySet,
    /// How many have each sight, and each hearing, that is above the usual. The keys are the numbers' bits.
    pub(super) keen: [OrdMap<u64, usize>; 2],
    /// Stands in for what is absent, so that lookups can return references.
    blank: (Name, EntitySet),
}

impl Entities {
    pub(super) fn forget(&mut self, departed: &EntitySet) {
        departed.iter().for_each(|entity| _ = self.known.remove(entity));
        self.ids.forget(departed, &self.known);
        self.profiles.forget(departed, &self.known);
        self.born.forget(departed, &self.known);
        self.tags.forget(departed, &self.known);
    }
}

static NO_PROFILE: Profile = Profile::DEFAULT;

impl World {
    /// The entity with this id, if it exists now.
    pub fn find(&self, id: &Name) -> Option<EntityId> {
        self.number(id).filter(|entity| self.exists(*entity))
    }

    /// Reads the id of an entity that must exist.
    pub fn read_entity(&self, node: &Node, diags: &mut Diagnostics) -> Option<EntityId> {
        let id = node.name(diags)?;
        self.find(&id).or_else(|| {
            let ids = self.everyone().iter().map(|entity| self.id(entity));
            // A list of everyone would be no help.
            diags.unknown(node, "entity", &id, nearest(&id, ids));
            None
        })
    }

    /// The number of an id, even if its entity is yet to come, or was removed and has not been let go.
    pub fn number(&self, id: &Name) -> Option<EntityId> {
        self.entities.ids.number(id)
    }

    /// The same for many, with nobody for an id that has none.
    pub fn numbers(&self, ids: &[&str]) -> Vec<EntityId> {
        self.entities.ids.numbers(ids)
    }

    /// How many numbers have been given out.
    #[inline]
    pub fn numbered(&self) -> usize {
        self.entities.numbered
    }

    /// All who have a `number`.
    pub fn known(&self) -> &EntitySet {
        &self.entities.known
    }

    /// The number of an id, which is given one if it has none. This does not make the entity exist.
    pub fn reserve(&mut self, id: &Name) -> EntityId {
        self.number(id).unwrap_or_else(|| {
            let entity = EntityId::from_index(self.numbered());
            self.entities.numbered += 1;
            self.entities.known.insert(entity);
            self.departures.leaving.insert(entity);
            self.entities.ids.insert(id, entity);
            self.dirty.mark(entity, RecordPart::Entity);
            entity
        })
    }

    /// The id, even of a removed entity that a log shows. Nobody's is empty.
    #[inline]
    pub fn id(&self, entity: EntityId) -> &Name {
        let id = self.entities.ids.name(entity);
        id.or_else(|| self.departures.former_ids.get(&entity)).unwrap_or(&self.entities.blank.0)
    }

    #[inline]
    pub fn exists(&self, entity: EntityId) -> bool {
        self.entities.alive.contains(entity)
    }

    /// The value with nobody in place of each entity that does not exist.
    #[inline]
    pub fn present(&self, value: Value) -> Value {
        value.without(&|entity| !self.exists(entity)).unwrap_or(value)
    }

    pub fn everyone(&self) -> &EntitySet {
        &self.entities.alive
    }

    #[inline]
    pub fn of_kind(&self, kind: Kind) -> &EntitySet {
        &self.entities.kinds[kind as usize]
    }

    pub fn all_have_radius(&self, kind: Kind) -> bool {
        self.entities.points[kind as usize] == 0
    }

    #[inline]
    pub fn kind(&self, entity: EntityId) -> Kind {
        // The set is far likelier to be in the cache than the profile is.
        if self.of_kind(Kind::Npc).contains(entity) { Kind::Npc } else { self.profile(entity).kind }
    }

    /// The default profile for a missing entity.
    #[inline]
    pub fn profile(&self, entity: EntityId) -> &Profile {
        self.entities.profiles.get(entity).as_deref().unwrap_or(&NO_PROFILE)
    }

    /// Makes an entity exist with this profile, or gives it this profile.
    pub(crate) fn set_profile(&mut self, entity: EntityId, mut profile: Profile) {
        let shape = profile.shape.as_ref().and_then(|name| self.schema.shapes.get(name));
        profile.radius = shape.map_or(profile.radius, |shape| shape.radius());
        let existed = self.exists(entity);
        if existed && *self.profile(entity) == profile {
            return;
        }
        if !existed {
            self.entities.born.set(entity, self.now);
        } else if self.profile(entity).sight != profile.sight {
            // Whoever was too far off to be seen has read no more than positions.
            self.touch(entity, Aspect::POS);
        }
        let lives: &[Life] = match existed {
            false => &[Life::Added],
            true if self.kind(entity) != profile.kind => &[Life::Removed, Life::Added],
            true => &[Life::Changed],
        };
        self.journal.lives.extend(lives.iter().map(|life| (entity, *life)));
        // Neighbours in content are often alike, and can share one allocation.
        let previous = self.entities.profiles.get(EntityId::from_index(entity.index().saturating_sub(1)));
        let shared = previous.clone().filter(|previous| **previous == profile).unwrap_or_else(|| Arc::new(profile));
        self.replace_profile(entity, Some(shared));
    }

    fn replace_profile(&mut self, entity: EntityId, profile: Option<Arc<Profile>>) {
        self.index_area(entity, false);
        self.entities.profiles.get(entity).clone().into_iter().for_each(|before| self.index_senses(&before, false));
        profile.iter().for_each(|profile| self.index_senses(profile, true));
        let came_or_went = self.entities.alive.set(entity, profile.is_some());
        for kind in Kind::ALL {
            self.entities.kinds[kind as usize]
                .set(entity, profile.as_ref().is_some_and(|profile| profile.kind == kind));
        }
        self.entities.with_radius.set(entity, profile.as_ref().is_some_and(|profile| profile.radius > 0.0));
        let point_kind =
            |profile: &Option<Arc<Profile>>| profile.as_ref().filter(|p| p.radius <= 0.0).map(|p| p.kind as usize);
        point_kind(self.entities.profiles.get(entity)).into_iter().for_each(|kind| self.entities.points[kind] -= 1);
        point_kind(&profile).into_iter().for_each(|kind| self.entities.points[kind] += 1);
        self.entities.profiles.set(entity, profile);
        self.index_area(entity, true);
        self.index_availability(entity);
        self.dirty.mark(entity, RecordPart::Entity);
        self.touch(entity, Aspect::LIFE);
        if came_or_went {
            self.touch_global(Aspect::id(self.id(entity)));
        }
    }

    /// Removes an entity with its links, its history, its beliefs and the beliefs about it. Attributes and variables that
    /// held it hold nobody. Its claim stays for the holder to release.
    pub fn remove(&mut self, entity: EntityId) {
        if !self.exists(entity) {
            return;
        }
        if let Some(undo) = &mut self.undo {
            return undo.push(Undo::RemoveOnCommit(entity));
        }
        let lives = self.journal.lives.len();
        self.unlink_all(entity);
        self.forget_all(entity);
        self.clear_history(entity);
        self.clear_attributes(entity);
        self.clear_references(entity);
        self.set_pos(entity, None);
        self.tags(entity).to_vec().iter().for_each(|tag| self.set_tag(entity, tag, false));
        self.entities.held.remove(entity);
        self.entities.embodied.remove(entity);
        self.entities.dead.remove(entity);
        self.turn(entity, None);
        self.set_associations(entity, None);
        self.protect(entity, i64::MIN);
        self.replace_profile(entity, None);
        self.journal.lives.truncate(lives);
        self.journal.lives.push((entity, Life::Removed));
        self.journal.removed.push(entity);
        self.unhold(entity);
        // Whoever read anything of it must look again, even where the value was the default.
        let schema = self.schema.clone();
        let attributes = schema.attributes().map(|(_, attribute)| Aspect::attribute(&attribute.name));
        let links = schema.link_types().map(|(_, link_type)| Aspect::links(&link_type.name));
        let fixed =
            [Aspect::POS, Aspect::TAGS, Aspect::BELIEFS, Aspect::BELIEVERS, Aspect::HISTORY, Aspect::AVAILABILITY];
        attributes.chain(links).chain(fixed).for_each(|aspect| self.touch(entity, aspect));
    }

    /// In alphabetical order.
    #[inline]
    pub fn tags(&self, entity: EntityId) -> &[Name] {
        self.entities.tags.get(entity)
    }

    #[inline]
    pub fn has_tag(&self, entity: EntityId, tag: &Name) -> bool {
        self.tags(entity).contains(tag)
    }

    pub fn tagged(&self, tag: &Name) -> &EntitySet {
        self.entities.tagged.get(tag).unwrap_or(&self.entities.blank.1)
    }

    /// The tags that anybody has, in no order.
    pub fn tags_in_use(&self) -> impl Iterator<Item = &Name> {
        self.entities.tagged.keys()
    }

    pub(super) fn tag_count(&self) -> usize {
        self.entities.tagged.len()
    }

    /// Says when a tag goes by itself. `Time::NEVER` makes it last.
    pub(crate) fn end_tag_at(&mut self, entity: EntityId, tag: &Name, end: Time) {
        if end == Time::NEVER && self.extras.tag_ends.is_empty() {
            return;
        }
        let key = (entity, tag.clone());
        let before = self.extras.tag_ends.get(&key).copied().unwrap_or(Time::NEVER);
        if before != end {
            self.extras.tag_ends.set(&key, Some(end).filter(|end| *end != Time::NEVER));
            self.expiries.shift(Expiry::Tag(entity, tag.clone()), before, end);
            self.remember(|| Undo::TagEnd(entity, key.1, before));
        }
    }

    /// A tag that is given lasts, even if the entity had it for a time.
    pub fn set_tag(&mut self, entity: EntityId, tag: &Name, present: bool) {
        self.end_tag_at(entity, tag, Time::NEVER);
        if !self.exists(entity) || self.has_tag(entity, tag) == present {
            return;
        }
        // The index's copy of the name is shared by all who have the tag.
        let tag = self.entities.tagged.get_key_value(tag).map_or(tag, |(shared, _)| shared).clone();
        let tags = self.entities.tags.get_mut(entity);
        match tags.binary_search(&tag) {
            Ok(at) => drop(tags.remove(at)),
            Err(at) => tags.insert(at, tag.clone()),
        }
        let tagged = self.entities.tagged.or_default(tag.clone());
        tagged.set(entity, present);
        if tagged.is_empty() {
            self.entities.tagged.remove(&tag);
        }
        self.dirty.mark(entity, RecordPart::Entity);
        self.touch(entity, Aspect::TAGS);
        self.touch_global(Aspect::tag(&tag));
        self.journal.lives.push((entity, Life::Tagged));
        self.remember(|| Undo::Tag(entity, tag, !present));
    }

    #[inline]
    pub fn is_held(&self, entity: EntityId) -> bool {
        self.entities.held.contains(entity)
    }

    pub(crate) fn set_held(&mut self, entity: EntityId, held: bool) {
        if self.exists(entity) && self.entities.held.set(entity, held) {
            self.index_availability(entity);
            self.dirty.mark(entity, RecordPart::Entity);
            self.touch(entity, Aspect::AVAILABILITY);
            self.journal.lives.push((entity, if held { Life::Held } else { Life::Released }));
        }
    }

    #[inline]
    pub fn is_dead(&self, entity: EntityId) -> bool {
        self.entities.dead.contains(entity)
    }

    pub fn dead(&self) -> &EntitySet {
        &self.entities.dead
    }

    /// Makes a living entity dead, with a `died` event.
    pub fn kill(&mut self, entity: EntityId, cause: Cause) {
        if self.exists(entity) && !self.is_dead(entity) {
            self.set_dead(entity, true);
            self.emit(Event::new("died", cause).value("entity", Value::Entity(entity)));
        }
    }

    pub(super) fn set_dead(&mut self, entity: EntityId, dead: bool) {
        if self.exists(entity) && self.entities.dead.set(entity, dead) {
            self.index_availability(entity);
            self.dirty.mark(entity, RecordPart::Entity);
            [Aspect::LIFE, Aspect::AVAILABILITY].into_iter().for_each(|aspect| self.touch(entity, aspect));
            self.journal.lives.push((entity, if dead { Life::Held } else { Life::Released }));
            self.remember(|| Undo::Dead(entity, !dead));
        }
    }

    #[inline]
    pub fn is_embodied(&self, entity: EntityId) -> bool {
        self.entities.embodied.contains(entity)
    }

    pub fn embodied(&self) -> &EntitySet {
        &self.entities.embodied
    }

    pub fn set_embodied(&mut self, entity: EntityId, embodied: bool) {
        if self.exists(entity) && self.entities.embodied.set(entity, embodied) {
            self.dirty.mark(entity, RecordPart::Entity);
            self.touch(entity, Aspect::LIFE);
            self.journal.lives.push((entity, Life::Embodied));
            self.moved_bodies.set(entity, embodied);
        }
    }
}
