//! Which entities are due when. It does the job of an `Agenda` where nearly everyone has a deadline, and a tree of them
//! would be too slow.
//!
//! Alarms are filed in spans of time that are longer the further off they are, so there are few spans. A span is only
//! added to, even to take an alarm back, so a step copies little. It is sorted and split when its time comes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use arrayvec::ArrayVec;

use super::{EntityId, OrdMap, Shared, Time};

/// The bits of milliseconds in the shortest span, which is about a second, and in the longest. Each length is 16 times
/// the last.
const SHORTEST: u32 = 10;
const LONGEST: u32 = 30;

/// From the top: the lowest bits of a time, an entity, and whether it takes back an alarm that is otherwise the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    fn new(entity: EntityId, time: Time, takes_back: bool) -> Self {
        Self((time.millis() as u64 % (1 << LONGEST)) << 33 | (entity.index() as u64) << 1 | u64::from(takes_back))
    }

    fn takes_back(self) -> bool {
        self.0 & 1 == 1
    }

    fn entity(self) -> EntityId {
        EntityId::from_index((self.0 >> 1) as u32 as usize)
    }

    /// `start` is that of its span.
    fn time(self, start: Time) -> Time {
        Time::from_millis(start.millis() >> LONGEST << LONGEST | (self.0 >> 33) as i64)
    }
}

/// Entries in no order.
#[derive(Clone, Default)]
struct Span {
    /// No alarm is earlier.
    earliest: Time,
    len: usize,
    taken_back: usize,
    pages: OrdMap<usize, Shared<[Entry]>>,
    latest: ArrayVec<Entry, 32>,
}

impl Span {
    /// The alarms must be in order, and there must be one.
    fn of(alarms: &[Entry], start: Time) -> Shared<Self> {
        let mut span = Self { earliest: alarms[0].time(start), len: alarms.len(), ..Self::default() };
        if span.latest.try_extend_from_slice(alarms).is_err() {
            span.pages.insert(0, alarms.into());
        }
        Shared::new(span)
    }

    #[inline]
    fn push(&mut self, entry: Entry) {
        if self.latest.is_full() {
            self.pages.insert(self.pages.len(), self.latest.take()[..].into());
        }
        self.latest.push(entry);
        self.len += 1;
    }

    /// Those that have not been taken back, in order.
    fn alarms(&self) -> Vec<Entry> {
        let mut entries = Vec::<Entry>::with_capacity(self.len);
        self.pages.values().map(|page| &page[..]).chain([&self.latest[..]]).for_each(|page| entries.extend(page));
        entries.sort_unstable();
        let mut kept = 0;
        for at in 0..entries.len() {
            let entry = entries[at];
            if !entry.takes_back() {
                (entries[kept], kept) = (entry, kept + 1);
            } else if kept > 0 && entries[kept - 1].0 == entry.0 - 1 {
                kept -= 1;
            }
        }
        entries.truncate(kept);
        entries
    }
}

#[derive(Clone, Default)]
pub struct DueTimes {
    /// Those who were due at once.
    ringing: Vec<EntityId>,
    rang_at: Time,
    /// The alarms before `horizon`: those that were in spans, the latest first, and those set since.
    sorted: Vec<(Time, EntityId)>,
    added: BinaryHeap<Reverse<(Time, EntityId)>>,
    horizon: Time,
    /// By their starts.
    spans: OrdMap<Time, Shared<Span>>,
    /// The earliest in any span, if there is one. It is asked for at every instant.
    first_in_spans: Option<Time>,
}

/// Where the span starts that has a time: the longest that lies wholly beyond `horizon`. Later horizons give the same,
/// until one passes that start.
#[inline]
fn span_start(time: Time, horizon: Time) -> Time {
    let differing = (time.millis() ^ (horizon.millis() - 1)).cast_unsigned().ilog2().min(LONGEST);
    let bits = differing - (differing - SHORTEST) % 4;
    Time::from_millis(time.millis() >> bits << bits)
}

impl DueTimes {
    /// No alarm is earlier. It may be the time of one that has been taken back.
    #[inline]
    pub fn next(&self) -> Time {
        if !self.ringing.is_empty() {
            return self.rang_at;
        }
        let near = self.sorted.last().into_iter().chain(self.added.peek().map(|added| &added.0));
        near.map(|(time, _)| *time).min().or(self.first_in_spans).unwrap_or(Time::NEVER)
    }

