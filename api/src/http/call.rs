//! One request on its way to a route: who sent it, with which parameters and body.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Query, RawPathParams, Request};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Map, Value};
use stage::document::{self, Content, Format};
use stage::operations::{Endpoint, JSON, SAVE, Workload, Writer};
use stage::reading::read_nothing;
use stage::{Node, Problem, Stage};

use super::Server;
use super::body::{self, Received};

use crate::access::{Grant, TokenScope};
use crate::refusal::{Refusal, Result};
use crate::worlds::WorldHandle;

pub(super) const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");
pub(super) const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
/// The path parameter that names the world.
pub(super) const WORLD: &str = "w";

/// Who may call a route.
#[derive(Clone, Copy)]
pub enum RouteAccess {
    /// Anyone, even on a server with tokens.
    Open,
    /// Any token.
    Read,
    /// A token with one of these scopes. The route must make its write by `Call::write`, `replace` or `write_row`.
    Write(&'static [Writer]),
}

pub struct Call {
    pub server: Arc<Server>,
    /// None on a route that is open to all.
    pub grant: Option<Arc<Grant>>,
    pub(super) endpoint: Arc<Endpoint>,
    access: RouteAccess,
    pub(super) head: Parts,
    pub(super) world: Option<String>,
    /// From the query and the path, but for the world.
    pub(super) params: Map<String, Value>,
    pub(super) body: Arc<Received>,
}

impl Call {
    /// No body is kept before its sender is known.
    pub(super) async fn admit(
        server: Arc<Server>,
        endpoint: Arc<Endpoint>,
        access: RouteAccess,
        request: Request,
    ) -> Result<Self> {
        let (head, body) = request.into_parts();
        let mut call =
            Self { server, grant: None, endpoint, access, head, world: None, params: Map::new(), body: <_>::default() };
        if let Err(refusal) = async { call.read_params().await.and(call.authorize().await) }.await {
            body::discard(&call.head.headers, body).await;
            return Err(refusal);
        }
        call.body = Arc::new(call.server.bodies.read(&call.head.headers, body, call.takes(SAVE)).await?);
        Ok(call)
    }

    fn takes(&self, media: &str) -> bool {
        self.endpoint.takes.iter().any(|(taken, _)| *taken == media)
    }

    /// Whether a query must be a mistake. With a JSON body, a query parameter counts as one of its keys.
    fn reads_no_query(&self) -> bool {
        self.endpoint.path.starts_with("/v1/worlds") && self.endpoint.query.is_empty() && !self.takes(JSON)
    }

    async fn read_params(&mut self) -> Result<()> {
        let bad = |why: String| Refusal::new(400, "bad_url", why);
        let query = Query::<Vec<(String, String)>>::try_from_uri(&self.head.uri);
        for (key, value) in query.map_err(|error| bad(error.body_text()))?.0 {
            match self.params.entry(key).or_insert(Value::Null) {
                first @ Value::Null => *first = value.into(),
                Value::Array(values) => values.push(value.into()),
                second => *second = vec![second.take(), value.into()].into(),
            }
        }
        if !self.params.is_empty() && self.reads_no_query() {
            read_nothing(&self.params())?;
        }
        let path = RawPathParams::from_request_parts(&mut self.head, &()).await;
        for (key, value) in &path.map_err(|error| bad(error.body_text()))? {
            if key == WORLD {
                self.world = Some(value.into());
            } else {
                self.params.insert(key.into(), value.into());
            }
        }
        Ok(())
    }

    pub(super) async fn authorize(&mut self) -> Result<()> {
        let needed = match self.access {
            RouteAccess::Open => return Ok(()),
            RouteAccess::Read => Vec::new(),
            RouteAccess::Write(writers) => TokenScope::of(writers),
        };
        let header = self.header(AUTHORIZATION).unwrap_or_default();
        let secret = header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let Some(grant) = self.server.tokens.grant(secret.map(|(_, secret)| secret.trim())).await? else {
            return Err(match secret {
                Some(_) => Refusal::new(401, "bad_token", "this token is unknown, or has been revoked"),
                None => Refusal::new(401, "token_required", "send a token, as `Authorization: Bearer TOKEN`"),
            });
        };
        if !needed.is_empty() && !needed.iter().any(|scope| grant.scopes.contains(scope)) {
            let detail = format!("this needs a token with the scope {}", TokenScope::list(&needed, " or "));
            return Err(Refusal::new(403, "wrong_scope", detail));
        }
        self.grant = Some(grant);
        self.world.as_ref().map_or(Ok(()), |world| self.may_reach(world))
    }

    /// Refuses a token that is for another world.
    pub fn may_reach(&self, world: &str) -> Result<()> {
        match &self.grant {
            Some(grant) if grant.covers(world) => Ok(()),
            _ => Err(Refusal::new(403, "wrong_world", "this token is for another world")),
        }
    }

    pub(super) fn header(&self, name: HeaderName) -> Option<String> {
        self.head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
    }

    /// The world that the path names.
    pub fn handle(&self) -> Result<Arc<WorldHandle>> {
        self.server.worlds.handle(self.world.as_deref().unwrap_or_default())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.body.bytes
    }

    pub fn params(&self) -> Node {
        Node::from_json(&Value::Object(self.params.clone()))
    }

    /// Any type but YAML or CSV is read as JSON, since `curl -d` calls it a form.
    fn format(&self) -> Format {
        let declared = self.header(CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
        match declared.split(';').next().unwrap_or_default().trim() {
            media if media.ends_with("yaml") => Format::Yaml,
            "text/csv" | "text/tab-separated-values" => Format::Csv,
            _ => Format::Json,
        }
    }

    /// Whether the body, if there is one, is meant as JSON.
    pub(super) fn has_json(&self) -> bool {
        self.bytes().is_empty() || (self.takes(JSON) && self.format() == Format::Json)
    }

    /// The body, parsed.
    pub fn document(&self) -> Result<Node> {
        let link_type = self.params.get("link_type").and_then(Value::as_str).filter(|_| self.format() == Format::Csv);
        Ok(document::parse_typed(self.bytes(), self.format(), None, link_type).map_err(Problem::from)?)
    }

    /// The body's keys and the parameters as one map. A parameter wins over a key of the same name.
    pub fn request(&self) -> Result<Node> {
        if self.bytes().is_empty() {
            return Ok(self.params());
        }
        let (body, params) = (self.document()?, self.params());
        Ok(match (&body.content, &params.content) {
            (Content::Null, _) => params,
            (Content::Map(keys), Content::Map(more)) if !more.is_empty() => {
                let kept = keys.iter().filter(|entry| !self.params.contains_key(entry.key().as_str()));
                body.with_map(kept.chain(more.iter()).cloned())
            }
            _ => body,
        })
    }

    pub(super) fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.endpoint.status).expect("a status")
    }

    /// The route's reply to a success.
    pub fn json(&self, reply: &impl Serialize) -> Result<Response> {
        Ok(match self.status() {
            StatusCode::NO_CONTENT => StatusCode::NO_CONTENT.into_response(),
            status => (status, axum::Json(reply)).into_response(),
        })
    }

    /// Answers from a clone of the world, in one of the pools.
    pub async fn read(
        self,
        workload: Workload,
        work: impl FnOnce(&Stage, &Self) -> Result<Response> + Send + 'static,
    ) -> Result<Response> {
        self.handle()?.read(workload, move |stage| work(stage, &self)).await
    }
}
