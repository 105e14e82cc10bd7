//! `send` and `receive`.

use std::sync::Arc;

use smallvec::SmallVec;
use world_model::document::Keys;
use world_model::document::forms::{Expression, Named, Unread, Word};
use world_model::{Formula, Node, Type, Value};

use crate::tree::{
    ChildWaits, MessageDef, Messaging, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Receive, ReceiveForm,
    ReceiveKeys, Syntax, Traits,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct SendKeys {
        /// Its type.
        message!: Unread<Word>,
        /// An entity, or a list of them.
        to!: Expression,
        /// An expression for each field.
        with: Named<Expression>,
    }
}

impl Syntax for Messaging {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<SendKeys>("send", "Puts a message in an inbox.", read_send),
        NodeKind::new::<ReceiveForm>(
            "receive",
            "Takes a message from the inbox, and binds its fields and `sender`.",
            read_receive,
        ),
    ];

    fn traits(&self, _: ChildWaits) -> Traits {
        match self {
            Self::Send { .. } => Traits::INSTANT,
            Self::Receive(receive) => {
                Traits { tests: true, watches: true, ..Traits::lasting(receive.timeout.as_ref()) }
            }
        }
    }
}

fn read_message(reader: &mut NodeReader, node: Option<&Node>, draft: &mut NodeDraft) -> Option<Arc<MessageDef>> {
    draft.text = reader.scope.schema().reference(node?, "messages", "message", reader.diags);
    reader.vocabulary.messages.get(draft.text.as_ref()?).cloned()
}

fn read_send(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let SendKeys { message, to: written, with, .. } = Keys::of(node, reader.diags);
    let message = read_message(reader, message, draft);
    let to = reader.scope.expression(written?, &Type::Unknown, reader.diags);
    if [Type::Entity, Type::list(Type::Entity)].iter().all(|ty| to.ty.unify(ty).is_none()) {
        let message = format!("expected an entity or a list of them, but `{}` is {}", to.text, to.ty);
        reader.diags.error(written?, "wrong_type", message).hint("name who gets the message");
    }
    let (message, scope) = (message?, &reader.scope);
    let values =
        message.arrange(node, with, reader.diags, |value, ty, diags| Some(scope.expression(value, ty, diags)))?;
    Some(NodeOp::Messaging(Box::new(Messaging::Send { message, to, values })))
}

fn read_receive(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: ReceiveKeys = reader.keys_or_value(node, "message");
    let (timeout, sender) = (reader.span(keys.timeout), reader.constant(&"sender".into(), Type::Entity));
    let message = read_message(reader, keys.message, draft)?;
    message.fields.iter().for_each(|(name, ty)| _ = reader.constant(name, ty.clone()));
    let receive = Receive { message, sender, condition: reader.condition(keys.condition), timeout };
    Some(NodeOp::Messaging(Box::new(Messaging::Receive(receive))))
}

impl Behaviour for Messaging {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::Send { message, to, values } => tick.send(id, message, to, values),
            Self::Receive(receive) => tick.receive(id, receive),
        }
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        match self {
            Self::Send { .. } => NodeStatus::Success,
            Self::Receive(_) if lookahead == Lookahead::Done => NodeStatus::Running,
            Self::Receive(receive) if tick.peek(receive).is_some() => NodeStatus::Success,
            Self::Receive(Receive { timeout: Some(span), .. }) if tick.eval().score(span) <= 0.0 => {
                tick.fail(id, "has no message")
            }
            Self::Receive(_) => NodeStatus::Running,
        }
    }
}

impl Tick<'_, '_> {
    /// To one entity, it fails if that one is missing or refuses. To a list, it goes to those who can take it.
    fn send(&mut self, id: NodeId, message: &MessageDef, to: &Formula, values: &[Formula]) -> NodeStatus {
        let (to, values) = match (self.eval().evaluate(to), self.values::<SmallVec<[_; 4]>>(values)) {
            (Ok(to), Ok(values)) => (to, values),
            (Err(fault), _) | (_, Err(fault)) => return self.fault(id, fault),
        };
        let turn = &mut *self.turn;
        let mut deliver = |to: &Value| turn.shared.inboxes.deliver(turn.world, to.entity(), message, turn.me, &values);
        match &to {
            Value::List(all) => all.iter().for_each(|to| _ = deliver(to)),
            one if deliver(one) => {}
            _ => return self.fail(id, "found nobody there, or a full inbox"),
        }
        NodeStatus::Success
    }

    /// Takes the oldest message that fits, or waits for one.
    fn receive(&mut self, id: NodeId, receive: &Receive) -> NodeStatus {
        let Some(index) = self.peek(receive) else {
            return self.keep_waiting(id, receive.timeout.as_ref(), self.usual_timeout(id));
        };
        self.turn.shared.inboxes.change(self.turn.me, self.turn.now, |inbox| inbox.remove(index));
        self.turn.acts += 1;
        NodeStatus::Success
    }
}
