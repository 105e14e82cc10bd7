//! Looking into the NPC's inbox, for `receive` and for sub-brains that a message starts.

use world_model::Value;

use super::Tick;
use crate::state::Inboxes;
use crate::tree::Receive;

impl Tick<'_, '_> {
    /// Binds the oldest message that fits, and returns its place in the inbox.
    pub fn peek(&mut self, receive: &Receive) -> Option<usize> {
        let (me, def) = (self.turn.me, &receive.message);
        self.turn.reads().add(Inboxes::topic(me, &def.name));
        (0..self.turn.shared.inboxes.of(me).len()).find(|index| {
            let message = &self.turn.shared.inboxes.of(me)[*index];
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
