//! The worlds that this process has in memory.
//!
//! Each has one desk, at which one request at a time sits: a write until it is committed, a read only long enough to
//! take a clone. Game logic runs on blocking threads, never on the executor.

mod clock;
mod desk;
mod lanes;
mod resident;
mod slot;
#[cfg(test)]
mod tests;
mod upkeep;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use clock::{Clock, MAX_RATE};
use lanes::Lanes;
pub use lanes::{Lane, STACK};
use resident::{Journal, Resident};
pub use slot::Slot;
use stage::Stage;
use tokio::sync::watch;

use crate::metrics::Metrics;
use crate::refusal::{Refusal, Result};
use crate::store::{self, ClockSetting, Receipt, Snapshot, Store};

/// What `is_id` tests, for messages.
pub const ID_RULE: &str = "a world's id has 1 to 128 characters, no control characters, and is not `.` or `..`";

pub struct Settings {
    /// Game seconds per second, for worlds that have no rate of their own. 0 leaves time to the game.
    pub clock_rate: f64,
    pub unload_after: Duration,
    pub max_worlds: i64,
}

/// What all worlds share.
struct Services {
    store: Arc<Store>,
    metrics: Arc<Metrics>,
    settings: Settings,
    lanes: Lanes,
    stopping: watch::Sender<bool>,
}

pub struct Worlds {
    services: Arc<Services>,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
}

/// Whether a world could have this id. It must survive a URL, a log line and both databases.
pub fn is_id(id: &str) -> bool {
    (1..=128).contains(&id.chars().count()) && !matches!(id, "." | "..") && !id.contains(char::is_control)
}

impl Worlds {
    pub fn start(store: Arc<Store>, metrics: Arc<Metrics>, settings: Settings) -> Arc<Self> {
        let lanes = Lanes::new(metrics.clone());
        let services = Arc::new(Services { store, metrics, settings, lanes, stopping: watch::Sender::new(false) });
        let worlds = Arc::new(Self { services, slots: Mutex::default() });
        tokio::spawn(upkeep::unload_idle(worlds.clone()));
        tokio::spawn(upkeep::adopt_running(worlds.clone()));
        worlds
    }

    /// The place of a world, which is loaded, or found missing, when it is first used.
    pub fn slot(&self, id: &str) -> Result<Arc<Slot>> {
        if !is_id(id) {
            return Err(Refusal::unknown_world());
        }
        let mut slots = self.slots.lock().expect("no holder panics");
        let slot = slots.entry(id.into()).or_insert_with(|| Slot::new(id, self.services.clone()));
        slot.touch();
        Ok(slot.clone())
    }

    /// Stores `stage` as a new world.
    pub async fn create(
        &self,
        id: &str,
        mut stage: Stage,
        clock: ClockSetting,
        receipt: Option<Receipt>,
    ) -> Result<()> {
        let Services { store, settings, lanes, .. } = &*self.services;
        if store.exists(id).await? {
            return Err(store::Error::Exists.into());
        }
        if store.count().await? >= settings.max_worlds {
            let detail = format!("there are {} worlds already; delete one, or raise --max-worlds", settings.max_worlds);
            return Err(Refusal::new(409, "too_many_worlds", detail));
        }
        let copied = lanes.run(Lane::Bulk, move || {
            stage.take_batch();
            Ok((Snapshot::of(&stage.snapshot()), stage))
        });
        let (snapshot, stage) = copied.await?;
        self.slot(id)?
            .at_desk(|mut desk| async move {
                let lease = desk.services().store.create(&desk.slot.id, &snapshot, clock, receipt.as_ref()).await?;
                let journal = Journal::after_snapshot(0, snapshot.size());
                desk.seat(Resident::new(stage, lease, clock, journal, desk.services()));
                tracing::info!(world = desk.slot.id, "created");
                Ok(())
            })
            .await
    }

    /// Runs work that needs no world in one of the pools.
    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.services.lanes.run(lane, work).await
    }

    /// Stops the clocks and ends every wait. Requests under way still finish.
    pub fn stop(&self) {
        self.services.stopping.send_replace(true);
        self.all().iter().for_each(|slot| slot.announce());
    }

    pub fn is_stopping(&self) -> bool {
        *self.services.stopping.borrow()
    }

    fn all(&self) -> Vec<Arc<Slot>> {
        self.slots.lock().expect("no holder panics").values().cloned().collect()
    }
}