    fn review_spans(&mut self) {
        self.first_in_spans = self.spans.get_min().map(|(_, span)| span.earliest);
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
            let (start, entry) = (span_start(to, self.horizon), Entry::new(entity, to, false));
            self.first_in_spans = Some(self.first_in_spans.map_or(to, |first| first.min(to)));
            if let Some(span) = self.spans.get_mut(&start).map(Shared::make_mut) {
                span.earliest = span.earliest.min(to);
                span.push(entry);
            } else {
                self.spans.insert(start, Span::of(&[entry], start));
            }
        }
    }

    fn take_back(&mut self, entity: EntityId, time: Time) {
        let start = span_start(time, self.horizon);
        let Some(span) = self.spans.get_mut(&start).map(Shared::make_mut) else { return };
        span.push(Entry::new(entity, time, true));
        span.taken_back += 1;
        // Half of its alarms have gone, which pays for a sort.
        if 3 * span.taken_back >= span.len {
            match &span.alarms()[..] {
                [] => self.spans.remove(&start),
                alarms => self.spans.insert(start, Span::of(alarms, start)),
            };
            self.review_spans();
        }
    }

    /// Splits the spans that have begun.
    fn open_spans(&mut self, now: Time) {
        let horizon = Time::from_millis(((now.millis() >> SHORTEST) + 1) << SHORTEST);
        while self.spans.get_min().is_some_and(|(start, _)| *start <= now)
            && let Some((start, span)) = self.spans.remove_min()
        {
            let alarms = span.alarms();
            let (near, far) = alarms.split_at(alarms.partition_point(|alarm| alarm.time(start) < horizon));
            self.sorted.extend(near.iter().rev().map(|alarm| (alarm.time(start), alarm.entity())));
            let new_start = |alarm: &Entry| span_start(alarm.time(start), horizon);
            for alarms in far.chunk_by(|a, b| new_start(a) == new_start(b)) {
                self.spans.insert(new_start(&alarms[0]), Span::of(alarms, start));
            }
        }
        self.horizon = horizon;
        self.review_spans();
        self.sorted.sort_by(|a, b| b.cmp(a));
    }

    /// Those who may be due, in creation order.
    pub fn take_due(&mut self, now: Time) -> Option<Vec<EntityId>> {
        if now >= self.horizon {
            self.open_spans(now);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn everyone_is_named_when_due_and_a_clone_goes_its_own_way() {
        for (seed, entities) in [(1, 3), (2, 40), (3, 2000), (4, 2000)] {
            let (mut rng, mut now) = (Rng::new(seed), Time::DAY.times(seed as i64 % 2 * 1000));
            let (mut times, mut plain) = (DueTimes::default(), vec![Time::NEVER; entities]);
            let mut earlier = (times.clone(), plain.clone(), now);
            for round in 0..1500 {
                for _ in 0..*rng.pick(&[0, 2, 60]) {
                    let (entity, bits) = (rng.below(entities), *rng.pick(&[1, 11, 15, 19, 19, 27, 36]));
                    let to = if rng.chance(0.1) {
                        Time::NEVER
                    } else {
                        now + Time::from_millis((rng.bits() % (1 << bits)) as i64)
                    };
                    times.shift(EntityId::from_index(entity), std::mem::replace(&mut plain[entity], to), to, now);
                }
                assert!(times.next() <= *plain.iter().min().unwrap());
                now = if rng.chance(0.9) {
                    times.next().min(now + Time::DAY).max(now)
                } else {
                    now + Time::from_millis(1 << rng.below(33))
                };
                let named = times.take_due(now).unwrap_or_default();
                for (entity, due) in plain.iter_mut().enumerate().filter(|(_, due)| **due <= now) {
                    assert!(named.binary_search(&EntityId::from_index(entity)).is_ok());
                    *due = Time::NEVER;
                }
                assert!(times.next() > now);
                match round % 100 {
                    10 => earlier = (times.clone(), plain.clone(), now),
                    30 => (times, plain, now) = earlier.clone(),
                    _ => {}
                }
            }
        }
    }

    #[test]
    fn alarms_that_are_taken_back_take_no_room() {
        let (mut times, entity) = (DueTimes::default(), EntityId::from_index(7));
        times.take_due(Time::ZERO);
        times.shift(EntityId::from_index(1), Time::NEVER, Time::DAY + Time::HOUR, Time::ZERO);
        let last = (0..10_000).fold(Time::NEVER, |from, n| {
            times.shift(entity, from, Time::DAY + Time::from_millis(n), Time::ZERO);
            Time::DAY + Time::from_millis(n)
        });
        times.shift(entity, last, Time::NEVER, Time::ZERO);
        assert_eq!(
            (times.spans.values().map(|span| span.len).sum::<usize>(), times.next()),
            (1, Time::DAY + Time::HOUR)
        );
    }
}
