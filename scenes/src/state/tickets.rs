//! Wishes for a scene: from triggers, hand-overs and requests alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{Agenda, Cause, EntityId, Json, Name, Time, Value};

use super::Table;
use crate::spec::Pins;

/// How many finished tickets are kept.
const FINISHED: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub situation: Name,
    pub pins: Pins,
    pub variables: BTreeMap<Name, Value>,
    /// In place of the situation's.
    pub priority: Option<i64>,
    pub from: Time,
    pub deadline: Time,
    pub next_try: Time,
    /// A cast that is handed over may lose members, as far as each role's `on_loss` allows.
    pub handed_over: bool,
}

/// Where a ticket stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TicketState {
    Pending,
    Cast,
    Expired,
    Withdrawn,
}

/// What became of a ticket.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fate {
    pub state: TicketState,
    pub scene: Option<u64>,
    pub reason: Option<Name>,
    pub detail: Option<String>,
    pub why_not: Option<Json>,
}

impl Fate {
    pub fn new(state: TicketState) -> Self {
        Self { state, scene: None, reason: None, detail: None, why_not: None }
    }

    pub fn expired(reason: &str, detail: String) -> Self {
        Self { reason: Some(reason.into()), detail: Some(detail), ..Self::new(TicketState::Expired) }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tickets {
    pub pending: Table<u64, Ticket>,
    /// Apart from the tickets, since a cause may hold a cursor, and those are no part of the hash.
    pub causes: Table<u64, Cause>,
    /// In the order in which they ended.
    pub finished: Table<u64, (u64, Ticket, Fate)>,
    pub agenda: Agenda<u64>,
    by_pin: imbl::OrdSet<(EntityId, u64)>,
}

impl Tickets {
    pub fn put(&mut self, number: u64, ticket: Ticket) {
        self.take(number);
        self.agenda.shift(number, Time::NEVER, ticket.next_try);
        self.by_pin.extend(ticket.pins.values().flatten().map(|pinned| (*pinned, number)));
        self.pending.insert(number, ticket);
    }

    fn take(&mut self, number: u64) -> Option<Ticket> {
        let ticket = self.pending.remove(&number)?;
        self.agenda.shift(number, ticket.next_try, Time::NEVER);
        for pinned in ticket.pins.values().flatten() {
            self.by_pin.remove(&(*pinned, number));
        }
        Some(ticket)
    }

    /// Ends a pending ticket, and returns it with its cause.
    pub fn finish(&mut self, number: u64, fate: Fate) -> Option<(Ticket, Cause)> {
        let ticket = self.take(number)?;
        let position = self.finished.get_max().map_or(0, |(last, _)| last.saturating_add(1));
        self.finished.insert_bounded(position, (number, ticket.clone(), fate), FINISHED);
        Some((ticket, self.causes.remove(&number).unwrap_or_default()))
    }

    pub fn pinning(&self, entity: EntityId) -> impl Iterator<Item = u64> + '_ {
        self.by_pin.range((entity, 0)..=(entity, u64::MAX)).map(|(_, number)| *number)
    }
}
