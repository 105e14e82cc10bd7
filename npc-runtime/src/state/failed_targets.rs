//! The targets at which an NPC has failed, so that one of them never keeps it from the others.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use world_model::{Name, Time, Value};

/// The most choices for which a target is passed over after one failure.
const MOST_SKIPS: u32 = 16;

/// What a target was chosen for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TargetUse {
    Task(Name),
    Offer(Name),
    /// A walk that the game plays.
    Walk,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FailedTarget {
    purpose: TargetUse,
    target: Value,
    /// How often in a row it has failed, and when it last did.
    pub streak: u32,
    pub time: Time,
    /// For how many more choices it is passed over. A span of time would run out between the choices of a daily task.
    pub skips: u32,
}

/// The latest failure is last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FailedTargets(ThinVec<FailedTarget>);

impl FailedTargets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With its place in the order of failures.
    pub fn get(&self, purpose: &TargetUse, target: &Value) -> Option<(usize, &FailedTarget)> {
        self.0.iter().enumerate().find(|(_, failed)| failed.target == *target && failed.purpose == *purpose)
    }

    /// Returns the streak. The next choice passes over all who have failed, so that any number cannot crowd out the rest.
    pub fn fail(&mut self, purpose: &TargetUse, target: &Value, now: Time) -> u32 {
        let before = self.get(purpose, target).map(|(at, _)| at).map_or(0, |at| self.0.remove(at).streak);
        self.0.iter_mut().filter(|other| other.purpose == *purpose).for_each(|other| other.skips = other.skips.max(1));
        let (streak, skips) = (before.saturating_add(1), 2_u32.saturating_pow(before).min(MOST_SKIPS));
        self.0.push(FailedTarget { purpose: purpose.clone(), target: target.clone(), streak, time: now, skips });
        streak
    }

    /// Also forgets the others' failures of more than a day ago.
    #[inline]
    pub fn succeed(&mut self, purpose: &TargetUse, target: &Value, now: Time) {
        let is_stale =
            |failed: &FailedTarget| (failed.skips == 0 || *purpose == TargetUse::Walk) && failed.time + Time::DAY < now;
        if !self.is_empty() {
            self.0.retain(|failed| failed.purpose != *purpose || !(failed.target == *target || is_stale(failed)));
        }
    }

    /// Counts one choice that has passed over a target, by its place in the order of failures.
    pub fn skip(&mut self, place: usize) {
        if let Some(failed) = self.0.get_mut(place) {
            failed.skips = failed.skips.saturating_sub(1);
        }
    }
}
