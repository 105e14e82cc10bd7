//! Low detail: an NPC runs no tree, its needs follow their curves, and its schedule places it when it comes back.

use world_model::world::Detail;
use world_model::{EntityId, Kind, Name, World};

use super::OpenBrain;
use crate::state::{Dormant, Wake};

/// An NPC that the game plays is never at low detail.
pub(super) fn is_dormant(world: &World, entity: EntityId) -> bool {
    let profile = world.profile(entity);
    profile.detail == Detail::Low && profile.kind == Kind::Npc && !world.is_embodied(entity)
}

impl OpenBrain<'_> {
    pub(super) fn go_dormant(&mut self, world: &World) {
        self.brain.layers.dormant = Some(Box::new(Dormant { since: world.now(), needs: Vec::new(), place: None }));
    }

    /// Puts the needs on the curves that the schedules now give them.
    pub(super) fn follow_needs(&mut self, world: &mut World) -> Wake {
        let mut wake = Wake::default();
        let (needs, until) = self.schedule_queries.needs(world, self.npc, &mut wake.reads);
        if let Some(dormant) = self.brain.layers.dormant.as_mut().filter(|d| !(d.needs.is_empty() && needs.is_empty()))
        {
            dormant.needs.clone_from(&needs);
            self.set_curves(world, &needs);
        }
        Wake { due: until, ..wake }
    }

    /// Notes where the schedules send it, if that hangs on values that may have changed by the time it is woken.
    pub(super) fn follow_places(&mut self, world: &World, wake: &mut Wake) {
        let queries = self.schedule_queries;
        if queries.followed(world, self.npc).iter().all(|number| queries.library.schedules.items[*number].is_fixed()) {
            return;
        }
        let counting = queries.counting(world, self.npc, world.now(), &mut wake.reads);
        wake.due = wake.due.min(counting.until);
        if let Some(dormant) = &mut self.brain.layers.dormant {
            (dormant.since, dormant.place) = (world.now(), counting.place_with_position(world).or(dormant.place));
        }
    }

    fn set_curves(&self, world: &mut World, schedules: &[Name]) {
        for (attribute, _) in world.schema().clone().attributes() {
            world.set_curve(self.npc, attribute, self.schedule_queries.library.curve(schedules, attribute));
        }
    }

    /// `placed` says that the change which wakes the NPC also gives it a position.
    pub(super) fn come_back(&mut self, world: &mut World, placed: bool) {
        self.follow_needs(world);
        let Some(dormant) = self.brain.layers.dormant.take() else { return };
        if !dormant.needs.is_empty() {
            self.set_curves(world, &[]);
        }
        if !placed
            && !crate::turn::is_away(world, self.npc)
            && let Some(place) = self.schedule_queries.last_place(world, self.npc, dormant.since).or(dormant.place)
            && world.pos(place).is_some()
            && !world.inside(self.npc, place)
        {
            world.set_pos(self.npc, world.pos(place));
        }
    }
}
