//! The JSON Schema of content and scenario files.
//!
//! The files beside this one are one YAML document of definitions, in JSON Schema with five short forms: `about` is
//! `description`, `ref` names a definition, `keys` are the only properties of an object, `named` is an object of any
//! keys with such values, and `many` is one such value or a list of them.

use serde_json::{Map, json};
use stage::Json;
use stage::document::{self, Format};

const SOURCE: &str = concat!(
    include_str!("values.yaml"),
    include_str!("trees.yaml"),
    include_str!("npcs.yaml"),
    include_str!("situations.yaml"),
    include_str!("director.yaml"),
    include_str!("content.yaml"),
    include_str!("scenarios.yaml"),
);
/// The definitions that `$ref` points at. The others are written out where they are used.
const REFERRED: [&str; 6] = ["content", "suite", "tree", "steps", "expectations", "entity"];

pub(super) fn document() -> Json {
    let source = document::parse(SOURCE.as_bytes(), Format::Yaml, None).expect("a test reads it").to_json();
    let definitions: Map<_, _> = REFERRED.iter().map(|name| (name.to_string(), expand(&source[name]))).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Callboard content and scenarios",
        "if": {"type": "object", "required": ["scenarios"]},
        "then": {"$ref": "#/definitions/suite"},
        "else": {"$ref": "#/definitions/content"},
        "definitions": definitions,
    })
}

fn expand(schema: &Json) -> Json {
    let mut expanded = Map::new();
    for (key, value) in schema.as_object().into_iter().flatten() {
        let more = match key.as_str() {
            "about" => json!({"description": value}),
            // Draft 7 ignores whatever stands beside a `$ref`.
            "ref" => json!({"allOf": [{"$ref": format!("#/definitions/{}", value.as_str().unwrap_or_default())}]}),
            "keys" => {
                let keys = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), expand(value)));
                // With nothing after it, a key holds an empty map.
                let types = if schema.get("required").is_some() { json!("object") } else { json!(["object", "null"]) };
                json!({"type": types, "properties": keys.collect::<Map<_, _>>(), "additionalProperties": false})
            }
            "named" => json!({"type": ["object", "null"], "additionalProperties": expand(value)}),
            "many" => json!({"anyOf": [expand(value), {"type": "array", "items": expand(value)}]}),
            "items" => json!({"type": "array", "items": expand(value)}),
            "anyOf" => json!({"anyOf": value.as_array().into_iter().flatten().map(expand).collect::<Vec<_>>()}),
            _ => json!({key: value}),
        };
        expanded.extend(more.as_object().cloned().unwrap_or_default());
    }
    expanded.into()
}
