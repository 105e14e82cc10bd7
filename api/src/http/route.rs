//! Declaring a route: its place, its OpenAPI entry, who may call it, and where its work runs.
//!
//! ```text
//! Route::get("/v1/worlds/{w}/scenes", "list_scenes", "The running scenes").query::<ScenesRequest>().read(Stage::scenes)
//! ```

use axum::http::{Method, StatusCode};
use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use stage::{Node, Outcome, Stage};
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{IntoParams, ToSchema};

use super::{Call, Lane, Scope};
use crate::refusal::Result;

pub(super) const JSON: &str = "application/json";
/// The type of a save.
pub const SAVE: &str = "application/octet-stream";

/// Who may call a route.
#[derive(Clone, Copy)]
pub enum Access {
    /// Anyone, even on a server with tokens.
    Open,
    /// Any token.
    Read,
    /// A token with one of these scopes. The route must make its write by `Call::write`, `replace` or `write_row`.
    Write(&'static [Scope]),
}

pub struct Route {
    pub(super) draft: Draft,
    pub(super) access: Access,
    pub(super) handler: Box<dyn Fn(Call) -> BoxFuture<'static, Result<Response>> + Send + Sync>,
}

/// A route that has yet to be given its work.
#[derive(Default)]
pub struct Draft {
    pub(super) method: Method,
    pub(super) path: &'static str,
    /// The OpenAPI operation id, and the label in logs and metrics.
    pub(super) name: &'static str,
    pub(super) summary: &'static str,
    pub(super) about: &'static str,
    pub(super) tag: &'static str,
    pub(super) status: StatusCode,
    pub(super) conditional: bool,
    pub(super) parameters: Vec<Parameter>,
    /// By media type.
    pub(super) takes: Vec<(&'static str, Option<RefOr<Schema>>)>,
    pub(super) gives: Vec<(&'static str, Option<RefOr<Schema>>)>,
    pub(super) schemas: Vec<(String, RefOr<Schema>)>,
}

impl Route {
    pub fn get(path: &'static str, name: &'static str, summary: &'static str) -> Draft {
        Draft { method: Method::GET, path, name, summary, ..Draft::default() }
    }

    pub fn post(path: &'static str, name: &'static str, summary: &'static str) -> Draft {
        Draft { method: Method::POST, ..Self::get(path, name, summary) }
    }

    pub fn put(path: &'static str, name: &'static str, summary: &'static str) -> Draft {
        Draft { method: Method::PUT, ..Self::get(path, name, summary) }
    }

    pub fn delete(path: &'static str, name: &'static str, summary: &'static str) -> Draft {
        Draft { method: Method::DELETE, ..Self::get(path, name, summary) }
    }

    /// Whether a query must be a mistake. With a JSON body, a query parameter counts as one of its keys.
    pub(super) fn reads_no_query(&self) -> bool {
        let Draft { path, parameters, .. } = &self.draft;
        path.starts_with("/v1/worlds") && parameters.is_empty() && !self.takes(JSON)
    }

    pub(super) fn takes(&self, media: &str) -> bool {
        self.draft.takes.iter().any(|(taken, _)| *taken == media)
    }

    /// The heading that it stands under on the API page.
    pub fn tag(mut self, tag: &'static str) -> Self {
        self.draft.tag = tag;
        self
    }
}

impl Draft {
    /// More than the summary says, in Markdown.
    pub fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    /// The status of a success, if not 200. With 204 the reply has no body.
    pub fn status(self, status: u16) -> Self {
        Self { status: StatusCode::from_u16(status).expect("a status"), ..self }
    }

    /// It heeds `If-Match` and `If-None-Match`. The `etag` of a write's reply is sent as a header too.
    pub fn conditional(self) -> Self {
        Self { conditional: true, ..self }
    }

    pub fn query<T: IntoParams>(mut self) -> Self {
        self.parameters.extend(T::into_params(|| Some(ParameterIn::Query)));
        self
    }

    pub fn body<T: ToSchema>(self) -> Self {
        self.body_as::<T>(JSON)
    }

    pub fn body_as<T: ToSchema>(mut self, media: &'static str) -> Self {
        let schema = self.refer::<T>();
        self.takes.push((media, Some(schema)));
        self
    }

    /// A body that has no schema.
    pub fn takes(mut self, media: &'static str) -> Self {
        self.takes.push((media, None));
        self
    }

    pub fn reply<T: ToSchema>(mut self) -> Self {
        if self.status != StatusCode::NO_CONTENT {
            let schema = self.refer::<T>();
            self.gives.push((JSON, Some(schema)));
        }
        self
    }

    /// A reply that has no schema.
    pub fn gives(mut self, media: &'static str) -> Self {
        self.gives.push((media, None));
        self
    }

    pub(super) fn refer<T: ToSchema>(&mut self) -> RefOr<Schema> {
        self.schemas.push((T::name().into(), T::schema()));
        T::schemas(&mut self.schemas);
        Ref::from_schema_name(T::name()).into()
    }

    /// Looks something up in a clone of the world.
    pub fn read<R: Reply>(self, work: fn(&Stage, &Node) -> Outcome<R>) -> Route {
        self.compute(Lane::Quick, work)
    }

    /// As `read`, for work that may take long.
    pub fn compute<R: Reply>(self, lane: Lane, work: fn(&Stage, &Node) -> Outcome<R>) -> Route {
        self.reply::<R>().serve(Access::Read, move |call| {
            call.read(lane, move |stage, call| call.json(&work(stage, &call.request()?)?))
        })
    }

    /// Changes the world, and replies once the change is committed.
    pub fn write<R: Reply>(self, scopes: &'static [Scope], work: fn(&mut Stage, &Node) -> Outcome<R>) -> Route {
        self.reply::<R>()
            .serve(Access::Write(scopes), move |call| call.write(move |stage, call| Ok(work(stage, &call.request()?)?)))
    }

    /// For a route that is none of those.
    pub fn serve<F>(self, access: Access, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Route
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        Route { draft: self, access, handler: Box::new(move |call| handler(call).boxed()) }
    }
}

pub trait Reply: Serialize + ToSchema + 'static {}

impl<R: Serialize + ToSchema + 'static> Reply for R {}
