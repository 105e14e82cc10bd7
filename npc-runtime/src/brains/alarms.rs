//! Who is due when, and who waits on what. It is an index of the `Wake`s in the brains.

use smallvec::{SmallVec, smallvec};
use world_model::{EntityId, Time, Watchers};

/// NPCs that are due together share an entry of the timetable, so many at most, which keeps it cheap to copy.
const BLOCK: usize = 4096;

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
    /// By time and block, each NPC's place in its block.
    later: imbl::OrdMap<(Time, usize), SmallVec<[u16; 8]>>,
    /// Those who were due at once, which spares them a trip through `later`.
    ringing: Vec<EntityId>,
    rang_at: Time,
}

impl Timetable {
    fn next_later(&self) -> Time {
        self.later.get_min().map_or(Time::NEVER, |((time, _), _)| *time)
    }
}

#[derive(Clone, Default)]
pub(super) struct Alarms {
    timetables: [Timetable; 3],
    pub watchers: Watchers<(EntityId, Concern)>,
}

impl Alarms {
    pub fn next(&self) -> Time {
        let next = |table: &Timetable| if table.ringing.is_empty() { table.next_later() } else { table.rang_at };
        self.timetables.iter().map(next).fold(Time::NEVER, Time::min)
    }

    /// An alarm that is already due is not taken back, so `take_due` may name an NPC that no longer is.
    #[inline]
    pub fn shift(&mut self, concern: Concern, npc: EntityId, from: Time, to: Time, now: Time) {
        if from == to {
            return;
        }
        let (table, block, place) =
            (&mut self.timetables[concern as usize], npc.index() / BLOCK, (npc.index() % BLOCK) as u16);
        if now < from
            && from != Time::NEVER
            && let Some(places) = table.later.get_mut(&(from, block))
            && let Some(at) = places.iter().position(|other| *other == place)
        {
            places.swap_remove(at);
            if places.is_empty() {
                table.later.remove(&(from, block));
            }
        }
        if to <= now {
            table.ringing.push(npc);
            table.rang_at = now;
        } else if to != Time::NEVER {
            match table.later.get_mut(&(to, block)) {
                Some(places) => places.push(place),
                None => _ = table.later.insert((to, block), smallvec![place]),
            }
        }
    }

    /// Those for whom the concern may be due, in creation order.
    pub fn take_due(&mut self, concern: Concern, now: Time) -> Option<Vec<EntityId>> {
        let table = &mut self.timetables[concern as usize];
        let mut due = std::mem::take(&mut table.ringing);
        while let Some(key @ (_, block)) = table.later.get_min().map(|(key, _)| *key).filter(|(time, _)| *time <= now) {
            let places = table.later.remove(&key).unwrap_or_default();
            due.extend(places.iter().map(|place| EntityId::from_index(block * BLOCK + usize::from(*place))));
        }
        due.sort_unstable();
        due.dedup();
        (!due.is_empty()).then_some(due)
    }
}
