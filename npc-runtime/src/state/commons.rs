//! What one NPC's turn can change for another: inboxes and seats. It also holds the news for scenes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::SharedMap;
use world_model::world::{Claim, Holder};
use world_model::{Aspect, EntityId, EntitySet, Name, Time, Topic, Value, World};

use super::{PartNotice, Seat};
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
    pub notices: Vec<PartNotice>,
    /// Whether the service plays embodied NPCs too. Unknown after a restore, until the next write says.
    pub skip: Option<bool>,
}

impl Commons {
    const SEATS: Aspect = Aspect::named("seats", 0);

    fn mail(name: &Name) -> Aspect {
        Aspect::named("inbox", name.digest())
    }

    /// Changes when such a message arrives.
    pub fn mail_topic(owner: EntityId, name: &Name) -> Topic {
        Topic::of(owner, Self::mail(name))
    }

    /// Changes when someone comes or goes.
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
        let excess = (self.inbox(to).iter().filter(|message| alike(message)).count() + 1).saturating_sub(def.capacity);
        if !world.exists(to) || (excess > 0 && def.refuses) {
            return false;
        }
        let fields = def.fields.iter().map(|(name, _)| name.clone()).zip(values.iter().cloned()).collect();
        self.change_inbox(to, now, |inbox| {
            inbox.extract_if(.., |message| alike(message)).take(excess).for_each(drop);
            inbox.push(Message { name: def.name.clone(), sender, sent: now, expires: now + def.expires, fields });
        });
        world.touch(to, Self::mail(&def.name));
        true
    }

    /// Its users, in an order on which nothing may depend.
    pub fn seats(&self, object: EntityId) -> &[(EntityId, Seat)] {
        self.seats.get(&object).map_or(&[], |seats| seats)
    }

    /// The objects that have users, in an order on which nothing may depend.
    pub fn used(&self) -> impl Iterator<Item = EntityId> {
        self.seats.keys().copied()
    }

    pub fn uses(&self, user: EntityId, object: EntityId) -> bool {
        self.seats(object).iter().any(|(other, _)| *other == user)
    }

    pub fn index_seat(&mut self, user: EntityId, seat: &Seat) {
        Arc::make_mut(self.seats.entry(seat.object).or_default()).push((user, seat.clone()));
    }

    pub fn sit(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        self.index_seat(user, seat);
        self.settle_claim(world, seat.object);
        world.touch(seat.object, Self::SEATS);
    }

    pub fn rise(&mut self, world: &mut World, user: EntityId, seat: &Seat) {
        let seats = Arc::make_mut(self.seats.entry(seat.object).or_default());
        if let Some(at) = seats.iter().position(|(other, taken)| *other == user && taken == seat) {
            seats.swap_remove(at);
        }
        if seats.is_empty() {
            self.seats.remove(&seat.object);
        }
        self.settle_claim(world, seat.object);
        world.touch(seat.object, Self::SEATS);
    }

    /// Keeps an object claimed in the name of its first user, unless a scene has it, so that no scene takes it from under them.
    pub fn settle_claim(&self, world: &mut World, object: EntityId) {
        let first = self.seats(object).iter().filter(|(_, seat)| seat.claims).map(|(user, _)| *user).min();
        match (world.claim_on(object).map(|claim| claim.holder), first) {
            (Some(Holder::Scene(_)), _) | (None, None) => {}
            (_, Some(user)) => _ = world.claim(object, Claim { holder: Holder::User(user), priority: i64::MAX }),
            (Some(holder), None) => world.release(object, holder),
        }
    }
}
