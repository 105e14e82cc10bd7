//! What NPCs share and store, in the worlds that have lines, contests, senses or state machines.

use std::sync::Arc;

use world_model::{Damaged, Name, Records, Table, Time};

use super::Bout;

#[derive(Clone, Default)]
pub(crate) struct SharedTables {
    /// When each line was last said.
    pub said: Table<Name, Time>,
    pub bouts: Table<u64, Arc<Bout>>,
    /// When each sense that watches for tagged entities next looks.
    pub looks: Table<Name, Time>,
    /// Counts by name, each with the instant that it is for, if it is for one.
    pub counts: Table<Name, (Time, u64)>,
}

world_model::stored! {
    SharedTables:
    "line-said" => said,
    "bout" => bouts,
    "sense-look" => looks,
    "npc-count" => counts,
}

impl SharedTables {
    const HEARD: &str = "heard";
    const SEARCHED: &str = "searched";

    pub fn read(&mut self, records: &Records) -> Result<(), Damaged> {
        self.read_tables(records)
    }

    fn count(&self, name: &'static str, at: Time) -> u64 {
        self.counts.get(&Name::fixed(name)).filter(|(then, _)| *then == at).map_or(0, |(_, count)| *count)
    }

    fn add(&mut self, name: &'static str, at: Time, more: u64) -> u64 {
        let count = self.count(name, at).saturating_add(more);
        self.counts.insert(Name::fixed(name), (at, count));
        count
    }

    /// The number of the latest event that a state machine was waiting for.
    pub fn last_heard(&self) -> u64 {
        self.count(Self::HEARD, Time::ZERO)
    }

    pub fn next_heard(&mut self) -> u64 {
        self.add(Self::HEARD, Time::ZERO, 1)
    }

    /// The work that all searches for moves have done at this instant.
    pub fn searched(&self, now: Time) -> u64 {
        self.count(Self::SEARCHED, now)
    }

    pub fn add_search(&mut self, now: Time, work: u64) {
        self.add(Self::SEARCHED, now, work);
    }
}
