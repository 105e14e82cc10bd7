//! Which schedule entries count for an NPC.

use smallvec::SmallVec;
use world_model::{Aspect, EntityId, Eval, Formula, Kind, Name, Reads, Time, Topic, Value, World};

use super::ScheduleQueries;
use crate::library::{Schedule, ScheduleEntry};
use crate::state::ActiveEntry;

/// The entries that count at one time, and when the clock may next change that.
pub(crate) struct ActiveEntries {
    pub entries: SmallVec<[ActiveEntry; 2]>,
    pub until: Time,
}

impl ActiveEntries {
    pub fn place_with_position(&self, world: &World) -> Option<EntityId> {
        self.entries.iter().map(|active| active.place).find(|place| world.pos(*place).is_some())
    }
}

impl ScheduleQueries {
    /// Changes whenever an event switches a schedule on or off.
    pub const SWITCHES: Aspect = Aspect::named("schedule switches", 0);

    /// The numbers of the schedules that an NPC lists or is granted, in order.
    pub fn followed(&self, world: &World, npc: EntityId) -> SmallVec<[usize; 4]> {
        let (schedules, profile) = (&self.library.schedules, world.profile(npc));
        if profile.kind != Kind::Npc {
            return SmallVec::new();
        }
        let granted = self.library.granted.iter().copied().filter(|number| {
            let schedule = &schedules.items[*number];
            schedule.granted_by.iter().any(|tag| world.has_tag(npc, tag))
                || (schedule.is_personal() && self.on_until(schedule, npc) > world.now())
        });
        let listed = profile.schedules.iter().filter_map(|name| schedules.number(name));
        let mut numbers: SmallVec<[usize; 4]> = listed.chain(granted).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// `Time::NEVER` for a schedule that needs no event.
    pub fn on_until(&self, schedule: &Schedule, npc: EntityId) -> Time {
        if schedule.switch.is_none() {
            return Time::NEVER;
        }
        let whose = if schedule.is_personal() { npc } else { EntityId::NOBODY };
        self.switched.get(&(whose, schedule.name.clone())).copied().unwrap_or(Time::ZERO)
    }

    pub fn entry(&self, active: ActiveEntry) -> (&Schedule, &ScheduleEntry) {
        let schedule = &self.library.schedules.items[active.schedule as usize];
        (schedule, &schedule.entries[active.entry as usize])
    }

    /// Conditions are taken as they are now, whatever the `time`.
    pub fn counting(&self, world: &World, npc: EntityId, time: Time, reads: &mut Reads) -> ActiveEntries {
        let frame = [Value::Entity(npc)];
        let mut eval = Eval::new(world, &frame).recording(reads);
        let mut allows = |when: &Option<Formula>| when.as_ref().is_none_or(|when| eval.holds(when));
        let (mut entries, mut until, mut highest) = (SmallVec::<[ActiveEntry; 2]>::new(), Time::NEVER, None);
        for number in self.followed(world, npc) {
            let schedule = &self.library.schedules.items[number];
            let on_until = self.on_until(schedule, npc);
            if on_until <= time {
                continue;
            }
            until = until.min(on_until);
            for (index, entry) in (0..).zip(&schedule.entries) {
                until = until.min(entry.window.next_edge(time));
                let standing = Some((!entry.fills_gaps, schedule.priority));
                if standing >= highest && entry.window.holds(time) && allows(&schedule.when) && allows(&entry.when) {
                    if standing > highest {
                        entries.clear();
                        highest = standing;
                    }
                    entries.push(ActiveEntry { schedule: number as u32, entry: index, place: EntityId::NOBODY });
                }
            }
        }
        for active in &mut entries {
            if let Some(place) = &self.entry(*active).1.place {
                active.place = eval.value_or_nobody(place).entity();
            }
        }
        ActiveEntries { entries, until }
    }

    /// As `World::protection`: the strictest governs.
    pub fn protection(&self, entries: &[ActiveEntry]) -> i64 {
        entries.iter().map(|active| self.entry(*active).1.protection).max().unwrap_or(i64::MIN)
    }

    pub(super) fn is_free_for(&self, world: &World, npc: EntityId, span: Time, reads: &mut Reads) -> bool {
        reads.add(Topic::of(npc, Aspect::TAGS));
        reads.add(Topic::global(Self::SWITCHES));
        // Entries come back each week, so a longer span holds nothing new.
        let (mut time, end) = (world.now(), world.now() + span.min(Time::DAY.times(8)));
        loop {
            let counting = self.counting(world, npc, time, reads);
            reads.clock |= counting.until != Time::NEVER;
            if self.protection(&counting.entries) != i64::MIN {
                return false;
            }
            if counting.until >= end {
                return true;
            }
            time = counting.until;
        }
    }

    /// The latest place with a position that the schedules have given an NPC from `since` until now.
    pub fn last_place(&self, world: &World, npc: EntityId, since: Time) -> Option<EntityId> {
        let at = |time| {
            let counting = self.counting(world, npc, time, &mut Reads::default());
            (counting.place_with_position(world), counting.until)
        };
        // Entries come back each week, and most each day.
        [Time::ZERO, Time::DAY, Time::DAY.times(8)].into_iter().find_map(|span| {
            let later = |(_, until): &(_, Time)| (*until <= world.now()).then(|| at(*until));
            std::iter::successors(Some(at(since.max(world.now() - span))), later).filter_map(|(place, _)| place).last()
        })
    }

    /// The schedules whose `needs` an NPC at low detail follows, by rising priority, and when the clock may change that.
    pub fn needs(&self, world: &World, npc: EntityId, reads: &mut Reads) -> (Vec<Name>, Time) {
        let frame = [Value::Entity(npc)];
        let mut eval = Eval::new(world, &frame).recording(reads);
        let followed = self.followed(world, npc).into_iter().map(|number| &self.library.schedules.items[number]);
        let mut on: Vec<_> = followed
            .filter(|schedule| !schedule.needs.is_empty() && self.on_until(schedule, npc) > world.now())
            .collect();
        on.retain(|schedule| schedule.when.as_ref().is_none_or(|when| eval.holds(when)));
        on.sort_by_key(|schedule| schedule.priority);
        let until = on.iter().map(|schedule| self.on_until(schedule, npc)).fold(Time::NEVER, Time::min);
        (on.into_iter().map(|schedule| schedule.name.clone()).collect(), until)
    }

    pub fn place_at(&self, world: &World, npc: EntityId, time: Time) -> Option<EntityId> {
        let entries = self.counting(world, npc, time, &mut Reads::default()).entries;
        entries.iter().map(|active| active.place).find(|place| world.exists(*place))
    }
}
