//! Who uses each object, and who waits for it. All of it is an index of what the brains hold.

use std::sync::Arc;

use world_model::base::SharedMap;
use world_model::world::{Claim, Holder};
use world_model::{Aspect, EntityId, EntitySet, Kind, OrdSet, Topic, World};

use super::{Queues, ReturningAsker, Seat};

#[derive(Clone, Default)]
pub(crate) struct Seats {
    taken: SharedMap<EntityId, Arc<Vec<(EntityId, Seat)>>>,
    pub queues: Queues,
    pub returns: OrdSet<(ReturningAsker, EntityId)>,
    /// The NPCs who have taken or left a seat, which changes their assignments.
    pub changed: EntitySet,
}

impl Seats {
    pub const ASPECT: Aspect = Aspect::named("seats", 0);

    /// Changes when someone comes, goes or stops waiting.
    pub fn topic(object: EntityId) -> Topic {
        Topic::of(object, Self::ASPECT)
    }

    /// In the creation order of their users.
    pub fn at(&self, object: EntityId) -> &[(EntityId, Seat)] {
        self.taken.get(&object).map_or(&[], |seats| seats)
    }

    /// The objects that have users, in an order on which nothing may depend.
    pub fn used(&self) -> impl Iterator<Item = EntityId> {
        self.taken.keys().copied()
    }

    /// The seats that one user has at an object.
    pub fn seats_of(&self, user: EntityId, object: EntityId) -> impl Iterator<Item = &Seat> {
        let seats = self.at(object);
        let from_first = seats[seats.partition_point(|(other, _)| *other < user)..].iter();
        from_first.take_while(move |(other, _)| *other == user).map(|(_, seat)| seat)
    }

    pub fn uses(&self, user: EntityId, object: EntityId) -> bool {
        self.seats_of(user, object).next().is_some()
    }

    /// Whether fewer than `capacity` others have a seat that `counts`.
    pub fn has_room(
        &self,
        user: EntityId,
        object: EntityId,
        capacity: Option<usize>,
        counts: impl Fn(&Seat) -> bool,
    ) -> bool {
        let seats = self.at(object);
        capacity.is_none_or(|capacity| {
            let others = seats.chunk_by(|a, b| a.0 == b.0).filter(|own| own[0].0 != user);
            seats.len() < capacity || others.filter(|own| own.iter().any(|(_, seat)| counts(seat))).count() < capacity
        })
    }

    pub fn index_seat(&mut self, user: EntityId, seat: &Seat) {
        let seats = Arc::make_mut(self.taken.or_default(seat.object));
        seats.insert(seats.partition_point(|(other, _)| *other < user), (user, seat.clone()));
    }

    pub fn sit(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        self.index_seat(user, seat);
        self.seats_changed(world, user, seat);
    }

    pub fn rise(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        let first = self.at(seat.object).partition_point(|(other, _)| *other < user);
        let Some(offset) = self.seats_of(user, seat.object).position(|taken| taken == seat) else { return };
        let seats = Arc::make_mut(self.taken.or_default(seat.object));
        seats.remove(first + offset);
        if seats.is_empty() {
            self.taken.remove(&seat.object);
        }
        self.seats_changed(world, user, seat);
    }

    fn seats_changed(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        if world.of_kind(Kind::Npc).contains(user) {
            self.changed.insert(user);
        }
        if seat.claims {
            self.settle_claim(world, seat.object);
        }
        world.touch(seat.object, Self::ASPECT);
    }

    /// Keeps an object claimed in the name of its first user, unless a scene has it, so that no scene takes it from under them.
    pub fn settle_claim(&self, world: &mut World, object: EntityId) {
        let first = self.at(object).iter().find(|(_, seat)| seat.claims).map(|(user, _)| *user);
        match (world.claim_on(object).map(|claim| claim.holder), first) {
            (Some(Holder::Scene(_)), _) | (None, None) => {}
            (_, Some(user)) => _ = world.claim(object, Claim { holder: Holder::User(user), priority: i64::MAX }),
            (Some(holder), None) => world.release(object, holder),
        }
    }
}
