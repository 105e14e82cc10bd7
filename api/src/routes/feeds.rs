//! Events and assignments: by page, by long poll, or as server-sent events.

use axum::response::sse::Event;
use serde::Serialize;
use stage::operations::Endpoint;
use stage::operations::Method::Get;
use stage::{AssignmentsPage, EventsPage, list_assignments, list_events};

use super::request::endpoint;
use crate::http::{Feed, Route, poll_route, stream_route};

pub(super) fn routes() -> Vec<Route> {
    let (assignments, events) = (endpoint("list_assignments"), endpoint("list_events"));
    let assignments_stream = Get
        .in_world("/assignments/stream", "stream_assignments", "Assignments as server-sent events")
        .about("Each message is a reply of `list_assignments`: first all, then what changes. Its id is its cursor.");
    let events_stream = Get
        .in_world("/events/stream", "stream_events", "Events as server-sent events")
        .about("Each message is one event, with its cursor for an id. `last=0` begins with the next to happen.");
    vec![
        stream_route(Endpoint { query: assignments.query.clone(), ..assignments_stream }, list_assignments),
        stream_route(Endpoint { query: events.query.clone(), ..events_stream }, list_events),
        poll_route(assignments, list_assignments),
        poll_route(events, list_events),
    ]
}

fn message(cursor: String, data: &impl Serialize) -> Event {
    Event::default().id(cursor).json_data(data).expect("replies have text keys only")
}

impl Feed for EventsPage {
    const CURSOR: &'static str = "after";
    const START: &'static str = "last";

    fn cursor(&self) -> String {
        self.cursor.to_string()
    }

    fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    fn has_gap(&self) -> bool {
        !self.complete
    }

    fn mark_gap(&mut self) {
        self.complete = false;
    }

    fn messages(&self) -> Vec<Event> {
        self.events.iter().map(|event| message(event.cursor().to_string(), event)).collect()
    }
}

impl Feed for AssignmentsPage {
    const CURSOR: &'static str = "since";
    const START: &'static str = "after";

    fn cursor(&self) -> String {
        self.cursor.clone()
    }

    fn is_empty(&self) -> bool {
        self.assignments.is_empty() && self.removed.is_empty() && !self.resync && self.next.is_none()
    }

    fn messages(&self) -> Vec<Event> {
        Vec::from_iter((!self.is_empty()).then(|| message(self.cursor(), self)))
    }
}
