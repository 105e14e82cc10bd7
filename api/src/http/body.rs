//! Reading request bodies within limits.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::EXPECT;
use futures_util::StreamExt;
use stage::{MAX_SAVE, SAVE_MAGIC};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::refusal::{Refusal, Result};

/// How long a body may pause.
const SILENCE: Duration = Duration::from_secs(30);
/// How long a refused body is read for, at most.
const DISCARD: Duration = Duration::from_secs(2);
/// How many bodies of the greatest size may be in memory together. The worth of one is worked on at a time.
const LARGEST_AT_ONCE: usize = 8;
/// How long a large body waits to be worked on.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Bodies up to this size have room of their own, so uploads cannot crowd out steps.
const SMALL: usize = 1 << 20;
const SMALL_TOGETHER: usize = 32 << 20;
/// The unit of room. A smaller body takes none, so a pause or a deletion always gets in.
const BLOCK: usize = 4 << 10;

pub struct Bodies {
    largest: usize,
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
    /// For the large bodies that are being worked on, which takes many times their size.
    working: Arc<Semaphore>,
    /// For one save that is larger than `largest`. Whatever the server hands out, it must take back.
    large_save: Arc<Semaphore>,
}

/// A body, and the room that it takes.
#[derive(Default)]
pub(super) struct Received {
    pub(super) bytes: Vec<u8>,
    room: Option<OwnedSemaphorePermit>,
    working: Option<OwnedSemaphorePermit>,
    large_save: Option<OwnedSemaphorePermit>,
}

impl Bodies {
    pub fn new(largest: usize) -> Self {
        let room = |bytes| Arc::new(Semaphore::new(bytes / BLOCK));
        Self {
            largest,
            small: room(SMALL_TOGETHER),
            large: room(LARGEST_AT_ONCE * largest),
            working: room(largest),
            large_save: Arc::new(Semaphore::new(1)),
        }
    }

    pub(super) async fn read(&self, headers: &HeaderMap, body: Body, is_save: bool) -> Result<Received> {
        if body.size_hint().lower() > if is_save { MAX_SAVE } else { self.largest as u64 } {
            discard(headers, body).await;
            return Err(self.too_large(is_save));
        }
        let (mut chunks, mut received) = (body.into_data_stream(), Received::default());
        let stalled = |_| Refusal::new(408, "body_stalled", "the body stopped arriving");
        while let Some(chunk) = timeout(SILENCE, chunks.next()).await.map_err(stalled)? {
            let chunk =
                chunk.map_err(|error| Refusal::new(400, "body_broken", format!("the body broke off: {error}")))?;
            if let Err(refusal) = self.add(&mut received, &chunk, is_save) {
                discard(&HeaderMap::new(), Body::from_stream(chunks)).await;
                return Err(refusal);
            }
        }
        if received.bytes.len() > SMALL {
            let turn = self.working.clone().acquire_many_owned(self.blocks(received.bytes.len()));
            let turn =
                timeout(LONGEST_WAIT, turn).await.map_err(|_| Refusal::busy("large bodies are being worked on"))?;
            received.working = turn.ok();
        }
        Ok(received)
    }

    fn blocks(&self, size: usize) -> u32 {
        (size.min(self.largest) / BLOCK) as u32
    }

    fn add(&self, received: &mut Received, chunk: &[u8], is_save: bool) -> Result<()> {
        let size = received.bytes.len() + chunk.len();
        if size > self.largest && received.large_save.is_none() {
            let start = received.bytes.iter().chain(chunk).take(SAVE_MAGIC.len());
            if !is_save || !start.eq(SAVE_MAGIC) {
                return Err(self.too_large(false));
            }
            let place = self.large_save.clone().try_acquire_owned();
            received.large_save = Some(place.map_err(|_| Refusal::busy("large saves are being sent"))?);
        }
        if size as u64 > MAX_SAVE {
            return Err(self.too_large(true));
        }
        let room = if size > SMALL { &self.large } else { &self.small };
        let held = received.room.take().filter(|held| Arc::ptr_eq(held.semaphore(), room));
        let more = self.blocks(size) - held.as_ref().map_or(0, |held| held.num_permits() as u32);
        let more = room.clone().try_acquire_many_owned(more).map_err(|_| Refusal::busy("bodies are being sent"))?;
        let all = received.room.insert(more);
        held.into_iter().for_each(|held| all.merge(held));
        received.bytes.extend_from_slice(chunk);
        Ok(())
    }

    fn too_large(&self, is_save: bool) -> Refusal {
        if is_save {
            return Refusal::new(413, "too_large", format!("no save is over {} GiB", MAX_SAVE >> 30));
        }
        let detail = format!("the body is over {} MiB; send it in pieces, or raise --max-body", self.largest >> 20);
        Refusal::new(413, "too_large", detail)
    }
}

/// Reads a refused body to its end. Otherwise most clients would see a broken connection and never the reply.
pub(super) async fn discard(headers: &HeaderMap, body: Body) {
    // This client sends nothing until it is asked to.
    if !headers.contains_key(EXPECT) {
        let mut chunks = body.into_data_stream();
        let _ = timeout(DISCARD, async { while let Some(Ok(_)) = chunks.next().await {} }).await;
    }
}
