//! Every route, by resource.

mod clock;
mod content;
mod director;
mod entities;
mod feeds;
mod play;
mod request;
mod service;
mod worlds;

use std::sync::Arc;

use axum::Router;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use utoipa::openapi::OpenApi;
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::http::{self, Route, Server};

fn all() -> Vec<Route> {
    let groups = [
        ("Worlds", worlds::routes()),
        ("Content", content::routes()),
        ("Play", play::routes()),
        ("Assignments and events", feeds::routes()),
        ("Entities", entities::routes()),
        ("Director", director::routes()),
        ("Clock", clock::routes()),
        ("Rehearsal", crate::authoring::routes()),
        ("Console", crate::console::routes()),
        ("Service", service::routes()),
    ];
    groups.into_iter().flat_map(|(tag, routes)| routes.into_iter().map(move |route| route.tag(tag))).collect()
}

pub fn openapi() -> OpenApi {
    http::document(&all())
}

pub fn router(server: &Arc<Server>) -> Router {
    // The validator is a service on the internet.
    let config = Config::from("/openapi.json").validator_url("none").default_models_expand_depth(0);
    let pages = Router::from(SwaggerUi::new("/docs").config(config)).merge(crate::console::pages());
    http::router(server, all(), pages)
}

/// An id as one segment of a URL's path.
pub fn in_path(id: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(id, ESCAPED).to_string()
}
