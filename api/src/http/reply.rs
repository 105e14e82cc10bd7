//! Refusals as HTTP.

use axum::http::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use stage::Problem;

use crate::refusal::Refusal;

pub(super) const PROBLEM: &str = "application/problem+json";

impl Refusal {
    /// A redirect leads to the same path and query on the owner.
    pub(super) fn for_path(self, path_and_query: &str) -> Self {
        match self {
            Self::Elsewhere(node) => Self::Elsewhere(format!("{node}{path_and_query}")),
            problem => problem,
        }
    }

    pub(super) fn to_json(&self) -> String {
        let text = match self {
            Self::Problem(problem) => serde_json::to_string(problem),
            Self::Elsewhere(url) => {
                serde_json::to_string(&Problem::new(307, "wrong_node", format!("another node owns this world: {url}")))
            }
        };
        text.expect("a problem has text keys only")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(CONTENT_TYPE, PROBLEM)], self.to_json()).into_response();
        response.headers_mut().extend(match (&self, status.as_u16()) {
            (Self::Elsewhere(url), _) => HeaderValue::from_str(url).ok().map(|url| (LOCATION, url)),
            (_, 401) => Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            (_, 429 | 503) => Some((RETRY_AFTER, HeaderValue::from_static("1"))),
            _ => None,
        });
        response
    }
}
