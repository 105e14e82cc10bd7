//! Where tickets come from, and how they end without a scene.

use std::collections::BTreeSet;
use std::sync::Arc;

use world_model::expr::Actor;
use world_model::world::Field;
use world_model::{Cause, Diagnostics, EntityId, Eval, Event, Name, Node, Rng, Statement, Time, Value, World};

use super::SceneContext;
use crate::spec::{OnLoss, Situation, Trigger};
use crate::state::{HeardEvent, Scenes, Ticket, TicketEnd};
use crate::view::ticket_id;

impl Ticket {
    pub(crate) fn new(situation: &Name, (from, deadline): (Time, Time)) -> Self {
        let (pins, variables) = Default::default();
        Self {
            situation: situation.clone(),
            pins,
            variables,
            priority: None,
            from,
            deadline,
            next_try: from,
            handed_over: false,
            conditions: Vec::new(),
        }
    }

    /// What its situation's `if` and `on_expiry` see.
    fn frame(&self, situation: &Situation, world: &World) -> Vec<Value> {
        let members = situation
            .pattern
            .roles()
            .iter()
            .map(|role| self.pins.get(&role.name).into_iter().flatten().copied().collect());
        situation.values(world, &members.collect(), &self.variables)
    }

    /// Whether the scene can do without some of those pinned to this role.
    pub(super) fn can_spare(&self, situation: &Situation, role: &Name) -> bool {
        self.handed_over
            && situation.pattern.role(role).is_some_and(|role| situation.roles[role].on_loss != OnLoss::Abort)
    }
}

impl Scenes {
    /// The situation with a ticket's own conditions. `None` if an edit has left them without meaning.
    pub(crate) fn narrowed_for(&self, situation: &Arc<Situation>, ticket: &Ticket) -> Option<Arc<Situation>> {
        let (nodes, mut diags): (Vec<_>, _) =
            (ticket.conditions.iter().map(|text| Node::from_json(&text.into())).collect(), Diagnostics::default());
        Some(self.situation_library.narrowed(situation, &nodes, &mut diags)).filter(|_| !diags.has_errors())
    }
    pub(crate) fn file(&mut self, world: &World, mut ticket: Ticket, cause: Cause) -> u64 {
        ticket.variables.values_mut().for_each(|value| *value = world.present(std::mem::take(value)));
        for pinned in ticket.pins.values_mut() {
            pinned.sort_unstable();
            pinned.dedup();
        }
        self.counters.tickets += 1;
        self.tickets.put(self.counters.tickets, ticket);
        self.tickets.causes.insert(self.counters.tickets, cause);
        self.counters.tickets
    }
}

