//! Tickets, which each ask for one scene: from triggers, hand-overs and requests alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{Agenda, Cause, EntityId, Name, OrdMap, OrdSet, Table, Time, Value};

use crate::spec::Pins;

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
    /// More conditions on its cast, as they were written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Name>,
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
pub(crate) struct TicketEnd {
    pub state: TicketState,
    pub scene: Option<u64>,
    pub reason: Option<Name>,
    pub detail: Option<String>,
}

impl TicketEnd {
    pub fn new(state: TicketState) -> Self {
        Self { state, scene: None, reason: None, detail: None }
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
    pub finished: Table<u64, (u64, Ticket, TicketEnd)>,
    pub agenda: Agenda<u64>,
    by_pin: OrdSet<(EntityId, u64)>,
    by_variable: OrdSet<(EntityId, u64)>,
    /// How many are pending for each situation.
    counts: OrdMap<Name, usize>,
}

impl Ticket {
    fn entities_in_variables(&self) -> Vec<EntityId> {
        let (mut open, mut entities): (Vec<_>, _) = (self.variables.values().collect(), Vec::new());
        while let Some(value) = open.pop() {
            open.extend(value.items());
            entities.extend(Some(value.entity()).filter(|entity| *entity != EntityId::NOBODY));
        }
        entities
    }
}

impl Tickets {
    pub fn put(&mut self, number: u64, ticket: Ticket) {
        self.take(number);
        self.index(number, &ticket);
        self.pending.insert(number, ticket);
    }

    /// After `pending` has been read.
    pub(super) fn index_all(&mut self) {
        self.pending.clone().iter().for_each(|(number, ticket)| self.index(*number, ticket));
    }

    fn index(&mut self, number: u64, ticket: &Ticket) {
        *self.counts.or_default(ticket.situation.clone()) += 1;
        self.agenda.shift(number, Time::NEVER, ticket.next_try);
        self.by_pin.extend(ticket.pins.values().flatten().map(|pinned| (*pinned, number)));
        self.by_variable.extend(ticket.entities_in_variables().into_iter().map(|held| (held, number)));
    }

    pub(super) fn take(&mut self, number: u64) -> Option<Ticket> {
        let ticket = self.pending.remove(&number)?;
        match self.counts.get_mut(&ticket.situation) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.counts.remove(&ticket.situation),
        }
        self.agenda.shift(number, ticket.next_try, Time::NEVER);
        for pinned in ticket.pins.values().flatten() {
            self.by_pin.remove(&(*pinned, number));
        }
        ticket.entities_in_variables().into_iter().for_each(|held| _ = self.by_variable.remove(&(held, number)));
        Some(ticket)
    }

    pub fn count(&self, situation: &Name) -> usize {
        self.counts.get(situation).copied().unwrap_or(0)
    }

    /// How many entities all of them pin.
    pub fn pins(&self) -> usize {
        self.by_pin.len()
    }

    /// The tickets that have an entity in a variable.
    pub fn holding(&self, entity: EntityId) -> impl Iterator<Item = u64> + '_ {
        self.by_variable.range((entity, 0)..=(entity, u64::MAX)).map(|(_, number)| *number)
    }

    pub fn pinning(&self, entity: EntityId) -> impl Iterator<Item = u64> + '_ {
        self.by_pin.range((entity, 0)..=(entity, u64::MAX)).map(|(_, number)| *number)
    }
}
