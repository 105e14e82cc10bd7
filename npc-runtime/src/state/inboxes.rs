//! The messages that wait for each entity.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::SharedMap;
use world_model::{Aspect, Cause, EntityId, EntitySet, Event, Limit, Name, Time, Topic, Value, World};

use crate::tree::MessageDef;

/// When the world has too many messages, an inbox with so many of one type counts as full.
const ALWAYS_ROOM: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Message {
    pub name: Name,
    pub sender: EntityId,
    pub sent: Time,
    pub expires: Time,
    pub fields: Vec<(Name, Value)>,
}

#[derive(Clone, Default)]
pub(crate) struct Inboxes {
    /// Oldest first. An expired message stays until the inbox next changes.
    pub by_owner: SharedMap<EntityId, Arc<Vec<Message>>>,
    pub dirty: EntitySet,
    /// Of the messages in all of them.
    pub count: usize,
}

impl Inboxes {
    /// Puts nobody in the place of senders and fields that are gone.
    pub fn forget(&mut self, now: Time, is_gone: &impl Fn(EntityId) -> bool) {
        let holds = |message: &Message| {
            is_gone(message.sender) || message.fields.iter().any(|(_, value)| value.without(is_gone).is_some())
        };
        let owners: Vec<_> =
            self.by_owner.iter().filter(|(_, inbox)| inbox.iter().any(holds)).map(|(owner, _)| *owner).collect();
        for owner in owners {
            self.change(owner, now, |inbox| {
                for message in inbox {
                    message.sender = if is_gone(message.sender) { EntityId::NOBODY } else { message.sender };
                    for (_, value) in &mut message.fields {
                        value.without(is_gone).into_iter().for_each(|new| *value = new);
                    }
                }
            });
        }
    }

    fn aspect(name: &Name) -> Aspect {
        Aspect::named("inbox", name.digest())
    }

    /// Changes when such a message arrives.
    pub fn topic(owner: EntityId, name: &Name) -> Topic {
        Topic::of(owner, Self::aspect(name))
    }

    pub fn of(&self, owner: EntityId) -> &[Message] {
        self.by_owner.get(&owner).map_or(&[], |inbox| inbox)
    }

    pub fn change<T>(&mut self, owner: EntityId, now: Time, change: impl FnOnce(&mut Vec<Message>) -> T) -> T {
        let inbox = Arc::make_mut(self.by_owner.or_default(owner));
        self.count -= inbox.len();
        let result = change(inbox);
        inbox.retain(|message| message.expires > now);
        self.count += inbox.len();
        if inbox.is_empty() {
            self.by_owner.remove(&owner);
        }
        self.dirty.insert(owner);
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
        let (count, capacity) = (self.of(to).iter().filter(|message| alike(message)).count() + 1, def.capacity());
        let mut excess = count.saturating_sub(capacity);
        if let Err(reached) = Limit::MESSAGES.check(self.count, world)
            && (ALWAYS_ROOM + 1..=capacity).contains(&count)
        {
            reached.report(world, ("message", &def.name));
            excess = 1;
        }
        if !world.exists(to) || (excess > 0 && def.refuses) {
            return false;
        }
        let fields = def.fields.iter().map(|(name, _)| name.clone()).zip(values.iter().cloned()).collect();
        self.change(to, now, |inbox| {
            inbox.extract_if(.., |message| alike(message)).take(excess).for_each(drop);
            inbox.push(Message { name: def.name.clone(), sender, sent: now, expires: now + def.expires, fields });
        });
        world.touch(to, Self::aspect(&def.name));
        if count == capacity && def.capacity.is_none() {
            let event = Event::new("inbox_full", Cause::Entity(to)).value("entity", Value::Entity(to));
            world.emit(event.text("message", def.name.clone()));
        }
        true
    }
}
