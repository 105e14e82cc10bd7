//! Events and assignments: by page, by long poll, or as server-sent events.

use axum::response::sse::Event;
use serde::Serialize;
use stage::{AssignmentsPage, AssignmentsRequest, EventsPage, EventsRequest, PageRequest, Stage};

use crate::http::{Feed, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/worlds/{w}/assignments", "list_assignments", "What each NPC should be doing")
            .about("Pass each reply's `cursor` as the next `since`, with `wait`, to get only what changes.")
            .query::<AssignmentsRequest>()
            .query::<PageRequest>()
            .poll(Stage::assignments),
        Route::get("/v1/worlds/{w}/assignments/stream", "stream_assignments", "Assignments as server-sent events")
            .about("Each message is a reply of `list_assignments`: first all, then what changes. Its id is its cursor.")
            .query::<AssignmentsRequest>()
            .stream(Stage::assignments),
        Route::get("/v1/worlds/{w}/events", "list_events", "What has happened, oldest first")
            .about("Pass each reply's `cursor` as the next `after`, with `wait`, to follow the log.")
            .query::<EventsRequest>()
            .query::<PageRequest>()
            .poll(Stage::events),
        Route::get("/v1/worlds/{w}/events/stream", "stream_events", "Events as server-sent events")
            .about("Each message is one event, with its cursor for an id. `last=0` begins with the next to happen.")
            .query::<EventsRequest>()
            .query::<PageRequest>()
            .stream(Stage::events),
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
