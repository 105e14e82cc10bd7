//! `If-Match`, `If-None-Match` and `Accept`, as in RFC 9110.

use axum::http::HeaderName;
use axum::http::header::{ACCEPT, IF_MATCH, IF_NONE_MATCH};

use super::Call;
use crate::refusal::{Refusal, Result};

impl Call {
    /// The items of a header that is a list, on however many lines. None if it was not sent.
    fn listed(&self, name: HeaderName) -> Option<Vec<&str>> {
        let lines = self.head.headers.get_all(&name).into_iter().map(|line| line.to_str().unwrap_or_default());
        let items = lines.flat_map(|line| line.split(',')).map(str::trim);
        self.head.headers.contains_key(&name).then(|| items.collect())
    }

    /// Refuses the request unless `If-Match` allows the `present` tag. A weak tag matches nothing.
    pub fn check_if_match(&self, present: Option<&str>) -> Result<()> {
        let Some(tags) = self.listed(IF_MATCH) else { return Ok(()) };
        let detail = match present {
            Some(present) if tags.iter().any(|tag| ["*", present].contains(tag)) => return Ok(()),
            Some(present) => format!("it has changed since it was read: its ETag is now {present}; read it again"),
            None => "`If-Match` was sent, but it does not exist; it may have been deleted since it was read".into(),
        };
        Err(Refusal::new(412, "precondition_failed", detail))
    }

    /// Whether `If-None-Match` names the `present` tag.
    pub fn has_seen(&self, present: &str) -> bool {
        self.listed(IF_NONE_MATCH)
            .into_iter()
            .flatten()
            .any(|tag| ["*", present].contains(&tag.trim_start_matches("W/")))
    }

    /// Refuses a write unless both conditions allow it.
    pub fn check_definitions(&self, present: Option<&str>) -> Result<()> {
        self.check_if_match(present)?;
        if present.is_some_and(|present| self.has_seen(present)) {
            return Err(Refusal::new(412, "precondition_failed", "it exists already, which `If-None-Match` rules out"));
        }
        Ok(())
    }

    /// Whether `Accept` puts YAML before JSON.
    pub fn prefers_yaml(&self) -> bool {
        let quality = |is_wanted: fn(&str) -> bool| {
            let ranges = self.listed(ACCEPT).into_iter().flatten().map(str::to_ascii_lowercase);
            let of_range = |range: String| {
                let mut parts = range.split(';').map(str::trim);
                parts.next().filter(|media| is_wanted(media))?;
                Some(parts.find_map(|part| part.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0))
            };
            ranges.filter_map(of_range).reduce(f64::max)
        };
        let (yaml, any) =
            (quality(|media| media.ends_with("yaml")).unwrap_or(0.0), quality(|media| media.ends_with("/*")));
        yaml > 0.0
            && quality(|media| media.ends_with("json")).map_or(any.is_none_or(|any| yaml >= any), |json| yaml > json)
    }
}
