use serde::{Deserialize, Serialize};
use world_model::Time;

/// Counts what was done in one instant, so that things which set each other off cannot stop the clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quota {
    at: Time,
    used: u32,
}

impl Quota {
    /// Takes one of the `most` that this instant has, if any is left.
    pub(crate) fn take(&mut self, now: Time, most: u32) -> bool {
        let used = if self.at == now { self.used } else { 0 };
        if used < most {
            *self = Self { at: now, used: used + 1 };
        }
        used < most
    }

    /// Counts more for the instant of the last `take`.
    pub(crate) fn add(&mut self, more: usize) {
        self.used = self.used.saturating_add(u32::try_from(more).unwrap_or(u32::MAX));
    }
}