impl SceneContext<'_> {
    /// Files a ticket that content has set off, unless there is no room or that makes a chain too long. Returns its number if it waits.
    pub(super) fn file_ticket(&mut self, ticket: Ticket, cause: Cause) -> Option<u64> {
        if !self.has_room_for_ticket(&ticket.situation) {
            return None;
        }
        if ticket.from <= self.world.now() && !self.scenes.chain.may_link(&ticket.situation, self.world) {
            return None;
        }
        let number = self.scenes.file(self.world, ticket, cause);
        self.drop_pins(number, |world, entity| !world.exists(entity));
        self.scenes.tickets.pending.contains_key(&number).then_some(number)
    }

    pub(super) fn follow_triggers(&mut self, heard: &HeardEvent) {
        for situation in self.scenes.situation_library.clone().triggered_by(heard.name.digest()) {
            if !self.scenes.chain.may_test(&situation.name, self.world) {
                continue;
            }
            for trigger in &situation.triggers {
                if let Some(ticket) = self.bind(situation, trigger, heard) {
                    self.fire(situation, trigger, &ticket, &heard.cause);
                }
            }
        }
    }

    pub(super) fn follow_daily_triggers(&mut self, situation: &Situation) {
        let now = self.world.now();
        for trigger in situation.triggers.iter().filter(|trigger| trigger.daily.contains(&now.of_day())) {
            self.fire(situation, trigger, &Ticket::new(&situation.name, trigger.timing.window(now)), &Cause::Clock);
        }
    }

    /// A ticket with the event's arguments in it, if the event has them all.
    fn bind(&self, situation: &Situation, trigger: &Trigger, heard: &HeardEvent) -> Option<Ticket> {
        let bound = trigger.pattern.bind(heard, self.world)?;
        let mut ticket = Ticket::new(&situation.name, trigger.timing.window(self.world.now()));
        for (place, value) in bound {
            let name = situation.board_names[place].clone();
            if place < situation.roles.len() {
                ticket.pins.insert(name, value.items().iter().map(Value::entity).collect());
            } else {
                ticket.variables.insert(name, value);
            }
        }
        Some(ticket)
    }

    fn fire(&mut self, situation: &Situation, trigger: &Trigger, ticket: &Ticket, cause: &Cause) {
        // The count tells apart the draws for events that come at one instant.
        self.scenes.counters.triggers = self.scenes.counters.triggers.wrapping_add(1);
        let mut rng = Rng::keyed(self.world.seed(), "trigger", self.scenes.counters.triggers, self.world.now());
        // Returns whether there is any use in going on.
        let mut offer = |context: &mut Self, ticket: Ticket| {
            let world = &*context.world;
            let holds = |condition: &_| Eval::new(world, &ticket.frame(situation, world)).holds(condition);
            let is_wanted = trigger.pattern.condition.as_ref().is_none_or(holds)
                && rng.chance(situation.chance * context.scenes.factors(situation).1);
            !is_wanted
                || context.file_ticket(ticket, cause.clone()).is_some()
                || context.has_room_for_ticket(&situation.name)
        };
        let Some(role) = trigger.for_each.map(|role| &situation.pattern.roles()[role]) else {
            offer(self, ticket.clone());
            return;
        };
        let everyone = role.tags.first().map_or(self.world.everyone(), |tag| self.world.tagged(tag)).clone();
        for entity in everyone.iter() {
            if !self.scenes.chain.may_test(&situation.name, self.world) {
                break;
            }
            if role.takes(self.world, entity) {
                let mut ticket = ticket.clone();
                ticket.pins.entry(role.name.clone()).or_default().push(entity);
                if !offer(self, ticket) {
                    break;
                }
            }
        }
    }

    fn has_room_for_ticket(&mut self, situation: &Name) -> bool {
        let room = self.scenes.room_for_ticket(self.world, situation);
        room.inspect_err(|reached| reached.report(self.world, ("situation", situation))).is_ok()
    }

    pub(super) fn unpin_removed(&mut self, mut removed: Vec<EntityId>) {
        removed.sort_unstable();
        let numbers: BTreeSet<_> = removed.iter().flat_map(|entity| self.scenes.tickets.pinning(*entity)).collect();
        for number in numbers {
            self.drop_pins(number, |world, entity| !world.is_dead(entity) && removed.binary_search(&entity).is_ok());
        }
    }

    /// Takes off a ticket those who are removed, or dead in a role for the living, or ends it if it cannot do without them.
    fn drop_pins(&mut self, number: u64, is_removed: impl Fn(&World, EntityId) -> bool) {
        let Some(mut ticket) = self.scenes.tickets.pending.get(&number).cloned() else { return };
        let situation = self.scenes.situation_library.situation(&ticket.situation).cloned();
        let mut needed = None;
        for (role, pinned) in ticket.pins.clone() {
            let takes_dead = situation
                .as_ref()
                .and_then(|own| Some(own.pattern.roles()[own.pattern.role(&role)?].dead != Some(false)))
                .unwrap_or(true);
            let is_lost =
                |entity: &EntityId| is_removed(self.world, *entity) || (self.world.is_dead(*entity) && !takes_dead);
            let (removed, mut rest): (Vec<_>, Vec<_>) = pinned.into_iter().partition(is_lost);
            if let Some(first) = removed
                .first()
                .filter(|_| !situation.as_ref().is_some_and(|situation| ticket.can_spare(situation, &role)))
            {
                let (reason, what) =
                    if self.world.is_dead(*first) { ("dead", "is dead") } else { ("removed", "was removed") };
                needed.get_or_insert((reason, format!("the {role}, {:?}, {what}", self.world.id(*first))));
                rest.extend(removed.iter().filter(|entity| **entity != EntityId::NOBODY));
            }
            ticket.pins.insert(role, rest);
        }
        self.scenes.tickets.put(number, ticket);
        if let Some((reason, detail)) = needed {
            self.expire(number, TicketEnd::expired(reason, detail));
        }
    }

    pub(super) fn expire(&mut self, number: u64, end: TicketEnd) {
        let (reason, detail) = (end.reason.clone().unwrap_or_default(), end.detail.clone().unwrap_or_default());
        let Some((ticket, cause)) = self.scenes.finish_ticket(number, end) else { return };
        let pins = ticket.pins.iter().map(|(role, pinned)| (role.clone(), Value::entities(pinned.iter().copied())));
        let depth = self.scenes.chain.depth();
        let event = Event::new("ticket_expired", cause).at_depth(depth).text("ticket", ticket_id(number));
        let event = event.text("situation", ticket.situation.clone()).text("reason", reason).text("detail", detail);
        let (event, situation) = (
            event.with("pin", Field::Map(pins.collect::<Vec<_>>().into())),
            self.scenes.situation_library.situation(&ticket.situation).cloned(),
        );
        let cursor = self.world.emit(situation.iter().fold(event, |event, situation| situation.tagged(event)));
        let Some(situation) = situation else { return };
        if !situation.on_expiry.is_empty() {
            let (mut frame, actor) =
                (ticket.frame(&situation, self.world), Actor { board: None, cause: Cause::Event(cursor), depth });
            if let Err(failure) = Statement::run_all(&situation.on_expiry, self.world, &mut frame, &actor) {
                self.report_failed_effects(&situation.name, &failure.to_string(), actor.cause);
            }
        }
    }
}
