//! Ways along the routes, through the doors that let a walker pass.

use std::cell::RefCell;

use world_model::{Aspect, EntityId, Name, Pos, Reads, Topic, World};

use super::ScheduleQueries;
use super::detours::{DETOURS, Detours};
use crate::library::{Legs, Offer};

impl ScheduleQueries {
    pub fn way(&self, world: &World, walker: EntityId, from: Pos, to: Pos, reads: &mut Reads) -> Option<Legs> {
        self.counted_way(world, walker, [from, to], reads, &mut 0)
    }

    /// `work` counts what the search took.
    pub fn counted_way(
        &self,
        world: &World,
        walker: EntityId,
        ends: [Pos; 2],
        reads: &mut Reads,
        work: &mut usize,
    ) -> Option<Legs> {
        let legs = self.shortest_way(world, walker, ends, reads, work)?;
        let maps = self.library.avoided_by(world, walker);
        if maps.is_empty() || legs.iter().any(|leg| leg.door.is_some()) {
            return Some(legs);
        }
        Some(Detours { world, maps: &maps, reads, work }.best(ends[0], legs, DETOURS).1)
    }

    /// A way's length, with what the influence on it adds for this walker.
    pub fn cost(&self, world: &World, walker: EntityId, from: Pos, legs: &Legs) -> f64 {
        Detours { world, maps: &self.library.avoided_by(world, walker), reads: &mut Reads::default(), work: &mut 0 }
            .cost(from, legs)
            .0
    }

    fn shortest_way(
        &self,
        world: &World,
        walker: EntityId,
        ends: [Pos; 2],
        reads: &mut Reads,
        work: &mut usize,
    ) -> Option<Legs> {
        let ground = &world.schema().ground;
        if !ground.is_empty() {
            reads.add(Topic::global(Aspect::GROUND));
        }
        let reads = RefCell::new(reads);
        self.library.routes.way(
            ground,
            ends,
            |id| {
                let reads = &mut **reads.borrow_mut();
                reads.add(Topic::global(Aspect::id(id)));
                // Its type decides whether it has a say.
                world.find(id).into_iter().for_each(|door| reads.add(Topic::of(door, Aspect::LIFE)));
                let Some(door) = self.door(world, id) else { return true };
                let offers = self.library.type_of(world, door).into_iter().flat_map(|kind| kind.offers(Offer::PASS));
                offers.into_iter().any(|offer| offer.is_open_to(world, walker, door, reads))
            },
            work,
        )
    }

    /// The door of this id, if it is there and has a say in who passes. Any other edge is simply open.
    pub fn door(&self, world: &World, id: &Name) -> Option<EntityId> {
        let has_a_say = |door: &EntityId| {
            self.library.type_of(world, *door).is_some_and(|kind| kind.offers(Offer::PASS).next().is_some())
        };
        world.find(id).filter(has_a_say)
    }
}
