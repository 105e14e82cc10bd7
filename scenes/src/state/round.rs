//! One try of a situation, spread over time in a large world.
//!
//! Entities are in districts by their creation numbers. A district's turn comes equally late in the rounds of all
//! situations, so those that are due together still meet there.

use serde::{Deserialize, Serialize};
use world_model::{EntityId, Name, Time, World};

/// The entities in a district.
pub(crate) const DISTRICT: usize = 128;
/// So many districts in a row have their turns at the same second of a minute. In a cycle of a minute they share one.
pub(crate) const NEIGHBOURS: usize = 4;
/// From one of those to the next. It gives each a minute of its own in a cycle of 5m.
const MINUTES_APART: i64 = 4 * 60_000;
/// The longest that a round lasts.
pub(crate) const LONGEST_CYCLE: Time = Time::MINUTE.times(5);
/// Turns come at multiples of this.
const TURN: i64 = 250;
/// From one set of neighbours to the next. It spreads any number of them evenly over 10s and 1m.
const STRIDE: i64 = 5669 * TURN;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Round {
    pub began: Time,
    /// The role whose members are the anchors.
    pub role: Name,
    pub districts: u32,
    /// So many districts share a turn, where anchors are rare.
    pub width: u32,
    /// The time in which every district has a turn. If that is more than `every`, one round has only some of them.
    pub cycle: Time,
    /// Added to each district's place in the cycle.
    pub shift: Time,
    /// How many more scenes it may start or draw for.
    pub left: u64,
    /// The anchors that were tried ahead of their districts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub early: Vec<EntityId>,
}

impl Round {
    /// A `shift`, from some random bits.
    pub fn random_shift(bits: u64) -> Time {
        Time::from_millis((bits % (LONGEST_CYCLE.millis() / TURN) as u64) as i64 * TURN)
    }

    /// Gives each `width` of districts the turn of another one among them, so that not all situations take the first's.
    pub fn with_turns_of(self, bits: u64) -> Self {
        let shift = self.shift.millis() + (bits % u64::from(self.width).div_ceil(NEIGHBOURS as u64)) as i64 * STRIDE;
        Self { shift: Time::from_millis(shift % self.cycle.millis()), ..self }
    }

    /// When a district's turn comes. That may be in a later round.
    pub fn turn_of(&self, district: usize) -> Time {
        let first = district - district % self.width as usize;
        let place =
            (first / NEIGHBOURS) as i64 * STRIDE + (first % NEIGHBOURS) as i64 * MINUTES_APART + self.shift.millis();
        self.began + Time::from_millis(place.rem_euclid(self.cycle.millis()))
    }

    /// Tells `visit` the first of each `width` of districts, and how many milliseconds after `began` its turn comes. It
    /// spares most of them a division.
    #[inline]
    fn each_turn(&self, mut visit: impl FnMut(usize, i64)) {
        let (cycle, step) = (self.cycle.millis(), NEIGHBOURS.max(self.width as usize));
        let stride = (step / NEIGHBOURS) as i64 * STRIDE % cycle;
        for mut first in (0..NEIGHBOURS).step_by(self.width as usize) {
            let mut turn = (self.turn_of(first) - self.began).millis();
            while first < self.districts as usize {
                visit(first, turn);
                (first, turn) =
                    (first + step, if turn + stride < cycle { turn + stride } else { turn + stride - cycle });
            }
        }
    }

    pub fn next_turn(&self, every: Time, after: Time) -> Option<Time> {
        let (after, mut next) = ((after - self.began).millis(), i64::MAX);
        self.each_turn(|_, turn| next = next.min(if turn > after { turn } else { i64::MAX }));
        (next < every.millis()).then(|| self.began + Time::from_millis(next))
    }

    /// The districts whose turns are after `after`, up to and at `now`.
    pub fn districts_due(&self, after: Time, now: Time) -> Vec<usize> {
        let (mut due, end) = (Vec::new(), self.districts as usize);
        let (from, length) = ((after - self.began).millis() + 1, (now - after).millis().max(0) as u64);
        self.each_turn(|first, turn| {
            // One test, which is nearly always false, in place of two that cannot be predicted.
            if (turn.wrapping_sub(from) as u64) < length {
                due.extend(first..end.min(first + self.width as usize));
            }
        });
        due
    }

    pub fn add_early(&mut self, anchors: Vec<EntityId>, now: Time) {
        let mut early = std::mem::take(&mut self.early);
        early.extend(anchors);
        early.retain(|anchor| self.turn_of(anchor.index() / DISTRICT) > now);
        early.sort_unstable();
        self.early = early;
    }

    /// Whether an anchor has yet to be tried.
    pub fn awaits(&self, anchor: EntityId, now: Time) -> bool {
        self.turn_of(anchor.index() / DISTRICT) > now && self.early.binary_search(&anchor).is_err()
    }

    /// Whether a stored one can be played.
    pub fn fits(&self, world: &World) -> bool {
        let in_range = |time| (Time::ZERO..=LONGEST_CYCLE).contains(time);
        self.began <= world.now()
            && self.districts as usize <= world.numbered().div_ceil(DISTRICT)
            && self.width.is_power_of_two()
            && self.cycle > Time::ZERO
            && [self.cycle, self.shift].iter().all(in_range)
    }

    pub fn is_open(&self, now: Time) -> bool {
        self.left > 0 && now < self.began + self.cycle
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round(width: u32, cycle: Time) -> Round {
        let (began, role) = (Time::HOUR, Name::default());
        Round { began, role, districts: 783, width, cycle, shift: Time::ZERO, left: 1, early: Vec::new() }
    }

    #[test]
    fn every_district_has_one_turn_in_a_cycle() {
        for (width, seconds) in [(1, 900), (1, 300), (1, 70), (2, 300), (4, 60), (4, 10), (64, 900), (1024, 60)] {
            let round = round(width, Time::from_millis(1000 * seconds)).with_turns_of(7);
            let (mut after, mut tried) = (round.began - Time::TICK, Vec::new());
            while let Some(turn) = round.next_turn(round.cycle, after) {
                let due = round.districts_due(after, turn);
                assert!(!due.is_empty() && due.iter().all(|district| round.turn_of(*district) == turn));
                tried.extend(due);
                after = turn;
            }
            tried.sort_unstable();
            assert_eq!(tried, Vec::from_iter(0..783), "{width} wide in {seconds} s");
        }
    }

    #[test]
    fn a_turn_in_a_long_cycle_meets_those_of_the_shorter_ones() {
        let (long, short) = (round(1, LONGEST_CYCLE), round(4, Time::MINUTE));
        for district in 0..783 {
            assert_eq!((long.turn_of(district) - short.turn_of(district)).millis() % short.cycle.millis(), 0);
        }
    }
}
