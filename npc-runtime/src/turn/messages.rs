//! Sending and receiving messages.

use smallvec::SmallVec;
use world_model::Value;

use super::leaves::PATIENCE;
use super::{Status, Tick};
use crate::state::Commons;
use crate::tree::{NodeId, Receive, Send};

impl Tick<'_, '_> {
    /// To one entity, it fails if that one is missing or refuses. To a list, it goes to those who can take it.
    pub(super) fn send(&mut self, id: NodeId, send: &Send) -> Status {
        let (to, values) = match (self.eval().evaluate(&send.to), self.values::<SmallVec<[_; 4]>>(&send.values)) {
            (Ok(to), Ok(values)) => (to, values),
            (Err(fault), _) | (_, Err(fault)) => return self.fault(id, fault),
        };
        let turn = &mut *self.turn;
        let mut deliver = |to: &Value| turn.commons.deliver(turn.world, to.entity(), &send.message, turn.me, &values);
        match &to {
            Value::List(all) => all.iter().for_each(|to| _ = deliver(to)),
            one if deliver(one) => {}
            _ => return self.fail(id, "found nobody there, or a full inbox"),
        }
        Status::Success
    }

    /// Takes the oldest message that fits, or waits for one.
    pub(super) fn receive(&mut self, id: NodeId, receive: &Receive) -> Status {
        let Some(index) = self.peek(receive) else { return self.keep_waiting(id, receive.timeout.as_ref(), PATIENCE) };
        self.turn.commons.change_inbox(self.turn.me, self.turn.now, |inbox| inbox.remove(index));
        self.turn.acts += 1;
        Status::Success
    }

    /// Binds the oldest message that fits, and returns its place in the inbox.
    pub(super) fn peek(&mut self, receive: &Receive) -> Option<usize> {
        let (me, def) = (self.turn.me, &receive.message);
        self.turn.reads().add(Commons::mail_topic(me, &def.name));
        (0..self.turn.commons.inbox(me).len()).find(|index| {
            let message = &self.turn.commons.inbox(me)[*index];
            if message.name != def.name || message.expires <= self.turn.now {
                return false;
            }
            // It may have been sent under another edition's declaration.
            let fields = def.fields.iter().map(|(name, ty)| {
                let sent = message.fields.iter().find(|(other, value)| other == name && value.ty().unify(ty).is_some());
                sent.map_or_else(|| ty.zero(), |(_, value)| value.clone())
            });
            let values = [Value::Entity(message.sender)].into_iter().chain(fields);
            self.state.variables[receive.sender..]
                .iter_mut()
                .zip(values)
                .for_each(|(variable, value)| *variable = value);
            receive.condition.as_ref().is_none_or(|condition| self.watch().holds(condition))
        })
    }
}
