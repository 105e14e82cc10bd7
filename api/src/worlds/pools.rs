//! The threads that work on worlds. Work on a clone has bounded pools, so that a flood of one kind delays
//! neither steps nor the other kinds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use tokio::sync::{Semaphore, oneshot};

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
}

type Job = Box<dyn FnOnce() + Send>;

/// Threads of its own, so that a thousand polls woken by one step are one burst of work, not a thousand hand-overs.
struct Pool {
    /// For the refusal.
    what: &'static str,
    queue: SyncSender<Job>,
}

impl Pool {
    /// The threads end when the pool is dropped.
    fn new(what: &'static str, threads: usize, waiting: usize) -> Self {
        let (queue, jobs) = sync_channel::<Job>(waiting);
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
        Self { pools, writer: (Pool::new("writes are waiting", 1, 1), Semaphore::new(1)), metrics }
    }

    /// As `blocking`. It never waits for another world's write.
    pub(super) async fn write<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        match self.writer.1.try_acquire() {
            Ok(_free) => self.run_in(&self.writer.0, || Ok(work())).await,
            Err(_) => blocking(&self.metrics, work).await,
        }
    }

    /// Work whose client has gone before its turn is not done.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        workload: Workload,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_in(&self.pools[workload as usize], work).await
    }

    async fn run_in<T: Send + 'static>(
        &self,
        pool: &Pool,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        let job = move || {
            // The work owns its clone or its world, so a panic leaves nothing half changed.
            if !done.is_closed()
                && let Ok(result) = catch_unwind(AssertUnwindSafe(work))
            {
                let _ = done.send(result);
            }
        };
        pool.queue.try_send(Box::new(job)).map_err(|_| Refusal::busy(pool.what))?;
        outcome.await.map_err(|_| Refusal::panicked(&self.metrics))?
    }
}

/// Runs `work` off the executor. A panic in it becomes a refusal.
pub(super) async fn blocking<T: Send + 'static>(
    metrics: &Metrics,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::panicked(metrics))
}
