//! The OpenAPI document, from the same declarations that are served.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use serde_json::json;
use stage::document::Schemas;
use stage::operations::{Describe, Method};
use stage::reading::schema_of;
use stage::{EventView, Json, Problem};

use super::call::{RouteAccess, WORLD};
use super::reply::PROBLEM;
use super::route::Route;
use crate::access::TokenScope;

/// Each refusal's status, name and meaning, and which routes may give it.
type Refusals = [(u16, &'static str, &'static str, fn(&Route) -> bool); 14];
const REFUSALS: Refusals = [
    (307, "WrongNode", "Another node owns the world. Send the same request to `Location`.", is_for_worlds),
    (400, "Unparsed", "The body or the URL does not parse.", |_| true),
    (401, "NoToken", "The token is missing, unknown or revoked.", |route| !matches!(route.access, RouteAccess::Open)),
    (403, "Forbidden", "The token does not allow this, or the host or origin is foreign.", |_| true),
    (404, "Unknown", "There is no such world, or no such thing in it.", |route| route.endpoint.path.contains('{')),
    (408, "Stalled", "The body stopped arriving.", |route| !route.endpoint.takes.is_empty()),
    (409, "Conflict", "The world's state does not allow this; `code` says why.", is_for_worlds),
    (410, "CursorGone", "The cursor is too old, or from before a load.", |route| {
        route.endpoint.path.contains("/events")
    }),
    (412, "Unmet", "A condition in `if`, `expect`, `If-Match` or `If-None-Match` does not hold.", |route| {
        route.endpoint.conditional || ["/edits", "/drafts"].iter().any(|end| route.endpoint.path.ends_with(end))
    }),
    (413, "TooLarge", "The body is over the limit.", |route| !route.endpoint.takes.is_empty()),
    (422, "Invalid", "The request has mistakes; `diagnostics` lists them all.", is_for_worlds),
    (429, "Busy", "Too many such requests are waiting. Try again after `Retry-After`.", is_for_worlds),
    (500, "Fault", "A bug, or damaged storage. Nothing was changed.", |_| true),
    (503, "Unavailable", "The database is unavailable. A write may or may not have been committed.", |_| true),
];

fn is_for_worlds(route: &Route) -> bool {
    route.endpoint.path.starts_with("/v1/worlds")
}

pub fn document(routes: &[Route]) -> Json {
    let schemas = &mut Schemas::for_clients();
    let (mut paths, mut tags) = (BTreeMap::<&str, Json>::new(), Vec::new());
    for route @ Route { endpoint, .. } in routes {
        let method = format!("{:?}", endpoint.method).to_lowercase();
        paths.entry(&endpoint.path).or_default()[method] = operation(route, schemas);
        tags.extend(Some(json!({"name": endpoint.tag})).filter(|tag| !tags.contains(tag)));
    }
    EventView::describe(schemas);
    let problem = content(&[(PROBLEM, schema_of::<Problem>)], schemas);
    let refusal = |(_, name, meaning, _)| (name, json!({"description": meaning, "content": problem}));
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Callboard",
            "description": env!("CARGO_PKG_DESCRIPTION"),
            "license": {"name": env!("CARGO_PKG_LICENSE")},
            "version": env!("CARGO_PKG_VERSION"),
        },
        "paths": paths,
        "components": {
            "schemas": schemas.named,
            "responses": BTreeMap::from(REFUSALS.map(refusal)),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "tags": tags,
    })
}

fn content(bodies: &[(&str, Describe)], schemas: &mut Schemas) -> Json {
    bodies.iter().map(|(media, describe)| (*media, json!({"schema": describe(schemas)}))).collect()
}

fn operation(route: &Route, schemas: &mut Schemas) -> Json {
    let endpoint = &route.endpoint;
    let mut operation = json!({"tags": [endpoint.tag], "summary": endpoint.summary, "operationId": endpoint.name});
    let scopes = match route.access {
        RouteAccess::Write(writers) => format!("\n\nScope: {}.", TokenScope::list(&TokenScope::of(writers), " or ")),
        _ => String::new(),
    };
    operation["description"] = format!("{}{scopes}", endpoint.about).trim().into();
    operation["parameters"] = parameters(route, schemas).into();
    if !endpoint.takes.is_empty() {
        operation["requestBody"] = json!({"content": content(&endpoint.takes, schemas), "required": true});
    }
    let reason = StatusCode::from_u16(endpoint.status).ok().and_then(|status| status.canonical_reason());
    let mut success = json!({"description": reason});
    if !endpoint.gives.is_empty() {
        success["content"] = content(&endpoint.gives, schemas);
    }
    let mut responses = BTreeMap::from([(endpoint.status, success)]);
    for (status, name, ..) in REFUSALS.iter().filter(|(.., applies)| applies(route)) {
        responses.insert(*status, json!({"$ref": format!("#/components/responses/{name}")}));
    }
    if endpoint.conditional && endpoint.method == Method::Get {
        responses.insert(304, json!({"description": "It has not changed."}));
    }
    operation["responses"] = json!(responses);
    if !matches!(route.access, RouteAccess::Open) {
        // The empty requirement is a server without tokens.
        operation["security"] = json!([{"token": []}, {}]);
    }
    operation
}

fn parameters(Route { endpoint, access, .. }: &Route, schemas: &mut Schemas) -> Vec<Json> {
    let parameter = |name: &str, place: &str, about: &str, schema: Json| json!({"name": name, "in": place, "description": about.trim(), "required": place == "path", "schema": schema});
    let text = |name, place, about| parameter(name, place, about, json!({"type": "string"}));
    let path =
        endpoint.path_parameters().map(|name| text(name, "path", if name == WORLD { "The world's id." } else { "" }));
    let query = endpoint.query_parameters(schemas).into_iter();
    let mut all: Vec<_> =
        path.chain(query.map(|key| parameter(key.name, "query", key.description, key.schema))).collect();
    if matches!(access, RouteAccess::Write(_)) {
        all.push(text(
            "Idempotency-Key",
            "header",
            "A repeat with the same key returns the first reply and does nothing.",
        ));
    }
    if endpoint.conditional {
        let conditions = [
            ("If-Match", "Goes ahead only if it has one of these `ETag`s, or with `*` if it exists."),
            ("If-None-Match", "Goes ahead only if it has none of these `ETag`s, or with `*` if it does not exist."),
        ];
        all.extend(conditions.map(|(name, about)| text(name, "header", about)));
    }
    all
}
