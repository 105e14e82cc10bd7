//! When each situation is next tried. The times follow from the clock and its round.

use serde::{Deserialize, Serialize};

use world_model::{Agenda, Name, Table, Time};

use super::Round;
use crate::spec::{Situation, SituationLibrary};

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
    /// Its latest try, if that was spread.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<Round>,
    /// When a spent budget was last reported.
    pub warned: Option<Time>,
    pub tally: SituationTally,
}

impl SituationState {
    fn next_turn(&self, situation: &Situation, after: Time) -> Option<Time> {
        self.round.as_ref()?.next_turn(situation.every, after)
    }

    /// Whether a new try is due, and not just a daily trigger or the next turn of a round.
    pub fn begins_try(&self, situation: &Situation, tried: Time, now: Time) -> bool {
        self.posted.is_some()
            || (tried.next_multiple(situation.every) <= now && self.next_turn(situation, tried).is_none())
    }

    fn next_try(&self, situation: &Situation, after: Time) -> Time {
        let daily = situation.triggers.iter().map(|trigger| trigger.next_after(after));
        let automatic = || self.next_turn(situation, after).unwrap_or_else(|| after.next_multiple(situation.every));
        let next = daily.chain(situation.auto.then(automatic)).min();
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

    pub fn round(&self, situation: &Name) -> Option<&Round> {
        self.states.get(situation)?.round.as_ref()
    }

    pub fn edit_round(&mut self, situation: &Name) -> Option<&mut Round> {
        self.states.edit(situation)?.round.as_mut()
    }

    pub fn set_round(&mut self, situation: &Name, round: Option<Round>) {
        if self.round(situation) != round.as_ref()
            && let Some(state) = self.states.edit(situation)
        {
            state.round = round;
        }
    }

    pub fn has_open_round(&self, now: Time) -> bool {
        self.states.values().filter_map(|state| state.round.as_ref()).any(|round| round.is_open(now))
    }

    /// A situation that has been deleted is not counted.
    pub fn count(&mut self, situation: &Name, counter: impl FnOnce(&mut SituationTally) -> &mut u64) {
        if let Some(state) = self.states.edit(situation) {
            let counter = counter(&mut state.tally);
            *counter = counter.saturating_add(1);
        }
    }
}
