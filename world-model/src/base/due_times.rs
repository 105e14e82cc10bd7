//! Which entities are due when. It does the job of an `Agenda` where nearly everyone has a deadline, and a tree of them
//! would be too slow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{EntityId, OrdSet, Shared, SharedMap, Time};

/// A block is for so many bits of milliseconds, about a second, and so many bits of entities, which keeps it cheap to copy.
const TIME_BITS: u32 = 10;
const PLACE_BITS: u32 = 14;

/// A second and a block of entities, by their numbers.
type BlockKey = (i64, usize);

/// Alarms in no order. Each is its time and its entity, less what the block's key says.
#[derive(Clone)]
struct DueBlock {
    /// None is earlier.
    earliest: Time,
    alarms: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct DueTimes {
    /// Those who were due at once.
    ringing: Vec<EntityId>,
    rang_at: Time,
    /// The alarms before `horizon`: those that were on blocks, the latest first, and those set since.
    sorted: Vec<(Time, EntityId)>,
    added: BinaryHeap<Reverse<(Time, EntityId)>>,
    horizon: Time,
    blocks: SharedMap<BlockKey, Shared<DueBlock>>,
    keys: OrdSet<BlockKey>,
    /// The earliest on any block, if there is one. It is asked for at every instant.
    first_on_blocks: Option<Time>,
}

/// The key of an alarm's block, and the alarm as it stands there.
fn filed(entity: EntityId, time: Time) -> (BlockKey, u32) {
    let (millis, place) = (time.millis() as u32 % (1 << TIME_BITS), entity.index() as u32 % (1 << PLACE_BITS));
    ((time.millis() >> TIME_BITS, entity.index() >> PLACE_BITS), millis << PLACE_BITS | place)
}

impl DueTimes {
    /// No alarm is earlier. It may be the time of one that has been taken back.
    pub fn next(&self) -> Time {
        if !self.ringing.is_empty() {
            return self.rang_at;
        }
        let near = self.sorted.last().into_iter().chain(self.added.peek().map(|added| &added.0));
        near.map(|(time, _)| *time).min().or(self.first_on_blocks).unwrap_or(Time::NEVER)
    }

    fn review_blocks(&mut self) {
        let second = self.keys.get_min().map(|(second, _)| *second);
        let keys = second.into_iter().flat_map(|second| self.keys.range((second, 0)..=(second, usize::MAX)));
        self.first_on_blocks = keys.map(|key| self.blocks[key].earliest).min();
    }

    /// An alarm that is near is not taken back, so `take_due` may name an entity that no longer is due.
    #[inline]
    pub fn shift(&mut self, entity: EntityId, from: Time, to: Time, now: Time) {
        if from != Time::NEVER && from > now && from >= self.horizon {
            self.take_back(entity, from);
        }
        if to <= now {
            self.ringing.push(entity);
            self.rang_at = now;
        } else if to < self.horizon {
            self.added.push(Reverse((to, entity)));
        } else if to != Time::NEVER {
            let (key, alarm) = filed(entity, to);
            self.first_on_blocks = Some(self.first_on_blocks.map_or(to, |first| first.min(to)));
            if let Some(block) = self.blocks.get_mut(&key).map(Shared::make_mut) {
                block.earliest = block.earliest.min(to);
                block.alarms.push(alarm);
            } else {
                self.keys.insert(key);
                self.blocks.insert(key, Shared::new(DueBlock { earliest: to, alarms: vec![alarm] }));
            }
        }
    }

    fn take_back(&mut self, entity: EntityId, time: Time) {
        let (key, alarm) = filed(entity, time);
        let Some(block) = self.blocks.get_mut(&key).map(Shared::make_mut) else { return };
        block.alarms.iter().rposition(|other| *other == alarm).map(|at| block.alarms.swap_remove(at));
        if block.alarms.is_empty() {
            self.blocks.remove(&key);
            self.keys.remove(&key);
            self.review_blocks();
        }
    }

    /// Sorts the blocks whose second has begun.
    fn open_blocks(&mut self, now: Time) {
        self.horizon = Time::from_millis(((now.millis() >> TIME_BITS) + 1) << TIME_BITS);
        let is_open = |(second, _): &BlockKey| *second <= now.millis() >> TIME_BITS;
        while let Some(key @ (second, block)) = self.keys.get_min().copied().filter(is_open) {
            self.keys.remove(&key);
            let read = |alarm: &u32| {
                let (millis, place) = (i64::from(alarm >> PLACE_BITS), *alarm as usize % (1 << PLACE_BITS));
                (Time::from_millis(second << TIME_BITS | millis), EntityId::from_index(block << PLACE_BITS | place))
            };
            if let Some(DueBlock { mut alarms, .. }) = self.blocks.remove(&key).map(Shared::unwrap_or_clone) {
                // They are far quicker to sort while they are packed, and the sort below then only merges.
                alarms.sort_unstable();
                self.sorted.extend(alarms.iter().rev().map(read));
            }
        }
        self.review_blocks();
        self.sorted.sort_by(|a, b| b.cmp(a));
    }

    /// Those who may be due, in creation order.
    pub fn take_due(&mut self, now: Time) -> Option<Vec<EntityId>> {
        if now >= self.horizon {
            self.open_blocks(now);
        }
        let mut due = std::mem::take(&mut self.ringing);
        due.extend(std::iter::from_fn(|| self.sorted.pop_if(|(time, _)| *time <= now)).map(|(_, entity)| entity));
        while let Some(Reverse((_, entity))) = self.added.peek().copied().filter(|Reverse((time, _))| *time <= now) {
            self.added.pop();
            due.push(entity);
        }
        if due.is_empty() {
            if self.sorted.capacity() > 4096 {
                self.sorted.shrink_to(2 * self.sorted.len());
            }
            return None;
        }
        due.sort_unstable();
        due.dedup();
        Some(due)
    }

    /// One of those who are likely to be due next, counting from 0.
    pub fn upcoming(&self, place: usize) -> Option<EntityId> {
        Some(self.sorted[self.sorted.len().checked_sub(place + 1)?].1)
    }
}
