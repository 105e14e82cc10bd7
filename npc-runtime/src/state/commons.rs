//! What one NPC's turn can change for another: inboxes and seats. It also holds the news for scenes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::SharedMap;
use world_model::world::{Claim, Holder};
use world_model::{Aspect, Cause, EntityId, EntitySet, Event, Name, Time, Topic, Value, World};

use super::{PartNotice, Queues, Return, Seat};
use crate::tree::MessageDef;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Message {
    pub name: Name,
    pub sender: EntityId,
    pub sent: Time,
    pub expires: Time,
    pub fields: Vec<(Name, Value)>,
}

#[derive(Clone, Default)]
pub(crate) struct Commons {
    /// Oldest first. An expired message stays until the inbox next changes.
    pub inboxes: SharedMap<EntityId, Arc<Vec<Message>>>,
    pub dirty_inboxes: EntitySet,
    /// Who uses each object. It is an index of the seats in running trees.
    seats: SharedMap<EntityId, Arc<Vec<(EntityId, Seat)>>>,
    pub queues: Queues,
    /// An index of the `returns` of all NPCs.
    pub returns: imbl::OrdSet<(Return, EntityId)>,
    pub notices: Vec<PartNotice>,
    /// Whether the service plays embodied NPCs too. Unknown after a restore, until the next write says.
    pub skip: Option<bool>,
}

impl Commons {
    pub const SEATS: Aspect = Aspect::named("seats", 0);

    fn mail(name: &Name) -> Aspect {
        Aspect::named("inbox", name.digest())
    }

    /// Changes when such a message arrives.
    pub fn mail_topic(owner: EntityId, name: &Name) -> Topic {
        Topic::of(owner, Self::mail(name))
    }

    /// Changes when someone comes, goes or stops waiting.
    pub fn seats_topic(object: EntityId) -> Topic {
        Topic::of(object, Self::SEATS)
    }

    pub fn inbox(&self, owner: EntityId) -> &[Message] {
        self.inboxes.get(&owner).map_or(&[], |inbox| inbox)
    }

    pub fn change_inbox<T>(&mut self, owner: EntityId, now: Time, change: impl FnOnce(&mut Vec<Message>) -> T) -> T {
        let inbox = Arc::make_mut(self.inboxes.entry(owner).or_default());
        let result = change(inbox);
        inbox.retain(|message| message.expires > now);
        if inbox.is_empty() {
            self.inboxes.remove(&owner);
        }
        self.dirty_inboxes.insert(owner);
        result
    }

    /// Returns false if there is no such entity, or its inbox is full and refuses.
    pub fn deliver(
        &mut self,
        world: &mut World,
        to: EntityId,
        def: &MessageDef,
        sender: EntityId,
        values: &[Value],
    ) -> bool {
        let now = world.now();
        let alike = |message: &Message| message.name == def.name && message.expires > now;
        let (count, capacity) = (self.inbox(to).iter().filter(|message| alike(message)).count() + 1, def.capacity());
        let excess = count.saturating_sub(capacity);
        if !world.exists(to) || (excess > 0 && def.refuses) {
            return false;
        }
        let fields = def.fields.iter().map(|(name, _)| name.clone()).zip(values.iter().cloned()).collect();
        self.change_inbox(to, now, |inbox| {
            inbox.extract_if(.., |message| alike(message)).take(excess).for_each(drop);
            inbox.push(Message { name: def.name.clone(), sender, sent: now, expires: now + def.expires, fields });
        });
        world.touch(to, Self::mail(&def.name));
        if count == capacity && def.capacity.is_none() {
            let event = Event::new("inbox_full", Cause::Entity(to)).value("entity", Value::Entity(to));
            world.emit(event.text("message", def.name.clone()));
        }
        true
    }

    /// In the creation order of their users.
    pub fn seats(&self, object: EntityId) -> &[(EntityId, Seat)] {
        self.seats.get(&object).map_or(&[], |seats| seats)
    }

    /// The objects that have users, in an order on which nothing may depend.
    pub fn used(&self) -> impl Iterator<Item = EntityId> {
        self.seats.keys().copied()
    }

    /// The seats that one user has at an object.
    pub fn seats_of(&self, user: EntityId, object: EntityId) -> impl Iterator<Item = &Seat> {
        let seats = self.seats(object);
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
        let seats = self.seats(object);
        capacity.is_none_or(|capacity| {
            let others = seats.chunk_by(|a, b| a.0 == b.0).filter(|own| own[0].0 != user);
            seats.len() < capacity || others.filter(|own| own.iter().any(|(_, seat)| counts(seat))).count() < capacity
        })
    }

    pub fn index_seat(&mut self, user: EntityId, seat: &Seat) {
        let seats = Arc::make_mut(self.seats.entry(seat.object).or_default());
        seats.insert(seats.partition_point(|(other, _)| *other < user), (user, seat.clone()));
    }

    pub fn sit(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        self.index_seat(user, seat);
        self.seats_changed(world, seat);
    }

    pub fn rise(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        let first = self.seats(seat.object).partition_point(|(other, _)| *other < user);
        let Some(offset) = self.seats_of(user, seat.object).position(|taken| taken == seat) else { return };
        let seats = Arc::make_mut(self.seats.entry(seat.object).or_default());
        seats.remove(first + offset);
        if seats.is_empty() {
            self.seats.remove(&seat.object);
        }
        self.seats_changed(world, seat);
    }

    fn seats_changed(&self, world: &mut World, seat: &Seat) {
        if seat.claims {
            self.settle_claim(world, seat.object);
        }
        world.touch(seat.object, Self::SEATS);
    }

    /// Keeps an object claimed in the name of its first user, unless a scene has it, so that no scene takes it from under them.
    pub fn settle_claim(&self, world: &mut World, object: EntityId) {
        let first = self.seats(object).iter().find(|(_, seat)| seat.claims).map(|(user, _)| *user);
        match (world.claim_on(object).map(|claim| claim.holder), first) {
            (Some(Holder::Scene(_)), _) | (None, None) => {}
            (_, Some(user)) => _ = world.claim(object, Claim { holder: Holder::User(user), priority: i64::MAX }),
            (Some(holder), None) => world.release(object, holder),
        }
    }
}
