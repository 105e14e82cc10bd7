//! Ways along the routes, through the doors that let a walker pass.

use std::cell::RefCell;

use world_model::{Aspect, EntityId, Name, Pos, Reads, Topic, World};

use super::ScheduleQueries;
use crate::library::{Legs, Offer};

impl ScheduleQueries {
    pub fn way(&self, world: &World, walker: EntityId, from: Pos, to: Pos, reads: &mut Reads) -> Option<Legs> {
        let reads = RefCell::new(reads);
        self.library.routes.way(from, to, |id| {
            let reads = &mut **reads.borrow_mut();
            reads.add(Topic::global(Aspect::id(id)));
            // Its type decides whether it has a say.
            world.find(id).into_iter().for_each(|door| reads.add(Topic::of(door, Aspect::LIFE)));
            let Some(door) = self.door(world, id) else { return true };
            let offers = self.library.type_of(world, door).into_iter().flat_map(|kind| kind.offers(Offer::PASS));
            offers.into_iter().any(|offer| offer.is_open_to(world, walker, door, reads))
        })
    }

    /// The door of this id, if it is there and has a say in who passes. Any other edge is simply open.
    pub fn door(&self, world: &World, id: &Name) -> Option<EntityId> {
        let has_a_say = |door: &EntityId| {
            self.library.type_of(world, *door).is_some_and(|kind| kind.offers(Offer::PASS).next().is_some())
        };
        world.find(id).filter(has_a_say)
    }
}
