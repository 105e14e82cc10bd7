//! The server's own clock, for worlds whose clients only poll.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde::Serialize;
use stage::Time;
use tokio::time::MissedTickBehavior;
use utoipa::ToSchema;

use super::WorldHandle;
use super::guard::WorldGuard;
use super::loaded::View;
use super::underway::Write;
use crate::refusal::Result;
use crate::store::{ClockSetting, RowReceipt};

/// A game day a second.
pub const MAX_RATE: f64 = 86_400.0;
const TICK: Duration = Duration::from_millis(100);
/// A tick makes up for no more than this, so a world that cannot keep up runs slower and still answers.
const LONGEST_TICK: Duration = Duration::from_millis(500);
/// A tick stops at the first instant that ends after this long, and other writes get their turn.
const SLICE: Duration = Duration::from_millis(100);
/// A single instant that takes longer than this is abandoned for a write that is waiting. It is doubled each time, so
/// that the instant is played in the end.
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// How the server drives a world's time.
#[derive(Serialize, ToSchema)]
pub struct ServerClock {
    /// The game time, in seconds.
    pub time: f64,
    /// Game seconds per second. 0 means that only steps advance the world.
    pub rate: f64,
    pub paused: bool,
    /// Only while a step or a skip is being played. `time` moves once that is committed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advancing: Option<Advancing>,
    #[serde(skip)]
    pub setting: ClockSetting,
}

/// How far a step or a skip has got.
#[derive(Serialize, ToSchema)]
pub struct Advancing {
    /// The game time that it has reached.
    reached: f64,
    /// The game time at which it will end.
    to: f64,
}

impl View {
    fn setting(&self) -> ClockSetting {
        *self.clock.lock().expect("no holder panics")
    }
}

impl WorldHandle {
    pub async fn clock(self: &Arc<Self>) -> Result<ServerClock> {
        self.view().await.map(|view| self.clock_of(&view, view.setting()))
    }

    fn clock_of(&self, view: &View, setting: ClockSetting) -> ServerClock {
        let rate = setting.rate.unwrap_or(self.services.settings.clock_rate);
        let advancing =
            self.underway.progress().map(|(now, end)| Advancing { reached: now.seconds(), to: end.seconds() });
        ServerClock { time: view.stage.now().seconds(), rate, paused: setting.paused, advancing, setting }
    }

    /// Changes what is given. It needs no guard, so it waits for no step or skip.
    pub async fn set_clock(
        self: &Arc<Self>,
        rate: Option<f64>,
        paused: Option<bool>,
        receipt: impl FnOnce(&ServerClock) -> Option<RowReceipt> + Send + 'static,
    ) -> Result<ServerClock> {
        let turn = self.underway.overtake(Write::is_slice, self.driver.turn.clone().lock_owned()).await;
        let (handle, view) = (self.clone(), self.view().await?);
        let before = view.setting();
        let setting = ClockSetting { rate: rate.or(before.rate), paused: paused.unwrap_or(before.paused) };
        let clock = self.clock_of(&view, setting);
        self.finish(async move {
            let stored = handle.services.store.set_clock(&view.lease, setting, receipt(&clock).as_ref()).await;
            let is_same_load = handle.view.borrow().as_ref().is_some_and(|now| Arc::ptr_eq(&now.clock, &view.clock));
            if stored.is_ok() && is_same_load {
                *view.clock.lock().expect("no holder panics") = setting;
                handle.drive_clock();
            } else {
                // Memory may not say what the disk does.
                WorldGuard::wait_for(handle).await.evict();
            }
            drop(turn);
            Ok(stored.map(|()| clock)?)
        })
        .await
    }

    /// Game seconds per second, if the world is in memory and its clock runs.
    fn running_rate(&self) -> Option<f64> {
        let view = self.view.borrow().clone()?;
        let ServerClock { rate, paused, .. } = self.clock_of(&view, view.setting());
        (rate > 0.0 && !paused).then_some(rate)
    }

    pub(super) fn drive_clock(self: &Arc<Self>) {
        if self.running_rate().is_some() && !self.driver.running.swap(true, SeqCst) {
            tokio::spawn(drive(self.clone()));
        }
    }
}

impl WorldGuard {
    /// Advances the world by what `elapsed` is worth, or as far as one slice gets. False if its clock no longer runs here.
    async fn tick(&mut self, elapsed: Duration, owed_millis: &mut f64, patience: Duration) -> Result<bool> {
        match self.loaded().await {
            Err(refusal) if refusal.status() == 503 => return Err(refusal),
            Err(_) => return Ok(false),
            Ok(_) => {}
        }
        let Ok(_turn) = self.handle.driver.turn.clone().try_lock_owned() else { return Ok(true) };
        let Some(rate) = self.handle.running_rate() else { return Ok(false) };
        *owed_millis += elapsed.min(LONGEST_TICK).as_secs_f64() * rate * 1000.0;
        let (span, began) = (Time::from_millis(*owed_millis as i64), Instant::now());
        *owed_millis = owed_millis.fract();
        let slice = Write { gives_way_at: Some(began + patience), ..Write::default() };
        let left = self.write(slice, move |stage| Ok(stage.advance_within(span, false, &|_| began.elapsed() > SLICE)));
        // What a short rush leaves over is made up for later.
        *owed_millis += (left.await?.millis() as f64).min(LONGEST_TICK.as_secs_f64() * rate * 1000.0);
        Ok(true)
    }
}

async fn drive(handle: Arc<WorldHandle>) {
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut last, mut owed_millis, mut patience) = (Instant::now(), 0.0, FIRST_PATIENCE);
    loop {
        ticks.tick().await;
        let mut guard = WorldGuard::wait_for(handle.clone()).await;
        if *handle.services.stopping.borrow() {
            return;
        }
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        match guard.tick(elapsed, &mut owed_millis, patience).await {
            Ok(true) => patience = FIRST_PATIENCE,
            Ok(false) => {
                handle.driver.running.store(false, SeqCst);
                // It may have been started again meanwhile.
                return handle.drive_clock();
            }
            Err(refusal) if refusal.is_abandoned() => patience = patience.max(2 * last.elapsed()),
            Err(error) => {
                drop(guard);
                tracing::warn!(world = handle.id, %error, "the clock missed a tick");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
    }
}
