//! Sole access to one world.
//!
//! A write takes the world out of its cell and puts it back only once committed. After a panic or a failed commit the
//! cell is therefore empty, and the next request loads whatever the database holds: memory never runs ahead of disk.

use std::sync::Arc;
use std::time::Instant;

use stage::Stage;
use tokio::sync::OwnedMutexGuard;

use super::loaded::{Journal, LoadedWorld};
use super::{Services, WorldHandle};
use crate::refusal::{Refusal, Result};
use crate::store::{self, Batch, Receipt, Snapshot};

#[derive(Default)]
pub(super) struct WorldCell {
    pub(super) loaded: Option<LoadedWorld>,
    /// Whether a task is driving the clock.
    pub(super) ticking: bool,
}

pub(super) struct WorldGuard {
    pub(super) handle: Arc<WorldHandle>,
    pub(super) cell: OwnedMutexGuard<WorldCell>,
}

impl WorldGuard {
    pub(super) async fn wait_for(handle: Arc<WorldHandle>) -> Self {
        Self { cell: handle.cell.clone().lock_owned().await, handle }
    }

    pub(super) fn services(&self) -> &Arc<Services> {
        &self.handle.services
    }

    /// The world, loaded if need be.
    pub(super) async fn loaded(&mut self) -> Result<&mut LoadedWorld> {
        if !self.cell.loaded.as_ref().is_some_and(|loaded| loaded.lease.is_held()) {
            self.evict();
            let loaded = LoadedWorld::load(&self.handle.id, self.services()).await?;
            self.cell(loaded);
        }
        Ok(self.cell.loaded.as_mut().expect("it was just seated"))
    }

    pub(super) fn cell(&mut self, loaded: LoadedWorld) {
        self.evict();
        self.cell.loaded = Some(loaded);
        self.drive_clock();
    }

    /// Drops the world from memory, off the executor since it may be large.
    pub(super) fn evict(&mut self) {
        if let Some(loaded) = self.unseat() {
            tokio::task::spawn_blocking(move || drop(loaded));
            self.handle.announce();
        }
    }

    fn unseat(&mut self) -> Option<LoadedWorld> {
        let loaded = self.cell.loaded.take()?;
        self.handle.forget_view();
        Some(loaded)
    }

    pub(super) async fn write<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut loaded, (outcome, batch)) = self.apply(|stage| (work(stage), Batch::of(&stage.take_batch()))).await?;
        if let Some(batch) = batch {
            let services = self.services().clone();
            self.commit(services.store.append(&loaded.lease, loaded.journal.head + 1, &batch)).await?;
            services.metrics.committed_bytes.inc_by(batch.stored_size() as u64);
            loaded.journal.add(&batch);
            loaded.compact_if_due(&self.handle.id, &services).await;
        }
        self.cell(loaded);
        outcome
    }

    pub(super) async fn replace<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let replaced = self.apply(|stage| {
            let reply = work(stage)?;
            stage.take_batch();
            Ok((reply, Snapshot::of(&stage.snapshot())))
        });
        let (mut loaded, outcome): (_, Result<_>) = replaced.await?;
        if let Ok((_, snapshot)) = &outcome {
            let (services, lease, base) = (self.services().clone(), loaded.lease.clone(), loaded.journal.head + 1);
            self.commit(services.store.put_snapshot(&lease, base, snapshot)).await?;
            loaded.journal = Journal::after_snapshot(base, snapshot.size());
            // The next snapshot prunes whatever this leaves.
            tokio::spawn(async move { services.store.prune(&lease).await });
        }
        self.cell(loaded);
        Ok(outcome?.0)
    }

    /// Needs no load, so a damaged world can be deleted.
    pub(super) async fn delete(&mut self, receipt: Option<Receipt>) -> Result<()> {
        self.evict();
        let store = &self.services().store;
        store.delete(&store.acquire(&self.handle.id).await?, receipt.as_ref()).await?;
        tracing::info!(world = self.handle.id, "deleted");
        Ok(())
    }

    /// Takes the world out of its cell and runs `work` on it.
    async fn apply<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Stage) -> T + Send + 'static,
    ) -> Result<(LoadedWorld, T)> {
        self.loaded().await?;
        let mut loaded = self.unseat().expect("it was just seated");
        let worked = move || {
            let outcome = work(&mut loaded.stage);
            (loaded, outcome)
        };
        self.services().pools.write(worked).await
    }

    async fn commit(&mut self, write: impl Future<Output = store::Result<()>>) -> Result<()> {
        let (metrics, began) = (self.services().metrics.clone(), Instant::now());
        let written = write.await;
        metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
        // Even a failure may have reached the disk, or mean that the world has moved.
        self.handle.announce();
        let Err(error) = written else { return Ok(()) };
        metrics.failed_commits.inc();
        if matches!(error, store::Error::Fenced) {
            // Nothing was written, so the client may safely be sent to the new owner.
            self.loaded().await?;
        }
        Err(Refusal::from(error))
    }
}
