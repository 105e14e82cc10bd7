//! When each situation is next tried. The times follow from the clock alone, so a try stores nothing of its own.

use serde::{Deserialize, Serialize};

use world_model::{Agenda, EntityId, Name, Table, Time};

use crate::spec::{Situation, SituationLibrary};

/// Coarse, so that tries which are frequent anyway still meet, and are cast jointly.
const STAGGER: Time = Time::SECOND.times(5);

/// How a situation has fared in this world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SituationTally {
    pub started: u64,
    pub completed: u64,
    pub aborted: u64,
    /// Tries that found no cast and did not prove that there is none.
    pub out_of_budget: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SituationState {
    /// The digest of its spec.
    pub source: u64,
    /// When it was posted, until its first try.
    pub posted: Option<Time>,
    /// Those of this round of tries, if it has several.
    pub districts: Option<Districts>,
    /// When a spent budget was last reported.
    pub warned: Option<Time>,
    pub tally: SituationTally,
}

/// A division of the world by who has one role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Districts {
    pub role: Name,
    /// Where each but the first begins, in creation order.
    pub cuts: Vec<EntityId>,
    /// Whether some will have had no real try by the end of this round, so that they must serve for the next too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub owed: bool,
}

/// Each district needs an instant of its own.
pub(crate) fn most_districts(every: Time) -> usize {
    1 << every.millis().clamp(1, 1024).ilog2()
}

impl SituationState {
    /// How many tries a round has.
    pub fn slots(&self) -> u32 {
        self.districts.as_ref().map_or(1, |districts| districts.cuts.len() as u32 + 1)
    }

    /// When the round of tries that this instant belongs to began. Those of a large world begin at different times for
    /// different situations, so that no step gets them all.
    pub fn round(&self, situation: &Situation, time: Time) -> Time {
        let (every, mut shift) = (situation.every.millis(), 0);
        if self.districts.is_some() {
            let steps = (every / STAGGER.millis()).max(1).unsigned_abs();
            shift = (situation.name.digest() % steps) as i64 * STAGGER.millis();
        }
        time - Time::from_millis(time.millis().saturating_sub(shift).rem_euclid(every))
    }

    /// Which of its round's tries this instant belongs to.
    pub fn slot(&self, situation: &Situation, time: Time) -> u32 {
        let into = i128::from((time - self.round(situation, time)).millis());
        (((into + 1) * i128::from(self.slots()) - 1) / i128::from(situation.every.millis())) as u32
    }

    /// The first automatic try after this instant.
    pub fn next_slot(&self, situation: &Situation, after: Time) -> Time {
        let (every, next) = (i128::from(situation.every.millis()), i128::from(self.slot(situation, after) + 1));
        self.round(situation, after) + Time::from_millis((every * next / i128::from(self.slots())) as i64)
    }

    fn next_try(&self, situation: &Situation, after: Time) -> Time {
        let daily = situation.triggers.iter().map(|trigger| trigger.next_after(after));
        let next = daily.chain(situation.auto.then(|| self.next_slot(situation, after))).min();
        next.map_or(Time::NEVER, |next| self.posted.unwrap_or(next))
    }
}

#[derive(Clone, Default)]
pub(crate) struct TrySchedule {
    pub states: Table<Name, SituationState>,
    /// Situations by their position in the library.
    pub agenda: Agenda<usize>,
}

impl TrySchedule {
    /// Keeps the states of the situations that stay, and makes new and changed ones due now.
    pub fn install(&mut self, situation_library: &SituationLibrary, now: Time) {
        let deleted: Vec<_> =
            self.states.keys().filter(|name| situation_library.situation(name).is_none()).cloned().collect();
        deleted.iter().for_each(|name| _ = self.states.remove(name));
        for situation in situation_library.situations() {
            let before = self.states.get(&situation.name);
            if before.is_none_or(|before| before.source != situation.source) {
                let tally = before.map(|before| before.tally).unwrap_or_default();
                let state =
                    SituationState { source: situation.source, posted: Some(now), tally, ..SituationState::default() };
                self.states.insert(situation.name.clone(), state);
            }
        }
    }

    /// `tried` is the last instant at which any situation was.
    pub fn plan(&mut self, situation_library: &SituationLibrary, tried: Time) {
        self.agenda = Agenda::default();
        situation_library
            .situations()
            .enumerate()
            .for_each(|(position, situation)| self.schedule_next(position, situation, tried));
    }

    pub fn schedule_next(&mut self, position: usize, situation: &Situation, after: Time) {
        let next = self.states.get(&situation.name).map_or(Time::NEVER, |state| state.next_try(situation, after));
        self.agenda.shift(position, Time::NEVER, next);
    }

    /// A situation that has been deleted is not counted.
    pub fn count(&mut self, situation: &Name, counter: impl FnOnce(&mut SituationTally) -> &mut u64) {
        if let Some(state) = self.states.edit(situation) {
            let counter = counter(&mut state.tally);
            *counter = counter.saturating_add(1);
        }
    }
}
