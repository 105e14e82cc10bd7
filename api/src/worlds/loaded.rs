//! A world in memory, and how far its journal has got.

use std::sync::{Arc, Mutex};

use stage::Stage;
use tokio::task::JoinHandle;

use super::Services;
use super::pools::Workload;
use crate::metrics::Counted;
use crate::refusal::{Refusal, Result};
use crate::store::{self, Batch, ClockSetting, Lease, Snapshot};

/// A journal is replaced when it outgrows both this and twice the last snapshot. That bounds the time that a load
/// takes, and the share of all writing that goes to snapshots.
const MIN_JOURNAL: usize = 4 << 20;
/// What reading a row costs beside its bytes, as bytes.
const ROW_COST: usize = 512;

pub(super) struct LoadedWorld {
    pub(super) stage: Arc<Stage>,
    pub(super) lease: Lease,
    clock: Arc<Mutex<ClockSetting>>,
    pub(super) journal: JournalProgress,
    _counted: Counted,
}

/// The last commit, as readers see it.
#[derive(Clone)]
pub(super) struct View {
    pub(super) stage: Arc<Stage>,
    pub(super) lease: Lease,
    /// One for each time that the world is loaded. It is set without the world's guard.
    pub(super) clock: Arc<Mutex<ClockSetting>>,
}

pub(super) struct JournalProgress {
    /// The number of the last committed batch.
    pub(super) head: i64,
    size: usize,
    snapshot_size: usize,
    /// Gives the size of the snapshot that it is writing.
    compaction: Option<JoinHandle<Option<usize>>>,
}

impl JournalProgress {
    pub(super) fn after_snapshot(head: i64, snapshot_size: usize) -> Self {
        Self { head, size: 0, snapshot_size, compaction: None }
    }

    pub(super) fn add(&mut self, batch: &Batch) {
        self.head += 1;
        self.size += batch.size() + ROW_COST;
    }
}

impl LoadedWorld {
    pub(super) fn new(
        stage: Stage,
        lease: Lease,
        clock: ClockSetting,
        journal: JournalProgress,
        services: &Services,
    ) -> Self {
        let (stage, clock) = (Arc::new(stage), Arc::new(Mutex::new(clock)));
        Self { stage, lease, clock, journal, _counted: Counted::new(&services.metrics.loaded_worlds) }
    }

    pub(super) fn view(&self) -> View {
        View { stage: self.stage.clone(), lease: self.lease.clone(), clock: self.clock.clone() }
    }

    /// Takes the world and rebuilds it from its records. No game logic runs.
    pub(super) async fn load(id: &str, services: &Services) -> Result<Self> {
        let lease = services.store.acquire(id).await?;
        let stored = services.store.read(&lease).await?;
        let size = stored.batches.iter().map(|batch| batch.size() + ROW_COST).sum();
        let mut journal =
            JournalProgress { size, ..JournalProgress::after_snapshot(stored.head, stored.snapshot.size()) };
        let (clock, format, name) = (stored.clock, stored.format, id.to_owned());
        let restore = move || Stage::restore(&name, &stored.into_records()?).map_err(store::Error::from);
        let stage = tokio::task::spawn_blocking(restore).await.map_err(|_| Refusal::panicked(&services.metrics))??;
        if format < stage::FORMAT {
            // A batch cannot follow rows of another format.
            let base = journal.head + 1;
            journal =
                JournalProgress::after_snapshot(base, compact(Arc::new(stage.clone()), &lease, base, services).await?);
        }
        services.metrics.loads.inc();
        tracing::info!(world = id, "loaded");
        Ok(Self::new(stage, lease, clock, journal, services))
    }

    /// If the journal has grown long, starts a snapshot from a clone. Writes go on meanwhile.
    pub(super) async fn compact_if_due(&mut self, id: &str, services: &Arc<Services>) {
        let journal = &mut self.journal;
        if let Some(finished) = journal.compaction.take_if(|task| task.is_finished()) {
            journal.snapshot_size = finished.await.ok().flatten().unwrap_or(journal.snapshot_size);
        }
        if journal.compaction.is_some() || journal.size < MIN_JOURNAL.max(2 * journal.snapshot_size) {
            return;
        }
        journal.size = 0;
        let (stage, lease, base) = (self.stage.clone(), self.lease.clone(), journal.head);
        let (id, services) = (id.to_owned(), services.clone());
        journal.compaction = Some(tokio::spawn(async move {
            let compacted = compact(stage, &lease, base, &services).await;
            compacted.inspect_err(|error| tracing::warn!(world = id, %error, "a snapshot was given up")).ok()
        }));
    }
}

async fn compact(stage: Arc<Stage>, lease: &Lease, base: i64, services: &Services) -> Result<usize> {
    let snapshot = services.pools.run(Workload::Bulk, move || Ok(Snapshot::of(&stage.snapshot()))).await?;
    services.store.put_snapshot(lease, base, &snapshot).await?;
    services.store.prune(lease).await?;
    services.metrics.snapshots.inc();
    Ok(snapshot.size())
}
