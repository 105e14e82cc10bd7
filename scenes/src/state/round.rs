//! One try of a situation, spread over up to a minute in a large world.
//!
//! Entities are in districts by their creation numbers. A district's turn comes equally late in the rounds of all
//! situations, so those that are due together still meet there.

use serde::{Deserialize, Serialize};
use world_model::{EntityId, Name, Time, World};

/// The entities in a district.
pub(crate) const DISTRICT: usize = 512;
/// A minute has so many turns.
const TURNS: i64 = 240;
const TURN: i64 = Time::MINUTE.millis() / TURNS;
/// Near the golden share of `TURNS` and without a common factor, so that any number of districts is spread evenly.
const STRIDE: i64 = 149;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Round {
    pub began: Time,
    /// The role whose members are the anchors.
    pub role: Name,
    pub districts: u32,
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
    /// One of the minute's turns, by its number.
    pub fn turn(number: u64) -> Time {
        Time::from_millis((number % TURNS as u64) as i64 * TURN)
    }

    /// When a district's turn comes. That may be in a later round.
    pub fn turn_of(&self, district: usize) -> Time {
        let place = district as i64 * STRIDE % TURNS * TURN + self.shift.millis();
        self.began + Time::from_millis(place.rem_euclid(self.cycle.millis()))
    }

    /// The districts whose turns are in this round, with their times.
    fn turns(&self, every: Time, most: usize) -> impl Iterator<Item = (usize, Time)> {
        let turns = (0..most.min(self.districts as usize)).map(|district| (district, self.turn_of(district)));
        turns.filter(move |(_, time)| *time < self.began + every)
    }

    pub fn next_turn(&self, every: Time, after: Time) -> Option<Time> {
        let times = self.turns(every, TURNS as usize).map(|(_, time)| time);
        times.filter(|time| *time > after).min()
    }

    /// The districts whose turns are after `after`, up to and at `now`.
    pub fn districts_due(&self, every: Time, after: Time, now: Time) -> Vec<usize> {
        let firsts = self.turns(every, TURNS as usize).filter(|(_, time)| after < *time && *time <= now);
        firsts.flat_map(|(first, _)| (first..self.districts as usize).step_by(TURNS as usize)).collect()
    }

    /// Whether an anchor has yet to be tried.
    pub fn awaits(&self, anchor: EntityId, now: Time) -> bool {
        self.turn_of(anchor.index() / DISTRICT) > now && self.early.binary_search(&anchor).is_err()
    }

    /// Whether a stored one can be played.
    pub fn fits(&self, world: &World) -> bool {
        let within_a_minute = |time| (Time::ZERO..=Time::MINUTE).contains(time);
        self.began <= world.now()
            && self.districts as usize <= world.numbered().div_ceil(DISTRICT)
            && self.cycle > Time::ZERO
            && [self.cycle, self.shift].iter().all(within_a_minute)
    }

    pub fn is_open(&self, now: Time) -> bool {
        self.left > 0 && now < self.began + self.cycle
    }
}
