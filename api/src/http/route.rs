//! A route: an endpoint, who may call it, and the work that answers it.

use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use stage::operations::{Endpoint, Handler, JSON, Operation, Writer};
use stage::{Node, Stage};

use super::call::Call;
use crate::refusal::Result;

/// Who may call a route.
#[derive(Clone, Copy)]
pub enum Access {
    /// Anyone, even on a server with tokens.
    Open,
    /// Any token.
    Read,
    /// A token with one of these scopes. The route must make its write by `Call::write`, `replace` or `write_row`.
    Write(&'static [Writer]),
}

pub struct Route {
    pub endpoint: Endpoint,
    pub(super) access: Access,
    pub(super) handler: Box<dyn Fn(Call) -> BoxFuture<'static, Result<Response>> + Send + Sync>,
}

/// Gives an endpoint its work, for a route that needs I/O and so cannot be an operation.
pub trait Serve {
    fn serve<F>(self, access: Access, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Route
    where
        F: Future<Output = Result<Response>> + Send + 'static;
}

impl Serve for Endpoint {
    fn serve<F>(self, access: Access, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Route
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        Route { endpoint: self, access, handler: Box::new(move |call| handler(call).boxed()) }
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
            Handler::Read(workload, read) => endpoint.serve(Access::Read, move |call| {
                call.read(*workload, move |stage, call| {
                    let (request, document) = request(call)?;
                    Ok(call.reply_with(Box::<str>::from(read(stage, &request, document.as_ref())?).into()))
                })
            }),
            Handler::Write(writers, write) => endpoint.serve(Access::Write(writers), move |call| {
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

    /// Whether a query must be a mistake. With a JSON body, a query parameter counts as one of its keys.
    pub(super) fn reads_no_query(&self) -> bool {
        self.endpoint.path.starts_with("/v1/worlds") && self.endpoint.query.is_empty() && !self.takes(JSON)
    }

    pub(super) fn takes(&self, media: &str) -> bool {
        self.endpoint.takes.iter().any(|(taken, _)| *taken == media)
    }
}

/// Holds a write to its `If-Match` and `If-None-Match`. Of definitions, only situations have tags.
fn check_situation(stage: &Stage, call: &Call) -> Result<()> {
    let text = |key| call.params.get(key).and_then(|value| value.as_str());
    if text("section").is_some_and(|section| section != "situations") {
        return Ok(());
    }
    call.check_conditions(text("name").and_then(|name| stage.situation_etag(name)).as_deref())
}
