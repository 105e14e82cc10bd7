//! Entities and links as they were last posted, so that posting them again does not undo play.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use world_model::base::mix;
use world_model::world::{EntitySpec, LinkSpec};
use world_model::{Damaged, EntityId, Json, Name, Records, Stored, Table, World};

/// A digest of a posted link's weight and expiry: all that is asked of them is whether they have changed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinkTerms(u32);

impl LinkTerms {
    pub(crate) fn of(link: &LinkSpec) -> Self {
        Self(mix(link.weight.unwrap_or(1.0).to_bits(), link.expires.unwrap_or(0.0).to_bits()) as u32)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Posted {
    entity: Option<Box<RawValue>>,
    /// Sorted by target and type.
    links: Vec<(EntityId, Name, LinkTerms)>,
}

#[derive(Clone, Default)]
pub(crate) struct PostedContent {
    posted: Table<EntityId, Arc<Posted>>,
}

world_model::stored!(PostedContent: "posted" => posted,);

/// As JSON without its id and its defaults, which takes a third of the room.
pub(crate) fn pack_entity(spec: &EntitySpec) -> Box<RawValue> {
    let mut json = json!(spec);
    let is_default = |value: &Json| [json!(null), json!(false), json!([]), json!({})].contains(value);
    let is_needed = |key: &str, value: &Json| !(key == "id" || key == "kind" && value == "npc" || is_default(value));
    json.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, value| is_needed(key, value)));
    serde_json::value::to_raw_value(&json).expect("an entity has text keys only")
}

pub(crate) fn unpack_entity(id: &Name, packed: &RawValue) -> Option<EntitySpec> {
    let mut json: Json = serde_json::from_str(packed.get()).ok()?;
    json.as_object_mut()?.insert("id".into(), id.into());
    serde_json::from_value(json).ok()
}

impl Posted {
    fn find(&self, link_type: &Name, to: EntityId) -> Result<usize, usize> {
        self.links.binary_search_by(|(other, name, _)| (*other, name).cmp(&(to, link_type)))
    }
}

impl PostedContent {
    pub(crate) fn entity(&self, world: &World, entity: EntityId) -> Option<EntitySpec> {
        unpack_entity(world.id(entity), self.posted.get(&entity)?.entity.as_ref()?)
    }

    pub(crate) fn link(&self, from: EntityId, link_type: &Name, to: EntityId) -> Option<LinkTerms> {
        let posted = self.posted.get(&from)?;
        posted.find(link_type, to).ok().map(|at| posted.links[at].2)
    }

    pub(crate) fn post_entity(&mut self, entity: EntityId, spec: &EntitySpec) {
        self.edit(entity).entity = Some(pack_entity(spec));
    }

    /// Its next posting is a first one.
    pub(crate) fn forget_entity(&mut self, entity: EntityId) {
        self.edit(entity).entity = None;
    }

    pub(crate) fn forget_link(&mut self, from: EntityId, link_type: &Name, to: EntityId) {
        if let Some(at) = self.posted.get(&from).and_then(|posted| posted.find(link_type, to).ok()) {
            self.edit(from).links.remove(at);
        }
    }

    pub(crate) fn post_link(&mut self, from: EntityId, link_type: &Name, to: EntityId, terms: LinkTerms) {
        let posted = self.edit(from);
        match posted.find(link_type, to) {
            Ok(at) => posted.links[at].2 = terms,
            Err(at) => {
                posted.links.reserve_exact(1);
                posted.links.insert(at, (to, link_type.clone(), terms));
            }
        }
    }

    fn edit(&mut self, entity: EntityId) -> &mut Posted {
        if !self.posted.contains_key(&entity) {
            self.posted.insert(entity, Arc::default());
        }
        Arc::make_mut(self.posted.edit(&entity).expect("it is there now"))
    }

    pub(crate) fn restore(records: &Records, world: &World) -> Result<Self, Damaged> {
        let (mut restored, schema) = (Self::default(), world.schema());
        restored.read_tables(records)?;
        for entity in restored.posted.keys_where(|_, _| true) {
            if entity.index() >= world.numbered() {
                return Err(Damaged::misfit("posted", entity));
            }
            // The schema's copy of a name is shared.
            for (_, name, _) in &mut restored.edit(entity).links {
                *name = schema.link_type_id(name).map_or(&*name, |id| &schema.link_type(id).name).clone();
            }
        }
        restored.mark_clean();
        Ok(restored)
    }
}
