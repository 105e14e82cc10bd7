//! What a client needs to know of a route: where it is, what it takes and what it gives.

use serde_json::json;
use utoipa::ToSchema;
use world_model::Json;
use world_model::document::{Form, KeySchema, Keys, Schemas};

use crate::reading::schema_of;

pub const JSON: &str = "application/json";
pub const YAML: &str = "application/yaml";
/// The type of a save.
pub const SAVE: &str = "application/octet-stream";

/// Makes the schema of a body.
pub type Describe = fn(&mut Schemas) -> Json;
pub type DescribeKeys = fn(&mut Schemas, &mut Vec<KeySchema>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Get,
    Post,
    Put,
    Delete,
}

#[derive(Clone, Default)]
pub struct Endpoint {
    /// The name in the C library, the OpenAPI operation id, and the label in logs and metrics.
    pub name: &'static str,
    pub method: Method,
    pub path: String,
    pub summary: &'static str,
    pub about: &'static str,
    /// The heading that it stands under on the API page.
    pub tag: &'static str,
    pub status: u16,
    pub conditional: bool,
    pub query: Vec<DescribeKeys>,
    /// By media type.
    pub takes: Vec<(&'static str, Describe)>,
    pub gives: Vec<(&'static str, Describe)>,
}

fn untyped(media: &'static str) -> (&'static str, Describe) {
    match media {
        SAVE => (media, |_| json!({"type": "string", "format": "binary"})),
        JSON => (media, |_| json!({"type": "object", "additionalProperties": true})),
        _ => (media, |_| json!({"type": "string"})),
    }
}

impl Method {
    /// `path` is the whole path.
    pub fn at(self, path: &str, name: &'static str, summary: &'static str) -> Endpoint {
        Endpoint { method: self, path: path.into(), name, summary, status: 200, ..Endpoint::default() }
    }

    /// `path` is what follows `/v1/worlds/{w}`.
    pub fn in_world(self, path: &str, name: &'static str, summary: &'static str) -> Endpoint {
        self.at(&format!("/v1/worlds/{{w}}{path}"), name, summary)
    }
}

impl Endpoint {
    /// More than the summary says, in Markdown.
    pub fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    /// The status of a success, if not 200. With 204 the reply has no body.
    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// It heeds `If-Match` and `If-None-Match` for the situation that it names. The `etag` of a write's reply is sent as
    /// a header too.
    pub(crate) fn conditional(self) -> Self {
        Self { conditional: true, ..self }
    }

    pub fn query<K: Keys<'static>>(mut self) -> Self {
        self.query.push(K::describe);
        self
    }

    pub fn body<F: Form<'static>>(mut self) -> Self {
        self.takes.push((JSON, F::schema));
        self
    }

    /// A body of text or bytes.
    pub fn takes(mut self, media: &'static str) -> Self {
        self.takes.push(untyped(media));
        self
    }

    pub fn reply<R: ToSchema>(mut self) -> Self {
        self.gives.insert(0, (JSON, schema_of::<R>));
        self
    }

    /// A reply of text or bytes.
    pub fn gives(mut self, media: &'static str) -> Self {
        self.gives.push(untyped(media));
        self
    }

    pub fn path_parameters(&self) -> impl Iterator<Item = &str> {
        self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
    }

    pub fn query_parameters(&self, schemas: &mut Schemas) -> Vec<KeySchema> {
        let mut keys = Vec::new();
        self.query.iter().for_each(|describe| describe(schemas, &mut keys));
        keys
    }
}
