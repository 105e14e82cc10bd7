//! Whether there is room for more. One situation cannot take all of it, so the others go on while it breeds.

use world_model::{Limit, LimitReached, Name, World};

use super::Scenes;

type Room = Result<(), LimitReached>;

impl Scenes {
    pub(crate) fn room_for_scene(&self, world: &World, situation: &Name) -> Room {
        Limit::OWN_SCENES.check(self.running.count(situation), world)?;
        Limit::SCENES.check(self.running.len(), world)?;
        self.room_for_members(world)
    }

    pub(crate) fn room_for_members(&self, world: &World) -> Room {
        Limit::MEMBERS.check(self.running.members(), world)
    }

    /// For a situation that has just taken up room.
    pub(crate) fn report_if_full(&self, world: &mut World, situation: &Name) {
        if let Err(reached) = self.room_for_scene(world, situation) {
            reached.report(world, ("situation", situation));
        }
    }

    pub(crate) fn room_for_ticket(&self, world: &World, situation: &Name) -> Room {
        Limit::OWN_TICKETS.check(self.tickets.count(situation), world)?;
        Limit::TICKETS.check(self.tickets.pending.len(), world)?;
        Limit::PINS.check(self.tickets.pins(), world)
    }

    pub fn room_for_control(&self, world: &World, name: &Name) -> Room {
        Limit::CONTROLS.check(self.controls.len() - usize::from(self.controls.contains_key(name)), world)
    }

    pub fn room_for_guard(&self, world: &World, name: &Name) -> Room {
        Limit::GUARDS.check(self.guards.named.len() - usize::from(self.guards.named.contains_key(name)), world)
    }
}
