//! Long polls and server-sent events: the same read, made again after each commit.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;
use stage::operations::{Endpoint, Workload};
use stage::{Node, Stage};
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{Instant, timeout_at};

use super::call::LAST_EVENT_ID;
use super::{Call, Route, RouteAccess, Serve};
use crate::metrics::Counted;
use crate::refusal::{Refusal, Result};
use crate::worlds::WorldHandle;

/// The most long polls and streams that may be open at once.
pub const MAX_LISTENERS: usize = 10_000;
/// A longer wait is cut to this, which a client cannot tell from a quiet world. Proxies tend to give up after 60 s.
const LONGEST_WAIT: Duration = Duration::from_secs(50);

/// A reply that a client may wait for.
pub trait Feed: Serialize + Send + 'static {
    /// The parameter that takes a cursor.
    const CURSOR: &'static str;
    /// A parameter that says where to begin, which a cursor replaces.
    const START: &'static str;

    /// Where to go on from after this reply.
    fn cursor(&self) -> String;

    /// Whether there is nothing in it to tell.
    fn is_empty(&self) -> bool;

    /// Whether something that was asked for is no longer there to be told.
    fn has_gap(&self) -> bool {
        false
    }

    /// Notes that an earlier reading, which this one goes on from, had a gap.
    fn mark_gap(&mut self) {}

    /// As server-sent events, each with a cursor for its id.
    fn messages(&self) -> Vec<Event>;
}

stage::keys! {
    struct WaitRequest {
        /// Holds an empty reply for up to this many seconds, until there is something to tell. Above 50 counts as 50.
        wait: WaitSeconds = 0.0,
    }
}

stage::forms! {
    WaitSeconds -> f64: |node, diags| node.number_in(0.0, f64::MAX, diags), |_| json!({"type": "number", "minimum": 0});
}

type Read<F> = fn(&Stage, &Node) -> stage::Result<F>;

/// Serves an operation that is a read with the parameter `wait`.
pub fn poll_route<F: Feed>(endpoint: Endpoint, read: Read<F>) -> Route {
    endpoint.query::<WaitRequest>().serve(RouteAccess::Read, move |call| poll(call, read))
}

/// Sends what `read` finds as server-sent events, for as long as the client listens.
pub fn stream_route<F: Feed>(endpoint: Endpoint, read: Read<F>) -> Route {
    endpoint.gives("text/event-stream").serve(RouteAccess::Read, move |call| open_stream(call, read))
}

/// A request that is made again and again, each time from where the last one ended.
struct Listener<F> {
    call: Call,
    read: Read<F>,
    handle: Arc<WorldHandle>,
    /// Subscribed before the first read, so that no commit falls between a read and the wait after it.
    changes: watch::Receiver<()>,
    token_changes: watch::Receiver<()>,
    _place: (OwnedSemaphorePermit, Counted),
}

impl<F: Feed> Listener<F> {
    fn new(call: Call, read: Read<F>) -> Result<Self> {
        let place = call.server.listeners.clone().try_acquire_owned();
        let place = place.map_err(|_| Refusal::busy("long polls and streams are open"))?;
        let (handle, counted) = (call.handle()?, Counted::new(&call.server.metrics.listeners));
        let token_changes = call.server.tokens.listen();
        Ok(Self { call, read, token_changes, changes: handle.listen(), handle, _place: (place, counted) })
    }

    /// The next page. `finish` runs off the executor too.
    async fn read<T: Send + 'static>(&mut self, finish: fn(F) -> T) -> Result<T> {
        let (read, request) = (self.read, self.call.params());
        let found = self.handle.read(Workload::Quick, move |stage| {
            let page = read(stage, &request)?;
            Ok((page.cursor(), finish(page)))
        });
        let found = found.await;
        // The token may have been revoked, or the first one made, since the request came.
        self.call.authorize().await?;
        let (cursor, page) = found?;
        go_on_from::<F>(&mut self.call, cursor);
        Ok(page)
    }

    /// Waits until it is worth reading again. It is refused as soon as the token no longer allows that.
    async fn wait(&mut self) -> Result<()> {
        loop {
            tokio::select! {
                _ = self.changes.changed() => return Ok(()),
                _ = self.token_changes.changed() => self.call.authorize().await?,
            }
        }
    }

    /// Waits for something to tell. None when the server stops.
    async fn next_messages(&mut self) -> Result<Option<Vec<Event>>> {
        while !self.call.server.worlds.is_stopping() {
            match self.read(|page| (!page.has_gap()).then(|| page.messages())).await? {
                None => return Err(Refusal::new(410, "cursor_too_old", "more has happened than the log keeps")),
                Some(messages) if messages.is_empty() => self.wait().await?,
                messages => return Ok(messages),
            }
        }
        Ok(None)
    }
}

fn go_on_from<F: Feed>(call: &mut Call, cursor: String) {
    call.params.remove(F::START);
    call.params.insert(F::CURSOR.into(), cursor.into());
}

async fn poll<F: Feed>(mut call: Call, read: Read<F>) -> Result<Response> {
    let wait = take_wait(&mut call)?;
    if wait.is_zero() {
        return call.read(Workload::Quick, move |stage, call| call.json(&read(stage, &call.params())?)).await;
    }
    let (deadline, mut listener) = (Instant::now() + wait, Listener::new(call, read)?);
    let mut has_gap = false;
    loop {
        let mut page = listener.read(|page| page).await?;
        has_gap |= page.has_gap();
        if has_gap {
            page.mark_gap();
        }
        let is_last = !page.is_empty() || Instant::now() >= deadline || listener.call.server.worlds.is_stopping();
        if is_last || timeout_at(deadline, listener.wait()).await.ok().transpose()?.is_none() {
            return listener.call.json(&page);
        }
    }
}

fn take_wait(call: &mut Call) -> Result<Duration> {
    let Some(wait) = call.params.remove("wait") else { return Ok(Duration::ZERO) };
    let seconds = stage::reading::read::<WaitRequest>(&Node::from_json(&json!({"wait": wait})))?.wait;
    Ok(Duration::from_secs_f64(seconds.min(LONGEST_WAIT.as_secs_f64())))
}

async fn open_stream<F: Feed>(mut call: Call, read: Read<F>) -> Result<Response> {
    if let Some(cursor) = call.header(LAST_EVENT_ID) {
        go_on_from::<F>(&mut call, cursor);
    }
    let mut listener = Listener::new(call, read)?;
    // A bad request is refused in the usual way. Some clients see no headers until an event or comment follows.
    let (has_gap, mut first) = listener.read(|page| (page.has_gap(), page.messages())).await?;
    // A message of a type of its own, which only a client that listens for that type is given.
    let gap = has_gap.then(|| Event::default().event("incomplete").data(r#"{"complete":false}"#));
    first.splice(..0, [Event::default().comment("open")].into_iter().chain(gap));
    let later = stream::unfold(Some(listener), async |listener| {
        let mut listener = listener?;
        Some(match listener.next_messages().await.transpose()? {
            Ok(messages) => (messages, Some(listener)),
            Err(refusal) => (vec![Event::default().event("problem").data(refusal.to_json())], None),
        })
    });
    let events = stream::iter(first).chain(later.flat_map(stream::iter)).map(Ok::<_, Infallible>);
    // Otherwise nginx holds events back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
