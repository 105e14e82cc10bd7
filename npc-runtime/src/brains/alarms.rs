//! Who is due when, and who waits on what. It is an index of the `Wake`s in the brains.

use world_model::{Agenda, EntityId, Time, Watchers};

/// What an NPC can be woken for, in the order in which they come within an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Concern {
    Turn,
    Schedule,
    Choice,
}

impl Concern {
    pub const ALL: [Self; 3] = [Self::Turn, Self::Schedule, Self::Choice];
}

#[derive(Clone, Default)]
struct Timetable {
    later: Agenda<EntityId>,
    /// Those who were due at once, in any order. It spares them a trip through the agenda, and may name one who is no
    /// longer due.
    ringing: Vec<EntityId>,
    rang_at: Time,
}

#[derive(Clone, Default)]
pub(super) struct Alarms {
    timetables: [Timetable; 3],
    pub watchers: Watchers<(EntityId, Concern)>,
}

impl Alarms {
    pub fn next(&self) -> Time {
        let next = |table: &Timetable| {
            table.later.next().min(if table.ringing.is_empty() { Time::NEVER } else { table.rang_at })
        };
        self.timetables.iter().map(next).fold(Time::NEVER, Time::min)
    }

    #[inline]
    pub fn shift(&mut self, concern: Concern, npc: EntityId, from: Time, to: Time, now: Time) {
        if from == to {
            return;
        }
        let table = &mut self.timetables[concern as usize];
        table.later.shift(npc, from, if to > now { to } else { Time::NEVER });
        if to <= now {
            table.ringing.push(npc);
            table.rang_at = now;
        }
    }

    /// Those for whom the concern may be due, in creation order.
    pub fn take_due(&mut self, concern: Concern, now: Time) -> Option<Vec<EntityId>> {
        let table = &mut self.timetables[concern as usize];
        let mut due = std::mem::take(&mut table.ringing);
        due.extend(std::iter::from_fn(|| table.later.pop(now)));
        due.sort_unstable();
        due.dedup();
        (!due.is_empty()).then_some(due)
    }
}
