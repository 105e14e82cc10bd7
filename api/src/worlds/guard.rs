//! Sole access to one world.
//!
//! A write works on a clone, which replaces the world only once it is committed. After a failed commit the cell is
//! empty, and the next request loads whatever the database holds: memory never runs ahead of disk.

use std::sync::Arc;
use std::time::Instant;

use stage::Stage;
use tokio::sync::OwnedMutexGuard;

use super::loaded::{JournalProgress, LoadedWorld};
use super::underway::Write;
use super::{Services, WorldHandle};
use crate::refusal::{Refusal, Result};
use crate::store::{self, Batch, Lease, RowReceipt, Snapshot};

pub(super) struct WorldGuard {
    pub(super) handle: Arc<WorldHandle>,
    pub(super) cell: OwnedMutexGuard<Option<LoadedWorld>>,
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
        if !self.cell.as_ref().is_some_and(|loaded| loaded.lease.is_held()) {
            self.evict();
            let loaded = LoadedWorld::load(&self.handle.id, self.services()).await?;
            self.put(loaded);
        }
        Ok(self.cell.as_mut().expect("it was just put there"))
    }

    pub(super) fn put(&mut self, loaded: LoadedWorld) {
        self.evict();
        self.handle.view.send_replace(Some(loaded.view()));
        *self.cell = Some(loaded);
        self.handle.drive_clock();
    }

    /// Drops the world from memory, off the executor since it may be large.
    pub(super) fn evict(&mut self) {
        if let Some(loaded) = self.cell.take() {
            self.handle.view.send_replace(None);
            tokio::task::spawn_blocking(move || drop(loaded));
            self.handle.announce();
        }
    }

    pub(super) async fn write<T: Send + 'static>(
        &mut self,
        write: Write,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let drafted = self.draft(write, |stage| Ok((work(stage)?, Batch::of(&stage.take_batch()))));
        let (draft, (reply, batch)) = drafted.await?;
        let Some(batch) = batch else {
            self.publish(draft);
            return Ok(reply);
        };
        let services = self.services().clone();
        let (lease, number) = self.next_commit();
        self.commit(services.store.append(&lease, number, &batch)).await?;
        services.metrics.committed_bytes.inc_by(batch.stored_size() as u64);
        let handle = self.handle.clone();
        let loaded = self.publish(draft);
        handle.announce();
        loaded.journal.add(&batch);
        loaded.compact_if_due(&handle.id, &services).await;
        Ok(reply)
    }

    pub(super) async fn replace<T: Send + 'static>(
        &mut self,
        write: Write,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let drafted = self.draft(write, |stage| {
            let reply = work(stage)?;
            stage.take_batch();
            Ok((reply, Snapshot::of(&stage.snapshot())))
        });
        let (draft, (reply, snapshot)) = drafted.await?;
        let services = self.services().clone();
        let (lease, base) = self.next_commit();
        self.commit(services.store.put_snapshot(&lease, base, &snapshot)).await?;
        self.publish(draft).journal = JournalProgress::after_snapshot(base, snapshot.size());
        self.handle.announce();
        // The next snapshot prunes whatever this leaves.
        tokio::spawn(async move { services.store.prune(&lease).await });
        Ok(reply)
    }

    /// Needs no load, so a damaged world can be deleted.
    pub(super) async fn delete(&mut self, receipt: Option<RowReceipt>) -> Result<()> {
        self.evict();
        let store = &self.services().store;
        store.delete(&store.acquire(&self.handle.id).await?, receipt.as_ref()).await?;
        tracing::info!(world = self.handle.id, "deleted");
        Ok(())
    }

    /// Runs `work` on a clone of the world.
    async fn draft<T: Send + 'static>(
        &mut self,
        write: Write,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<(Arc<Stage>, T)> {
        let (stage, job) = (self.loaded().await?.stage.clone(), write.job.clone());
        let _underway = self.handle.underway.begin(write);
        let worked = move || {
            let mut draft = Stage::clone(&stage);
            work(&mut draft).map(|outcome| (Arc::new(draft), outcome))
        };
        self.services().pools.write(job, worked).await
    }

    fn next_commit(&self) -> (Lease, i64) {
        let loaded = self.cell.as_ref().expect("a draft was made from it");
        (loaded.lease.clone(), loaded.journal.head + 1)
    }

    /// Makes a committed draft the world, for readers too.
    fn publish(&mut self, draft: Arc<Stage>) -> &mut LoadedWorld {
        let loaded = self.cell.as_mut().expect("a draft was made from it");
        let before = std::mem::replace(&mut loaded.stage, draft);
        self.handle.view.send_replace(Some(loaded.view()));
        tokio::task::spawn_blocking(move || drop(before));
        loaded
    }

    async fn commit(&mut self, write: impl Future<Output = store::Result<()>>) -> Result<()> {
        let (metrics, began) = (self.services().metrics.clone(), Instant::now());
        let written = write.await;
        metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
        let Err(error) = written else { return Ok(()) };
        metrics.failed_commits.inc();
        // Even a failure may have reached the disk, or mean that the world has moved.
        self.evict();
        if matches!(error, store::Error::Fenced) {
            // Nothing was written, so the client may safely be sent to the new owner.
            self.loaded().await?;
        }
        Err(Refusal::from(error))
    }
}
