//! An entity as it was posted, in little room. A world keeps one for nearly every entity, and seldom reads it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use world_model::world::EntitySpec;
use world_model::{Json, Name};

/// As JSON without its id and its defaults, which takes a third of the room.
pub(crate) fn pack_entity(spec: &EntitySpec) -> Box<RawValue> {
    serde_json::value::to_raw_value(&without_defaults(spec)).expect("an entity has text keys only")
}

pub(crate) fn unpack_entity(id: &Name, packed: &str) -> Option<EntitySpec> {
    with_id(id, serde_json::from_str(packed).ok()?)
}

pub(crate) fn without_defaults(spec: &EntitySpec) -> Json {
    let mut json = json!(spec);
    let is_default = |value: &Json| [json!(null), json!(false), json!([]), json!({})].contains(value);
    let is_needed = |key: &str, value: &Json| !(key == "id" || key == "kind" && value == "npc" || is_default(value));
    json.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, value| is_needed(key, value)));
    json
}

fn with_id(id: &Name, mut json: Json) -> Option<EntitySpec> {
    json.as_object_mut()?.insert("id".into(), id.into());
    serde_json::from_value(json).ok()
}

/// Its JSON with 0 for each value, which many entities share, and a JSON list of the values.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PostedEntity(Name, Arc<str>);

/// Visits all that is not a map, in order.
fn each_value(json: &mut Json, visit: &mut impl FnMut(&mut Json)) {
    match json {
        Json::Object(map) => map.values_mut().for_each(|inner| each_value(inner, visit)),
        value => visit(value),
    }
}

impl PostedEntity {
    /// From what `without_defaults` gives.
    pub(crate) fn new(mut json: Json) -> Self {
        let mut values = Vec::new();
        each_value(&mut json, &mut |value| values.push(std::mem::replace(value, 0.into())));
        let text = |json: &Json| serde_json::to_string(json).expect("it is JSON");
        Self(Name::repeated(&text(&json)), text(&values.into()).into())
    }

    pub(crate) fn spec(&self, id: &Name) -> Option<EntitySpec> {
        let mut json = serde_json::from_str(&self.0).ok()?;
        let mut values = serde_json::from_str::<Vec<Json>>(&self.1).ok()?.into_iter();
        each_value(&mut json, &mut |value| *value = values.next().unwrap_or_default());
        with_id(id, json)
    }
}
