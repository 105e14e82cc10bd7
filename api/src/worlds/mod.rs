//! The worlds that this process has in memory.
//!
//! One write at a time holds a world's guard, until it is committed. Reads see the last commit, and take the guard only
//! to load the world. Game logic runs on blocking threads, never on the executor.

mod clock;
mod guard;
mod handle;
mod loaded;
mod pools;
mod read_and_write;
#[cfg(test)]
mod tests;
mod underway;
mod unload_and_adopt;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use clock::{MAX_RATE, ServerClock};
pub use handle::WorldHandle;
use loaded::{JournalProgress, LoadedWorld};
use pools::Pools;
pub use pools::{STACK, Workload};
use stage::Stage;
use tokio::sync::watch;

use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};
use crate::store::{self, ClockSetting, RowReceipt, Snapshot, Store};

/// What `is_id` tests, for messages.
pub const ID_RULE: &str = "a world's id has 1 to 128 characters, no control characters, and is not `.` or `..`";

const TIME_TO_FINISH: Duration = Duration::from_secs(3);

pub struct WorldsOptions {
    /// Game seconds per second, for worlds that have no rate of their own. 0 leaves time to the game.
    pub clock_rate: f64,
    pub unload_after: Duration,
    pub max_worlds: i64,
}

/// What all worlds share.
struct Services {
    store: Arc<Store>,
    metrics: Arc<Metrics>,
    settings: WorldsOptions,
    pools: Pools,
    stopping: watch::Sender<bool>,
}

pub struct Worlds {
    services: Arc<Services>,
    handles: Mutex<HashMap<String, Arc<WorldHandle>>>,
}

/// Whether a world could have this id. It must survive a URL, a log line and both databases.
pub fn is_id(id: &str) -> bool {
    (1..=128).contains(&id.chars().count()) && !matches!(id, "." | "..") && !id.contains(char::is_control)
}

impl Worlds {
    pub fn start(store: Arc<Store>, metrics: Arc<Metrics>, settings: WorldsOptions) -> Arc<Self> {
        let pools = Pools::new(metrics.clone());
        let services = Arc::new(Services { store, metrics, settings, pools, stopping: watch::Sender::new(false) });
        let worlds = Arc::new(Self { services, handles: Mutex::default() });
        tokio::spawn(unload_and_adopt::unload_idle(worlds.clone()));
        tokio::spawn(unload_and_adopt::adopt_running(worlds.clone()));
        worlds
    }

    /// The place of a world, which is loaded, or found missing, when it is first used.
    pub fn handle(&self, id: &str) -> Result<Arc<WorldHandle>> {
        if !is_id(id) {
            return Err(Refusal::unknown_world());
        }
        let mut handles = self.handles.lock().expect("no holder panics");
        let handle = handles.entry(id.into()).or_insert_with(|| WorldHandle::new(id, self.services.clone()));
        handle.touch();
        Ok(handle.clone())
    }

    /// Stores `stage` as a new world.
    pub async fn create(
        &self,
        id: &str,
        mut stage: Stage,
        clock: ClockSetting,
        receipt: Option<RowReceipt>,
    ) -> Result<()> {
        let Services { store, settings, pools, .. } = &*self.services;
        if store.exists(id).await? {
            return Err(store::Error::Exists.into());
        }
        if store.count().await? >= settings.max_worlds {
            let detail = format!("there are {} worlds already; delete one, or raise --max-worlds", settings.max_worlds);
            return Err(Refusal::new(409, "too_many_worlds", detail));
        }
        let copied = pools.run(Workload::Bulk, move || {
            stage.take_batch();
            Ok((Snapshot::of(&stage.snapshot()), stage))
        });
        let (snapshot, stage) = copied.await?;
        self.handle(id)?
            .with_guard(|mut guard| async move {
                let lease = guard.services().store.create(&guard.handle.id, &snapshot, clock, receipt.as_ref()).await?;
                let journal = JournalProgress::after_snapshot(0, snapshot.size());
                guard.put(LoadedWorld::new(stage, lease, clock, journal, guard.services()));
                tracing::info!(world = guard.handle.id, "created");
                Ok(())
            })
            .await
    }

    /// Runs work that needs no world in one of the pools.
    pub async fn run<T: Send + 'static>(
        &self,
        workload: Workload,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.services.pools.run(workload, work).await
    }

    /// Stops the clocks and ends every wait. Requests under way get a moment to finish, and are then abandoned.
    pub fn stop(&self) {
        self.services.stopping.send_replace(true);
        self.all().iter().for_each(|handle| handle.announce());
        let services = self.services.clone();
        tokio::spawn(async move {
            tokio::time::sleep(TIME_TO_FINISH).await;
            services.pools.close();
        });
    }

    /// Ends when the server begins to stop, or `patiently`, when it has stopped waiting for requests under way.
    pub fn stopped(&self, patiently: bool) -> impl Future<Output = ()> + use<> {
        let mut stopping = self.services.stopping.subscribe();
        async move {
            drop(stopping.wait_for(|stopping| *stopping).await);
            tokio::time::sleep(if patiently { TIME_TO_FINISH } else { Duration::ZERO }).await;
        }
    }

    pub fn is_stopping(&self) -> bool {
        *self.services.stopping.borrow()
    }

    fn all(&self) -> Vec<Arc<WorldHandle>> {
        self.handles.lock().expect("no holder panics").values().cloned().collect()
    }
}
