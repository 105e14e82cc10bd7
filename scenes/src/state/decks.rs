//! When each deck next draws, and what it has drawn lately.

use serde::{Deserialize, Serialize};
use world_model::{Name, Table, Time};

use crate::spec::SituationLibrary;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeckState {
    pub due: Time,
    /// The `every` that `due` follows from.
    every: Time,
    /// The latest is last.
    pub recent: Vec<Name>,
}

#[derive(Clone, Default)]
pub(crate) struct DeckStates {
    pub states: Table<Name, DeckState>,
}

impl DeckStates {
    pub fn install(&mut self, library: &SituationLibrary, now: Time) {
        self.states
            .keys_where(|name, _| !library.decks.contains_key(name))
            .iter()
            .for_each(|name| _ = self.states.remove(name));
        for (name, (deck, _)) in &library.decks {
            let before = self.states.get(name).cloned().unwrap_or_default();
            if before.every != deck.every {
                self.states.insert(
                    name.clone(),
                    DeckState { due: (now - Time::TICK).next_multiple(deck.every), every: deck.every, ..before },
                );
            }
        }
    }

    /// A world has few decks.
    pub fn next_due(&self) -> Time {
        self.states.values().map(|state| state.due).min().unwrap_or(Time::NEVER)
    }
}
