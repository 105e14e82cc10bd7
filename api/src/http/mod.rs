//! What every route shares: how one is declared, how a request reaches it, and how a refusal is told.

mod body;
mod call;
mod conditions;
mod connections;
mod document;
mod feed;
mod forward;
mod idempotency;
mod origin_check;
mod reply;
mod route;

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, on};
pub use body::Bodies;
pub use call::{Call, RouteAccess};
pub use connections::serve;
pub use document::document;
pub use feed::{Feed, MAX_LISTENERS, poll_route, stream_route};
pub use forward::Forwarder;
pub use route::{Route, Serve};
use stage::operations::Method;
use tokio::sync::Semaphore;
use tower_http::catch_panic::CatchPanicLayer;

use crate::access::Tokens;
use crate::metrics::Metrics;
use crate::refusal::Refusal;
use crate::store::Store;

use crate::worlds::Worlds;

/// All that a request can reach.
pub struct Server {
    pub store: Arc<Store>,
    pub worlds: Arc<Worlds>,
    pub tokens: Arc<Tokens>,
    pub metrics: Arc<Metrics>,
    pub bodies: Bodies,
    /// Places for long polls and streams.
    pub listeners: Arc<Semaphore>,
    /// The web pages, other than this server's own, that may call it.
    pub origins: Vec<HeaderValue>,
    /// None unless there may be other nodes.
    pub forwarder: Option<Forwarder>,
    pub watched: Option<Watched>,
}

/// The files of `--watch`, and the world that follows them.
pub struct Watched {
    pub world: String,
    pub paths: Vec<PathBuf>,
}

/// Serves `routes`, and `pages`, which need no token.
pub fn router(server: &Arc<Server>, routes: Vec<Route>, pages: Router) -> Router {
    let add = |router: Router, route: Route| {
        let (server, route) = (server.clone(), Arc::new(route));
        let method = match route.endpoint.method {
            Method::Get => MethodFilter::GET,
            Method::Post => MethodFilter::POST,
            Method::Put => MethodFilter::PUT,
            Method::Delete => MethodFilter::DELETE,
        };
        router.route(
            &route.endpoint.path.clone(),
            on(method, move |request: Request| route::answer(server, route, request)),
        )
    };
    let metrics = server.metrics.clone();
    routes
        .into_iter()
        .fold(pages, add)
        .fallback(async |request| refuse(request, 404, "unknown_route", "there is no such route; see /docs").await)
        .method_not_allowed_fallback(async |request| {
            refuse(request, 405, "wrong_method", "this route takes other methods; see the Allow header").await
        })
        .layer(CatchPanicLayer::custom(move |_| Refusal::panicked(&metrics).into_response()))
        .layer(axum::middleware::from_fn_with_state(server.clone(), origin_check::refuse_foreign))
        .layer(origin_check::cors(&server.origins))
}

async fn refuse(request: Request, status: u16, code: &'static str, detail: &str) -> axum::response::Response {
    let (head, body) = request.into_parts();
    body::discard(&head.headers, body).await;
    Refusal::new(status, code, detail).into_response()
}
