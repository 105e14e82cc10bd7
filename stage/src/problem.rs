use serde::Serialize;
use solver::{Preview, Status, WhyNot};
use utoipa::ToSchema;
use world_model::document::{nearest, suggest};
use world_model::{Diagnostic, Diagnostics, LimitReached, Severity};

/// A reply, or why there is none.
pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why a request was refused, as an RFC 9457 problem document.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: `code` tells problems apart.
    #[serde(rename = "type")]
    problem_type: &'static str,
    title: &'static str,
    pub status: u16,
    /// Stable: programs may match on it.
    pub code: &'static str,
    pub detail: String,
    /// Every mistake in what was sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
    /// With the code `not_cast`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not: Option<Box<WhyNot>>,
}

fn title(status: u16) -> &'static str {
    match status {
        400 => "Bad Request",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "Not Found",
        405 => "Method Not Allowed",
        408 => "Request Timeout",
        409 => "Conflict",
        410 => "Gone",
        412 => "Precondition Failed",
        413 => "Content Too Large",
        415 => "Unsupported Media Type",
        422 => "Unprocessable Content",
        429 => "Too Many Requests",
        500 => "Internal Server Error",
        503 => "Service Unavailable",
        _ => "Refused",
    }
}

impl Problem {
    pub fn new(status: u16, code: &'static str, detail: impl Into<String>) -> Self {
        let (title, detail) = (title(status), detail.into());
        Self { problem_type: "about:blank", title, status, code, detail, diagnostics: Vec::new(), why_not: None }
    }

    /// What was sent parses, but has mistakes.
    pub(crate) fn invalid(diags: Diagnostics) -> Self {
        let diagnostics = diags.into_vec();
        let is_flood = diagnostics.last().is_some_and(|last| last.code == "too_many_diagnostics");
        let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let first = errors.next().map(ToString::to_string).unwrap_or_default();
        let detail = match errors.count() {
            _ if is_flood => format!("{first}; and more than are listed"),
            0 => first,
            more => format!("{first}; and {more} more"),
        };
        Self { diagnostics, ..Self::new(422, "invalid", detail) }
    }

    /// What was sent does not parse.
    pub fn unparsable(diagnostic: Diagnostic) -> Self {
        let (status, code) = if diagnostic.code == "too_dense" { (413, "too_large") } else { (400, "unparsable") };
        Self { diagnostics: vec![diagnostic.clone()], ..Self::new(status, code, diagnostic.to_string()) }
    }

    /// A 404 for something that is named in a path, with the nearest of the `known` names.
    pub fn missing<S: AsRef<str>>(code: &'static str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let what = code.trim_start_matches("unknown_").replace('_', " ");
        let near = nearest(name, known).and_then(|meant| suggest(name, [meant])).map(|hint| format!("; {hint}"));
        Self::new(404, code, format!("there is no {what} called `{name}`{}", near.unwrap_or_default()))
    }

    pub(crate) fn not_cast(preview: Preview) -> Self {
        let detail = match preview.status {
            Status::Impossible => "nobody can play it; `why_not` says why",
            Status::Blocked => "it cannot start now; `why_not` says what is in the way",
            Status::OutOfBudget | Status::Cast => "the search ran out of budget before it found a cast",
        };
        Self { why_not: preview.why_not.map(Box::new), ..Self::new(409, "not_cast", detail) }
    }
}

impl From<Box<Diagnostic>> for Problem {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::unparsable(*diagnostic)
    }
}

impl From<LimitReached> for Problem {
    fn from(reached: LimitReached) -> Self {
        Self::new(409, "limit_reached", reached)
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}
