//! Keeps web pages from using a visitor's browser against a server that has no tokens.
//!
//! A page can post to loopback, which `Origin` gives away, or point its own name at loopback, which `Host` does.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{
    AUTHORIZATION, CONTENT_TYPE, ETAG, HOST, IF_MATCH, IF_NONE_MATCH, LOCATION, ORIGIN, RETRY_AFTER,
};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::cors::CorsLayer;

use super::call::{IDEMPOTENCY_KEY, LAST_EVENT_ID};
use super::{Server, refuse};

pub(super) async fn refuse_foreign(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    if !server.tokens.are_required() {
        let (host, origin) = (request.headers().get(HOST), request.headers().get(ORIGIN));
        if host.is_some_and(|host| !is_loopback(host)) {
            let detail = "without tokens this server answers only to localhost; see `callboard token create`";
            return refuse(request, 403, "foreign_host", detail).await;
        }
        let is_own = |origin: &HeaderValue| {
            host.is_some_and(|host| origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes()))
        };
        if origin.is_some_and(|origin| !is_own(origin) && !server.origins.contains(origin)) {
            let detail = "pages of this origin may not call the server; allow it with --cors-origin";
            return refuse(request, 403, "foreign_origin", detail).await;
        }
    }
    next.run(request).await
}

fn is_loopback(host: &HeaderValue) -> bool {
    Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        let is_local = name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        is_local && !authority.as_str().contains('@')
    })
}

pub(super) fn cors(origins: &[HeaderValue]) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(origins.to_vec())
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers([AUTHORIZATION, CONTENT_TYPE, IDEMPOTENCY_KEY, IF_MATCH, IF_NONE_MATCH, LAST_EVENT_ID])
        .expose_headers([ETAG, LOCATION, RETRY_AFTER])
        .max_age(Duration::from_secs(600))
}
