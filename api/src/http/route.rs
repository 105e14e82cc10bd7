//! A route: an endpoint, who may call it, and the work that answers it.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::Request;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use stage::operations::{Endpoint, Handler, Operation};
use stage::{Node, Stage};

use super::Server;
use super::call::{Call, RouteAccess};
use super::forward::{KeptRequest, REDIRECT};
use crate::refusal::{Refusal, Result};

pub struct Route {
    pub endpoint: Arc<Endpoint>,
    pub(super) access: RouteAccess,
    handler: Box<dyn Fn(Call) -> BoxFuture<'static, Result<Response>> + Send + Sync>,
}

/// Gives an endpoint its work, for a route that needs I/O and so cannot be an operation.
pub trait Serve {
    fn serve<F>(self, access: RouteAccess, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Route
    where
        F: Future<Output = Result<Response>> + Send + 'static;
}

impl Serve for Endpoint {
    fn serve<F>(self, access: RouteAccess, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Route
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        Route { endpoint: Arc::new(self), access, handler: Box::new(move |call| handler(call).boxed()) }
    }
}

impl Route {
    /// A read runs on a clone of the world. A write replies once it is committed.
    pub fn of(operation: &'static Operation) -> Self {
        let request = |call: &Call| -> Result<(Node, Option<Node>)> {
            Ok(if operation.takes_document { (call.params(), Some(call.document()?)) } else { (call.request()?, None) })
        };
        let endpoint = operation.endpoint.clone();
        match &operation.handler {
            Handler::Read(workload, read) => endpoint.serve(RouteAccess::Read, move |call| {
                call.read(*workload, move |stage, call| {
                    let (request, document) = request(call)?;
                    Ok(call.reply_with(Box::<str>::from(read(stage, &request, document.as_ref())?).into()))
                })
            }),
            Handler::Write(writers, write) => endpoint.serve(RouteAccess::Write(writers), move |call| {
                call.write(move |stage, call| {
                    if operation.endpoint.conditional {
                        check_situation(stage, call)?;
                    }
                    let (request, document) = request(call)?;
                    Ok(write(stage, &request, document.as_ref())?)
                })
            }),
        }
    }
}

/// Holds a write to its `If-Match` and `If-None-Match`. Of definitions, only situations have tags.
fn check_situation(stage: &Stage, call: &Call) -> Result<()> {
    let text = |key| call.params.get(key).and_then(|value| value.as_str());
    if text("section").is_some_and(|section| section != "situations") {
        return Ok(());
    }
    call.check_definitions(text("name").and_then(|name| stage.situation_etag(name)).as_deref())
}

pub(super) async fn answer(server: Arc<Server>, route: Arc<Route>, request: Request) -> Response {
    let (began, uri) = (Instant::now(), request.uri().clone());
    let mut kept = None;
    let replied = match Call::admit(server.clone(), route.endpoint.clone(), route.access, request).await {
        Ok(call) => {
            let Parts { method, headers, .. } = &call.head;
            let forwarder =
                server.forwarder.as_ref().filter(|_| headers.get(REDIRECT).is_none_or(|value| value != "true"));
            kept = forwarder.map(|forwarder| {
                (forwarder, KeptRequest { method: method.clone(), headers: headers.clone(), body: call.body.clone() })
            });
            (route.handler)(call).await
        }
        Err(refusal) => Err(refusal),
    };
    let target = uri.path_and_query().map_or("/", |target| target.as_str());
    let replied = match (replied.map_err(|refusal| refusal.for_path(target)), kept) {
        (Err(Refusal::Elsewhere(url)), Some((forwarder, request))) => {
            forwarder.send(url, request, &server.worlds).await
        }
        (replied, _) => replied,
    };
    let response = replied.unwrap_or_else(Refusal::into_response);
    let (route, status, seconds) = (route.endpoint.name, response.status().as_u16(), began.elapsed().as_secs_f64());
    server.metrics.replied(route, status, seconds);
    tracing::debug!(route, path = uri.path(), status, seconds, "replied");
    response
}
