//! The threads that work on worlds. Work on a clone has bounded pools, so that a flood of one kind delays
//! neither steps nor the other kinds.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use stage::job::{Job, Unfinished};
use tokio::sync::{Semaphore, oneshot, watch};

use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};

/// Documents, expressions and trees are read by recursion, to a bounded depth that the default stack might not hold.
pub const STACK: usize = 64 << 20;

pub use stage::operations::Workload;

pub(super) struct Pools {
    pools: [Pool; 4],
    /// The thread that writes go to while it is free, which keeps a world and its allocations in one core's cache.
    writer: (Pool, Semaphore),
    metrics: Arc<Metrics>,
    closed: watch::Sender<bool>,
}

/// Abandons a job when whoever waits for it goes away.
pub(super) struct Wanted(pub(super) Arc<Job>);

impl Drop for Wanted {
    fn drop(&mut self) {
        self.0.abandon();
    }
}

type PoolJob = Box<dyn FnOnce() + Send>;

/// Threads of its own, so that a thousand polls woken by one step are one burst of work, not a thousand hand-overs.
struct Pool {
    /// For the refusal.
    what: &'static str,
    queue: SyncSender<PoolJob>,
}

impl Pool {
    /// The threads end when the pool is dropped.
    fn new(what: &'static str, threads: usize, waiting: usize) -> Self {
        let (queue, jobs) = sync_channel::<PoolJob>(waiting);
        let jobs = Arc::new(Mutex::new(jobs));
        for _ in 0..threads.max(1) {
            let jobs = jobs.clone();
            let next = move || jobs.lock().expect("no holder panics").recv().ok();
            let work = || std::iter::from_fn(next).for_each(|job| job());
            std::thread::Builder::new().stack_size(STACK).spawn(work).expect("a thread can be started");
        }
        Self { what, queue }
    }
}

impl Pools {
    pub(super) fn new(metrics: Arc<Metrics>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pools = [
            Pool::new("reads are waiting", cores, 16_384),
            Pool::new("previews and queries are waiting", cores / 2, 256),
            Pool::new("saves, forks and hashes are waiting", cores / 4, 256),
            Pool::new("rehearsals are waiting", 1, 4),
        ];
        Self {
            pools,
            writer: (Pool::new("writes are waiting", 1, 1), Semaphore::new(1)),
            metrics,
            closed: watch::Sender::new(false),
        }
    }

    /// Abandons all work, now and from now on.
    pub(super) fn close(&self) {
        self.closed.send_replace(true);
    }

    /// It never waits for another world's write.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        job: Arc<Job>,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let free = self.writer.1.try_acquire();
        self.run_in(free.is_ok().then_some(&self.writer.0), job, work).await
    }

    pub(super) async fn run<T: Send + 'static>(
        &self,
        workload: Workload,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_in(Some(&self.pools[workload as usize]), Arc::default(), work).await
    }

    /// With no pool, the work gets a thread to itself. It must own what it changes, since it may end anywhere.
    async fn run_in<T: Send + 'static>(
        &self,
        pool: Option<&Pool>,
        job: Arc<Job>,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (wanted, (done, outcome)) = (Wanted(job.clone()), oneshot::channel());
        let work = move || drop(done.send(job.run(work)));
        match pool {
            Some(pool) => pool.queue.try_send(Box::new(work)).map_err(|_| Refusal::busy(pool.what))?,
            None => drop(tokio::task::spawn_blocking(work)),
        }
        let mut closed = self.closed.subscribe();
        let outcome = tokio::select! {
            outcome = outcome => outcome.unwrap_or(Err(Unfinished::Panicked)),
            _ = closed.wait_for(|closed| *closed) => return Err(Refusal::stopping()),
        };
        drop(wanted);
        outcome.map_err(|why| match why {
            Unfinished::Abandoned => Refusal::abandoned(),
            Unfinished::Panicked => Refusal::panicked(&self.metrics),
        })?
    }
}
