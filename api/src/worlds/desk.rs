//! Sole access to one world.
//!
//! A write takes the world out of its seat and puts it back only once committed. After a panic or a failed commit the
//! seat is therefore empty, and the next request loads whatever the database holds: memory never runs ahead of disk.

use std::sync::Arc;
use std::time::Instant;

use stage::Stage;
use tokio::sync::OwnedMutexGuard;

use super::resident::{Journal, Resident};
use super::{Services, Slot};
use crate::refusal::{Refusal, Result};
use crate::store::{self, Batch, Receipt, Snapshot};

#[derive(Default)]
pub(super) struct Seat {
    pub(super) resident: Option<Resident>,
    /// Whether a task is driving the clock.
    pub(super) ticking: bool,
}

pub(super) struct Desk {
    pub(super) slot: Arc<Slot>,
    pub(super) seat: OwnedMutexGuard<Seat>,
}

impl Desk {
    pub(super) async fn wait_for(slot: Arc<Slot>) -> Self {
        Self { seat: slot.seat.clone().lock_owned().await, slot }
    }

    pub(super) fn services(&self) -> &Arc<Services> {
        &self.slot.services
    }

    /// The world, loaded if need be.
    pub(super) async fn resident(&mut self) -> Result<&mut Resident> {
        if !self.seat.resident.as_ref().is_some_and(|resident| resident.lease.is_held()) {
            self.evict();
            let resident = Resident::load(&self.slot.id, self.services()).await?;
            self.seat(resident);
        }
        Ok(self.seat.resident.as_mut().expect("it was just seated"))
    }

    pub(super) fn seat(&mut self, resident: Resident) {
        self.evict();
        self.seat.resident = Some(resident);
        self.drive_clock();
    }

    /// Drops the world from memory, off the executor since it may be large.
    pub(super) fn evict(&mut self) {
        if let Some(resident) = self.unseat() {
            tokio::task::spawn_blocking(move || drop(resident));
            self.slot.announce();
        }
    }

    fn unseat(&mut self) -> Option<Resident> {
        let resident = self.seat.resident.take()?;
        self.slot.forget_view();
        Some(resident)
    }

    pub(super) async fn write<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut resident, (outcome, batch)) =
            self.apply(|stage| (work(stage), Batch::of(&stage.take_batch()))).await?;
        if let Some(batch) = batch {
            let services = self.services().clone();
            self.commit(services.store.append(&resident.lease, resident.journal.head + 1, &batch)).await?;
            services.metrics.committed_bytes.inc_by(batch.stored_size() as u64);
            resident.journal.add(&batch);
            resident.compact_if_due(&self.slot.id, &services).await;
        }
        self.seat(resident);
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
        let (mut resident, outcome): (_, Result<_>) = replaced.await?;
        if let Ok((_, snapshot)) = &outcome {
            let (services, lease, base) = (self.services().clone(), resident.lease.clone(), resident.journal.head + 1);
            self.commit(services.store.put_snapshot(&lease, base, snapshot)).await?;
            resident.journal = Journal::after_snapshot(base, snapshot.size());
            // The next snapshot prunes whatever this leaves.
            tokio::spawn(async move { services.store.prune(&lease).await });
        }
        self.seat(resident);
        Ok(outcome?.0)
    }

    /// Needs no load, so a damaged world can be deleted.
    pub(super) async fn delete(&mut self, receipt: Option<Receipt>) -> Result<()> {
        self.evict();
        let store = &self.services().store;
        store.delete(&store.acquire(&self.slot.id).await?, receipt.as_ref()).await?;
        tracing::info!(world = self.slot.id, "deleted");
        Ok(())
    }

    /// Takes the world out of its seat and runs `work` on it.
    async fn apply<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Stage) -> T + Send + 'static,
    ) -> Result<(Resident, T)> {
        self.resident().await?;
        let mut resident = self.unseat().expect("it was just seated");
        let worked = move || {
            let outcome = work(&mut resident.stage);
            (resident, outcome)
        };
        self.services().lanes.write(worked).await
    }

    async fn commit(&mut self, write: impl Future<Output = store::Result<()>>) -> Result<()> {
        let (metrics, began) = (self.services().metrics.clone(), Instant::now());
        let written = write.await;
        metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
        // Even a failure may have reached the disk, or mean that the world has moved.
        self.slot.announce();
        let Err(error) = written else { return Ok(()) };
        metrics.failed_commits.inc();
        if matches!(error, store::Error::Fenced) {
            // Nothing was written, so the client may safely be sent to the new owner.
            self.resident().await?;
        }
        Err(Refusal::from(error))
    }
}
