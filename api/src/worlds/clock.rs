//! The server's own clock, for worlds whose clients only poll.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use stage::{Stage, Time};
use tokio::time::MissedTickBehavior;
use utoipa::ToSchema;

use super::desk::Desk;
use super::{Services, Slot};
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

impl Desk {
    pub(super) async fn set_clock(
        &mut self,
        rate: Option<f64>,
        paused: Option<bool>,
        receipt: impl FnOnce(&Clock) -> Option<Receipt>,
    ) -> Result<Clock> {
        let services = self.services().clone();
        let resident = self.resident().await?;
        let setting =
            ClockSetting { rate: rate.or(resident.clock.rate), paused: paused.unwrap_or(resident.clock.paused) };
        let clock = Clock::new(&resident.stage, setting, &services);
        let receipt = receipt(&clock);
        if let Err(error) = services.store.set_clock(&resident.lease, setting, receipt.as_ref()).await {
            self.evict();
            return Err(error.into());
        }
        resident.clock = setting;
        self.slot.forget_view();
        self.drive_clock();
        Ok(clock)
    }

    /// Game seconds per second, if the world is in memory and its clock runs.
    fn running_rate(&self) -> Option<f64> {
        let resident = self.seat.resident.as_ref()?;
        let Clock { rate, paused, .. } = Clock::new(&resident.stage, resident.clock, self.services());
        (rate > 0.0 && !paused).then_some(rate)
    }

    pub(super) fn drive_clock(&mut self) {
        if !self.seat.ticking && self.running_rate().is_some() {
            self.seat.ticking = true;
            tokio::spawn(drive(self.slot.clone()));
        }
    }

    /// Advances the world by what `elapsed` is worth. False if its clock no longer runs here.
    async fn tick(&mut self, elapsed: Duration, owed_millis: &mut f64) -> Result<bool> {
        match self.resident().await {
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

async fn drive(slot: Arc<Slot>) {
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut last, mut owed_millis) = (Instant::now(), 0.0);
    loop {
        ticks.tick().await;
        let mut desk = Desk::wait_for(slot.clone()).await;
        if *slot.services.stopping.borrow() {
            return;
        }
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        match desk.tick(elapsed, &mut owed_millis).await {
            Ok(true) => {}
            Ok(false) => {
                desk.seat.ticking = false;
                return;
            }
            Err(error) => {
                drop(desk);
                tracing::warn!(world = slot.id, %error, "the clock missed a tick");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
    }
}
