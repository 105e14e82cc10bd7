//! The ways to reach one world in this process: read, write, replace, delete.

use std::sync::Arc;

use stage::Stage;

use super::guard::WorldGuard;
use super::handle::WorldHandle;
use super::loaded::View;
use super::pools::{Wanted, Workload};
use super::underway::Write;
use crate::refusal::{Refusal, Result};
use crate::store::RowReceipt;

impl WorldHandle {
    /// Runs `work` on the last committed state.
    pub async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        workload: Workload,
        work: impl FnOnce(&Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let view = self.view().await?;
        self.services.pools.run(workload, move || work(&view.stage)).await
    }

    /// Runs `work` and commits what it changed before returning. It is abandoned if its caller goes away.
    pub async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let write = Write::default();
        let _wanted = Wanted(write.job.clone());
        self.with_guard(|mut guard| async move { guard.write(write, work).await }).await
    }

    /// As `write`, for work that replaces all of the world.
    pub async fn replace<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let write = Write::default();
        let _wanted = Wanted(write.job.clone());
        self.with_guard(|mut guard| async move { guard.replace(write, work).await }).await
    }

    /// Abandons the writes that are ahead of it.
    pub async fn delete(self: &Arc<Self>, receipt: Option<RowReceipt>) -> Result<()> {
        let mut guard = self.underway.overtake(|_| true, WorldGuard::wait_for(self.clone())).await;
        self.finish(async move { guard.delete(receipt).await }).await
    }

    /// Waits for the guard, and gives it to `work`.
    pub(super) async fn with_guard<T, F>(self: &Arc<Self>, work: impl FnOnce(WorldGuard) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let _place = self.waiting.try_acquire().map_err(|_| Refusal::busy("requests are waiting for this world"))?;
        let guard = self.underway.overtake(Write::is_overdue, WorldGuard::wait_for(self.clone())).await;
        self.finish(work(guard)).await
    }

    /// Runs `work` to its end even if the client goes away, so that no commit is left half made.
    pub(super) async fn finish<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        tokio::spawn(work).await.map_err(|_| Refusal::panicked(&self.services.metrics))?
    }

    /// The last commit. Only a world that is not in memory has to be waited for.
    pub(super) async fn view(self: &Arc<Self>) -> Result<View> {
        let is_good = |view: &Option<View>| view.as_ref().is_some_and(|view| view.lease.is_held());
        let mut views = self.view.subscribe();
        let mut guard = tokio::select! {
            biased;
            // A write may get to load it first, and then keep the guard for long.
            Ok(view) = views.wait_for(is_good) => return Ok(view.clone().expect("it is good")),
            guard = WorldGuard::wait_for(self.clone()) => guard,
        };
        self.finish(async move { guard.loaded().await.map(|loaded| loaded.view()) }).await
    }
}
