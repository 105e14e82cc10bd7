//! When each situation is next tried. The times follow from the clock alone, so a try stores nothing of its own.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{Agenda, Name, Time};

use super::Table;
use crate::spec::{Playbook, Situation};

/// How a situation has fared in this world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    pub started: u64,
    pub completed: u64,
    pub aborted: u64,
    /// Tries that found no cast and did not prove that there is none.
    pub out_of_budget: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Standing {
    /// The digest of its spec.
    pub source: u64,
    /// When it was posted, until its first try.
    pub posted: Option<Time>,
    /// How many districts this round of tries has.
    pub districts: u32,
    /// When a spent budget was last reported.
    pub warned: Option<Time>,
    pub tally: Tally,
}

impl Standing {
    /// Which of the round's tries this instant belongs to.
    pub fn slot(&self, every: Time, now: Time) -> u32 {
        let into = i128::from(now.millis().rem_euclid(every.millis()));
        (((into + 1) * i128::from(self.districts.max(1)) - 1) / i128::from(every.millis())) as u32
    }

    /// The first automatic try after this instant.
    pub fn next_slot(&self, every: Time, after: Time) -> Time {
        let round = after - Time::from_millis(after.millis().rem_euclid(every.millis()));
        let offset =
            i128::from(every.millis()) * i128::from(self.slot(every, after) + 1) / i128::from(self.districts.max(1));
        round + Time::from_millis(offset as i64)
    }

    fn next_try(&self, situation: &Situation, after: Time) -> Time {
        let daily = situation.triggers.iter().map(|trigger| trigger.next_after(after));
        let next = daily.chain(situation.auto.then(|| self.next_slot(situation.every, after))).min();
        next.map_or(Time::NEVER, |next| self.posted.unwrap_or(next))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Rota {
    pub standings: Table<Name, Standing>,
    /// Situations by their position in the playbook.
    pub agenda: Agenda<usize>,
}

impl Rota {
    /// Keeps the standings of the situations that stay, and makes new and changed ones due now.
    pub fn install(&mut self, playbook: &Playbook, now: Time) {
        let deleted: Vec<_> =
            self.standings.keys().filter(|name| playbook.situation(name).is_none()).cloned().collect();
        deleted.iter().for_each(|name| _ = self.standings.remove(name));
        for situation in playbook.situations() {
            let before = self.standings.get(&situation.name);
            if before.is_none_or(|before| before.source != situation.source) {
                let tally = before.map(|before| before.tally).unwrap_or_default();
                let standing =
                    Standing { source: situation.source, posted: Some(now), districts: 1, warned: None, tally };
                self.standings.insert(situation.name.clone(), standing);
            }
        }
    }

    /// `tried` is the last instant at which any situation was.
    pub fn plan(&mut self, playbook: &Playbook, tried: Time) {
        self.agenda = Agenda::default();
        playbook.situations().enumerate().for_each(|(position, situation)| self.book(position, situation, tried));
    }

    pub fn book(&mut self, position: usize, situation: &Situation, after: Time) {
        let next =
            self.standings.get(&situation.name).map_or(Time::NEVER, |standing| standing.next_try(situation, after));
        self.agenda.shift(position, Time::NEVER, next);
    }

    /// A situation that has been deleted is not counted.
    pub fn count(&mut self, situation: &Name, counter: impl FnOnce(&mut Tally) -> &mut u64) {
        if let Some(standing) = self.standings.edit(situation) {
            let counter = counter(&mut standing.tally);
            *counter = counter.saturating_add(1);
        }
    }
}
