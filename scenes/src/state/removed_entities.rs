//! Takes removed entities out of what scenes and tickets hold, so that one who is put back does not turn up there.

use std::collections::BTreeSet;
use std::sync::Arc;

use world_model::world::Departed;
use world_model::{Cause, EntityId, EntitySet, Value, World};

use super::Scenes;

impl Scenes {
    /// Frees what was counted for those whom the world has let go.
    pub fn let_go(&mut self, world: &World, departed: &Departed) {
        if departed.entities.iter().any(|entity| self.last_cast.get(entity).is_some()) {
            self.start_history.forget(departed);
        }
        self.last_cast.forget(&departed.entities, world);
    }

    /// Adds those whom a past scene or a ticket shows.
    pub fn add_shown(&self, shown: &mut EntitySet) {
        let mut add = |entity: &EntityId| _ = shown.insert(*entity);
        for past in self.past.values() {
            past.roles.iter().flat_map(|(_, members)| members).chain(&past.place).for_each(&mut add);
        }
        let finished = self.tickets.finished.values().map(|(_, ticket, _)| ticket);
        let tickets: Vec<_> = finished.chain(self.tickets.pending.values()).collect();
        tickets.iter().flat_map(|ticket| ticket.pins.values().flatten()).for_each(&mut add);
        for cause in self.tickets.causes.values() {
            if let Cause::Entity(entity) = cause {
                add(entity);
            }
        }
        tickets.iter().flat_map(|ticket| ticket.variables.values()).for_each(|value| value.add_entities(shown));
    }

    /// `removed` is in order.
    pub(super) fn forget(&mut self, world: &mut World, removed: &[EntityId]) {
        let is_gone = |entity| removed.binary_search(&entity).is_ok();
        let mut changes = Vec::new();
        let mut running = self.running.keys().peekable();
        let ended = self.parts.keys().filter(|scene| {
            while running.next_if(|other| other < scene).is_some() {}
            running.peek() != Some(scene)
        });
        let cast_in = removed.iter().flat_map(|entity| self.running.with_member(*entity)).map(|scene| &scene.number);
        let cast_in: BTreeSet<_> = cast_in.filter(|scene| !self.running.with_variables.contains(scene)).collect();
        for number in self.running.with_variables.iter().chain(cast_in).chain(ended) {
            let values = world.board(*number).into_iter().flat_map(|board| board.values.iter().enumerate());
            changes.extend(values.filter_map(|(place, value)| Some((*number, place, value.without(&is_gone)?))));
        }
        for (number, place, mut value) in changes {
            // A group goes on without its member. Once its scene has ended, nothing tells it from another list.
            let is_group = self.running.get(&number).is_none_or(|scene| place < scene.members.len());
            if is_group && matches!(value, Value::List(_)) {
                value = Value::list(value.items().iter().filter(|item| **item != Value::default()).cloned());
            }
            world.set_on_board(number, place, value);
        }

        let tickets: BTreeSet<_> = removed.iter().flat_map(|entity| self.tickets.holding(*entity)).collect();
        for number in tickets {
            let Some(mut ticket) = self.tickets.pending.get(&number).cloned() else { continue };
            for value in ticket.variables.values_mut() {
                value.without(&is_gone).into_iter().for_each(|new| *value = new);
            }
            self.tickets.put(number, ticket);
        }

        let holds = |variables: &[(_, Value)]| variables.iter().any(|(_, value)| value.without(&is_gone).is_some());
        let past: Vec<_> = self.past.iter().filter(|(_, past)| holds(&past.variables)).map(|(key, _)| *key).collect();
        for key in past {
            for (_, value) in self.past.edit(&key).into_iter().flat_map(|past| &mut Arc::make_mut(past).variables) {
                value.without(&is_gone).into_iter().for_each(|new| *value = new);
            }
        }
    }
}
