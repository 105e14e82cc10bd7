//! Every route: the table of operations, and those that need I/O, which are written by hand.

mod clock;
mod feeds;
mod request;
mod service;
mod situations;
mod step;
mod worlds;

use std::sync::Arc;

use axum::Router;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use stage::Json;
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::http::{self, Route, Server};

fn all() -> Vec<Route> {
    let by_hand = [
        ("Worlds", worlds::routes()),
        ("Content", situations::routes()),
        ("Play", step::routes()),
        ("Assignments and events", feeds::routes()),
        ("Clock", clock::routes()),
        ("Console", crate::console::routes()),
        ("Service", service::routes()),
    ];
    let mut routes: Vec<_> = authoring::OPERATIONS.iter().map(Route::of).collect();
    for (tag, group) in by_hand {
        for mut route in group {
            Arc::make_mut(&mut route.endpoint).tag = tag;
            match routes.iter_mut().find(|plain| plain.endpoint.name == route.endpoint.name) {
                Some(plain) => *plain = route,
                None => routes.push(route),
            }
        }
    }
    routes
}

pub fn openapi() -> Json {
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
