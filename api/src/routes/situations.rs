//! Reading a situation: over HTTP it has an `ETag`, and may be asked for as YAML.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, VARY};
use axum::response::{IntoResponse, Response};
use stage::operations::{Workload, YAML};
use stage::reading::read_name;

use super::request::endpoint;
use crate::http::{Call, Route, RouteAccess, Serve};
use crate::refusal::Result;

pub(super) fn routes() -> Vec<Route> {
    vec![endpoint("get_situation").serve(RouteAccess::Read, get_situation)]
}

async fn get_situation(call: Call) -> Result<Response> {
    let name = read_name(&call.params(), "name")?;
    call.read(Workload::Quick, move |stage, call| {
        let (spec, etag) =
            (stage::get_situation(stage, &call.params())?, stage.situation_etag(&name).unwrap_or_default());
        call.check_if_match(Some(&etag))?;
        let body = if call.has_seen(&etag) {
            StatusCode::NOT_MODIFIED.into_response()
        } else if call.prefers_yaml() {
            ([(CONTENT_TYPE, YAML)], stage.situation_source(&name)?).into_response()
        } else {
            call.json(&spec)?
        };
        Ok(([(ETAG, etag.as_str()), (VARY, "accept"), (CACHE_CONTROL, "no-cache")], body).into_response())
    })
    .await
}
