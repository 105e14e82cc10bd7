//! Who is due when, and who waits on what. It is an index of the `Wake`s in the brains.

use world_model::base::DueTimes;
use world_model::{EntityId, Time, Watchers};

/// What an NPC can be woken for, in the order in which they come within an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WakeReason {
    Turn,
    Schedule,
    Choice,
}

impl WakeReason {
    pub const ALL: [Self; 3] = [Self::Turn, Self::Schedule, Self::Choice];
}

#[derive(Clone, Default)]
pub(super) struct Alarms {
    /// One for each `WakeReason`.
    pub timetables: [DueTimes; 3],
    /// By each brain's `next_protection`.
    pub protections: DueTimes,
    pub watchers: Watchers<(EntityId, WakeReason)>,
}

impl Alarms {
    pub fn next(&self) -> Time {
        self.timetables.iter().map(DueTimes::next).fold(self.protections.next(), Time::min)
    }
}
