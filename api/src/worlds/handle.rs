//! The ways to reach one world in this process: read, write, replace, delete, listen.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use stage::Stage;
use tokio::sync::{Semaphore, watch};

use super::guard::{WorldCell, WorldGuard};
use super::pools::Workload;
use super::{Clock, Services};
use crate::refusal::{Refusal, Result};
use crate::store::{ClockSetting, Lease, Receipt};

/// The most writes that may wait for one world.
const MAX_WAITING: usize = 1024;

pub struct WorldHandle {
    pub(super) id: String,
    pub(super) services: Arc<Services>,
    pub(super) cell: Arc<tokio::sync::Mutex<WorldCell>>,
    waiting: Semaphore,
    /// The clone that readers share, made or on its way. So a write queues behind one reader at most, however many
    /// poll. A write drops it first, since a live clone would make the write copy what it changes.
    view: Mutex<Option<SharedView>>,
    changed: watch::Sender<()>,
    used: Mutex<Instant>,
}

type SharedView = Shared<BoxFuture<'static, Result<Arc<View>>>>;

/// A committed state.
struct View {
    stage: Stage,
    lease: Lease,
    clock: ClockSetting,
}

impl WorldHandle {
    pub(super) fn new(id: &str, services: Arc<Services>) -> Arc<Self> {
        Arc::new(Self {
            id: id.into(),
            services,
            cell: Arc::default(),
            waiting: Semaphore::new(MAX_WAITING),
            view: Mutex::default(),
            changed: watch::Sender::new(()),
            used: Mutex::new(Instant::now()),
        })
    }

    /// Runs `work` on a clone of the last committed state.
    pub async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        workload: Workload,
        work: impl FnOnce(&Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        // The clone is taken before the turn, or a world in a long step would keep other worlds' readers waiting.
        let view = self.view().await?;
        self.services.pools.run(workload, move || work(&view.stage)).await
    }

    /// Runs `work` on the world itself, and commits what it changed before returning.
    pub async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_guard(|mut guard| async move { guard.write(work).await }).await
    }

    /// As `write`, for work that replaces all of the world.
    pub async fn replace<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Stage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_guard(|mut guard| async move { guard.replace(work).await }).await
    }

    pub async fn delete(self: &Arc<Self>, receipt: Option<Receipt>) -> Result<()> {
        self.with_guard(|mut guard| async move { guard.delete(receipt).await }).await
    }

    pub async fn clock(self: &Arc<Self>) -> Result<Clock> {
        self.view().await.map(|view| Clock::new(&view.stage, view.clock, &self.services))
    }

    /// Changes what is given.
    pub async fn set_clock(
        self: &Arc<Self>,
        rate: Option<f64>,
        paused: Option<bool>,
        receipt: impl FnOnce(&Clock) -> Option<Receipt> + Send + 'static,
    ) -> Result<Clock> {
        self.with_guard(|mut guard| async move { guard.set_clock(rate, paused, receipt).await }).await
    }

    /// Wakes after each commit, and when the world goes or the server stops. A world with listeners stays in memory.
    pub fn listen(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub(super) fn announce(&self) {
        self.changed.send_replace(());
    }

    pub(super) fn has_listeners(&self) -> bool {
        self.changed.receiver_count() > 0
    }

    pub(super) fn touch(&self) {
        *self.used.lock().expect("no holder panics") = Instant::now();
    }

    pub(super) fn idle_for(&self) -> Duration {
        self.used.lock().expect("no holder panics").elapsed()
    }

    pub(super) fn forget_view(&self) {
        self.view.lock().expect("no holder panics").take();
    }

    /// Waits for the guard. Once it has that, the work runs to its end even if the client has gone.
    pub(super) async fn with_guard<T, F>(self: &Arc<Self>, work: impl FnOnce(WorldGuard) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let _place = self.waiting.try_acquire().map_err(|_| Refusal::busy("requests are waiting for this world"))?;
        let work = work(WorldGuard::wait_for(self.clone()).await);
        tokio::spawn(work).await.map_err(|_| Refusal::panicked(&self.services.metrics))?
    }

    async fn view(self: &Arc<Self>) -> Result<Arc<View>> {
        loop {
            let view = self.view.lock().expect("no holder panics").get_or_insert_with(|| self.take_view()).clone();
            let view = view.await?;
            if view.lease.is_held() {
                return Ok(view);
            }
            self.forget_view();
        }
    }

    fn take_view(self: &Arc<Self>) -> SharedView {
        let (handle, metrics) = (self.clone(), self.services.metrics.clone());
        let taken = tokio::spawn(async move {
            let mut guard = WorldGuard::wait_for(handle.clone()).await;
            let loaded = guard.loaded().await.inspect_err(|_| handle.forget_view())?;
            Ok(Arc::new(View { stage: loaded.stage.clone(), lease: loaded.lease.clone(), clock: loaded.clock }))
        });
        async move { taken.await.map_err(|_| Refusal::panicked(&metrics))? }.boxed().shared()
    }
}
