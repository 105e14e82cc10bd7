//! The JSON Schema of content and scenario files, made from the keys that their readers declare.

use serde_json::json;
use stage::document::{Form, Schemas};
use stage::{ContentKeys, Json};

use crate::scenario::SuiteKeys;

pub fn content_schema() -> Json {
    let mut schemas = Schemas::for_editors();
    let (suite, content) = (SuiteKeys::schema(&mut schemas), ContentKeys::schema(&mut schemas));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Callboard content and scenarios",
        "if": {"type": "object", "required": ["scenarios"]},
        "then": suite,
        "else": content,
        "definitions": schemas.named,
    })
}
