//! Bounded pools for work on a clone, so that a flood of one kind delays neither steps nor the other kinds.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};

#[derive(Clone, Copy, Debug)]
pub enum Lane {
    /// Looks something up.
    Quick,
    /// Searches within a budget: previews, queries, repairs.
    Search,
    /// Passes over the whole world once: hashes, saves, forks, snapshots.
    Bulk,
    /// Plays the world on, perhaps for minutes.
    Rehearsal,
}

pub(super) struct Lanes {
    lanes: [Pool; 4],
    metrics: Arc<Metrics>,
}

struct Pool {
    /// For the refusal.
    what: &'static str,
    /// Requests that run or wait.
    places: Arc<Semaphore>,
    threads: Arc<Semaphore>,
}

/// A thread that is free now.
pub(super) struct Turn {
    permits: [OwnedSemaphorePermit; 2],
    metrics: Arc<Metrics>,
}

impl Lanes {
    pub(super) fn new(metrics: Arc<Metrics>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pool = |what, threads: usize, waiting: usize| Pool {
            what,
            places: Arc::new(Semaphore::new(threads.max(1) + waiting)),
            threads: Arc::new(Semaphore::new(threads.max(1))),
        };
        let lanes = [
            pool("reads are waiting", cores, 16_384),
            pool("previews and queries are waiting", cores / 2, 256),
            pool("saves, forks and hashes are waiting", cores / 4, 256),
            pool("rehearsals are waiting", 1, 4),
        ];
        Self { lanes, metrics }
    }

    pub(super) async fn enter(&self, lane: Lane) -> Result<Turn> {
        let pool = &self.lanes[lane as usize];
        let place = pool.places.clone().try_acquire_owned().map_err(|_| Refusal::busy(pool.what))?;
        let thread = pool.threads.clone().acquire_owned().await.expect("it is never closed");
        Ok(Turn { permits: [place, thread], metrics: self.metrics.clone() })
    }
}

impl Turn {
    /// The thread stays taken until the work ends, even if the client has gone.
    pub(super) async fn run<T: Send + 'static>(self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let Self { permits, metrics } = self;
        let held = move || {
            let _permits = permits;
            work()
        };
        blocking(&metrics, held).await?
    }
}

/// Runs `work` off the executor. A panic in it becomes a refusal.
pub(super) async fn blocking<T: Send + 'static>(
    metrics: &Metrics,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::panicked(metrics))
}
