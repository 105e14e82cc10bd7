//! The server itself.

use std::sync::LazyLock;
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use stage::operations::Method::Get;
use utoipa::ToSchema;

use crate::access::Grant;
use crate::http::{Call, Route, RouteAccess, Serve};
use crate::refusal::{Refusal, Result};
use crate::store;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// A probe should hear "not ready" before it gives up.
const READY_WITHIN: Duration = Duration::from_secs(2);

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
    /// The release of Callboard.
    version: &'static str,
}

const HEALTHY: Health = Health { status: "ok", version: env!("CARGO_PKG_VERSION") };

pub(super) fn routes() -> Vec<Route> {
    vec![
        Get.at("/healthz", "get_health", "Whether the process is alive")
            .about("It does not ask the database, since a restart would not bring that back.")
            .reply::<Health>()
            .serve(RouteAccess::Open, async |call| call.json(&HEALTHY)),
        Get.at("/readyz", "get_readiness", "Whether the server can take requests")
            .about("503 while the database is out of reach or cannot be written to, and once the server has begun to stop.")
            .reply::<Health>()
            .serve(RouteAccess::Open, readiness),
        Get.at("/metrics", "get_metrics", "Metrics for Prometheus")
            .gives("application/openmetrics-text")
            .serve(RouteAccess::Read, metrics),
        Get.at("/openapi.json", "get_openapi", "This document")
            .gives("application/json")
            .serve(RouteAccess::Open, openapi),
        Get.at("/v1/access", "get_access", "What the caller's token allows")
            .reply::<Grant>()
            .serve(RouteAccess::Read, async |call| call.json(&call.grant)),
    ]
}

async fn readiness(call: Call) -> Result<Response> {
    if call.server.worlds.is_stopping() {
        return Err(Refusal::stopping());
    }
    tokio::time::timeout(READY_WITHIN, call.server.store.check()).await.map_err(|_| store::Error::TimedOut)??;
    call.json(&HEALTHY)
}

async fn metrics(call: Call) -> Result<Response> {
    if call.grant.as_ref().is_some_and(|grant| grant.world.is_some()) {
        return Err(Refusal::new(403, "wrong_world", "metrics cover every world, and this token is for one"));
    }
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], call.server.metrics.text()).into_response())
}

async fn openapi(_: Call) -> Result<Response> {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| super::openapi().to_string());
    Ok(([(CONTENT_TYPE, "application/json")], DOCUMENT.as_str()).into_response())
}
