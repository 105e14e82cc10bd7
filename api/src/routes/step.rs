//! The step, which must know whether the server's clock drives the world too.

use axum::response::Response;
use stage::operations::Writer;

use super::request::endpoint;
use crate::http::{Call, Route, RouteAccess, Serve};
use crate::refusal::Result;

pub(super) fn routes() -> Vec<Route> {
    vec![endpoint("step").serve(RouteAccess::Write(&[Writer::Game]), step)]
}

async fn step(call: Call) -> Result<Response> {
    let clock = call.handle()?.clock().await?;
    let clock_runs = clock.rate > 0.0 && !clock.paused;
    call.write(move |stage, call| Ok(stage::take_step(stage, &call.request()?, clock_runs)?)).await
}
