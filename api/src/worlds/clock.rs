//! The server's own clock, for worlds whose clients only poll.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use stage::{Stage, Time};
use tokio::time::MissedTickBehavior;
use utoipa::ToSchema;

use super::guard::WorldGuard;
use super::{Services, WorldHandle};
use crate::refusal::Result;
use crate::store::{ClockSetting, Receipt};

/// A game day a second.
pub const MAX_RATE: f64 = 86_400.0;
const TICK: Duration = Duration::from_millis(100);
/// A tick makes up for no more than this, so a world that cannot keep up runs slower and still answers.
const LONGEST_TICK: Duration = Duration::from_millis(500);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// How the server drives a world's time.
#[derive(Serialize, ToSchema)]
#[schema(as = ServerClock)]
pub struct Clock {
    /// The game time, in seconds.
    pub time: f64,
    /// Game seconds per second. 0 means that only steps advance the world.
    pub rate: f64,
    pub paused: bool,
    #[serde(skip)]
    pub setting: ClockSetting,
}

impl Clock {
    pub(super) fn new(stage: &Stage, setting: ClockSetting, services: &Services) -> Self {
        let rate = setting.rate.unwrap_or(services.settings.clock_rate);
        Self { time: stage.now().seconds(), rate, paused: setting.paused, setting }
    }
}

impl WorldGuard {
    pub(super) async fn set_clock(
        &mut self,
        rate: Option<f64>,
        paused: Option<bool>,
        receipt: impl FnOnce(&Clock) -> Option<Receipt>,
    ) -> Result<Clock> {
        let services = self.services().clone();
        let loaded = self.loaded().await?;
        let setting = ClockSetting { rate: rate.or(loaded.clock.rate), paused: paused.unwrap_or(loaded.clock.paused) };
        let clock = Clock::new(&loaded.stage, setting, &services);
        let receipt = receipt(&clock);
        if let Err(error) = services.store.set_clock(&loaded.lease, setting, receipt.as_ref()).await {
            self.evict();
            return Err(error.into());
        }
        loaded.clock = setting;
        self.handle.forget_view();
        self.drive_clock();
        Ok(clock)
    }

    /// Game seconds per second, if the world is in memory and its clock runs.
    fn running_rate(&self) -> Option<f64> {
        let loaded = self.cell.loaded.as_ref()?;
        let Clock { rate, paused, .. } = Clock::new(&loaded.stage, loaded.clock, self.services());
        (rate > 0.0 && !paused).then_some(rate)
    }

    pub(super) fn drive_clock(&mut self) {
        if !self.cell.ticking && self.running_rate().is_some() {
            self.cell.ticking = true;
            tokio::spawn(drive(self.handle.clone()));
        }
    }

    /// Advances the world by what `elapsed` is worth. False if its clock no longer runs here.
    async fn tick(&mut self, elapsed: Duration, owed_millis: &mut f64) -> Result<bool> {
        match self.loaded().await {
            Err(refusal) if refusal.status() == 503 => return Err(refusal),
            Err(_) => return Ok(false),
            Ok(_) => {}
        }
        let Some(rate) = self.running_rate() else { return Ok(false) };
        *owed_millis += elapsed.min(LONGEST_TICK).as_secs_f64() * rate * 1000.0;
        let span = Time::from_millis(*owed_millis as i64);
        *owed_millis = owed_millis.fract();
        self.write(move |stage| {
            stage.advance(span, false);
            Ok(())
        })
        .await?;
        Ok(true)
    }
}

async fn drive(handle: Arc<WorldHandle>) {
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut last, mut owed_millis) = (Instant::now(), 0.0);
    loop {
        ticks.tick().await;
        let mut guard = WorldGuard::wait_for(handle.clone()).await;
        if *handle.services.stopping.borrow() {
            return;
        }
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        match guard.tick(elapsed, &mut owed_millis).await {
            Ok(true) => {}
            Ok(false) => {
                guard.cell.ticking = false;
                return;
            }
            Err(error) => {
                drop(guard);
                tracing::warn!(world = handle.id, %error, "the clock missed a tick");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
    }
}
