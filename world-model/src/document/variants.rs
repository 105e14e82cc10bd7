//! The schema of a map whose other keys depend on its `kind`, in the shape that generators of clients understand.

use serde_json::{Map, json};

use super::{KeySchema, Schemas};
use crate::Json;

/// A `kind`, its description, and its other keys.
pub type Variant<F = fn(&mut Schemas, &mut Vec<KeySchema>)> = (&'static str, &'static str, F);

impl Schemas {
    /// Each kind gets a flat schema of its own: `scene_ended` in the family `Event` is `SceneEndedEvent`.
    pub fn one_of_kinds<F: Fn(&mut Self, &mut Vec<KeySchema>)>(
        &mut self,
        family: &str,
        variants: impl IntoIterator<Item = Variant<F>>,
    ) -> Json {
        let (mut choices, mut mapping) = (Vec::new(), Map::new());
        for (kind, description, describe) in variants {
            let name: String = kind.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
            let choice = self.refer::<F>(&(name + family), |schemas| {
                let schema = json!({"type": "string", "const": kind});
                let mut keys = vec![KeySchema { name: "kind", description: "", required: true, schema }];
                describe(schemas, &mut keys);
                schemas.object(description, keys)
            });
            mapping.insert(kind.into(), choice["$ref"].clone());
            choices.push(choice);
        }
        match self.lenient {
            true => json!({"oneOf": choices}),
            false => json!({"oneOf": choices, "discriminator": {"propertyName": "kind", "mapping": mapping}}),
        }
    }
}
