//! `do`: starts an action, and ends with it.

use world_model::base::Items;
use world_model::document::forms::{Expression, Or, Seconds, Text, Unread};
use world_model::world::scene_id;
use world_model::{Node, Time, Type, Value};

use crate::state::{ActionDetails, Frame};
use crate::tree::{
    ActionCall, ChildWaits, EndsWhen, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Syntax, Traits, literal_span,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct DoKeys {
        /// The action and its arguments.
        action!: Unread<Text>,
        /// How long the service takes to play it this time.
        duration: Seconds,
        /// The variable or attribute that takes the report's `result`.
        into: Unread<Text>,
        /// The value for `into` when no result comes.
        otherwise: Expression,
        /// A name. It starts together with the other members' actions that have it, and they share an id.
        pair: Unread<Text>, }
}

impl Syntax for ActionCall {
    const KINDS: &[NodeKind] = &[NodeKind::new::<Or<Text, DoKeys>>(
        "do",
        "Starts an action, such as say(bo, \"Hello\"), and ends with it.",
        read,
    )];

    fn traits(&self, _: ChildWaits) -> Traits {
        // One second is what an action takes that says nothing.
        let declared =
            Some(self.action.duration).filter(|duration| self.duration.is_none() && *duration != Time::SECOND);
        let waits = literal_span(self.duration.as_deref()).or(declared).unwrap_or_default();
        Traits { writes: self.into.is_some(), waits, ends: EndsWhen::WithAction, ..Traits::lasting(None) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: DoKeys = reader.keys_or_value(node, "action");
    match keys.pair {
        Some(name) => reader.after_barrier(name, draft, |reader, draft| read_call(reader, &keys, draft)),
        None => read_call(reader, &keys, draft),
    }
}

fn read_call(reader: &mut NodeReader, keys: &DoKeys, draft: &mut NodeDraft) -> Option<NodeOp> {
    let DoKeys { action: written, duration, into, otherwise, pair, .. } = *keys;
    let target = into.and_then(|n| reader.scope.target(n, reader.diags));
    if let Some(unused) = otherwise.filter(|_| into.is_none()) {
        let message = "`otherwise` stands in for a result, which needs somewhere to go";
        reader.diags.key_error(unused, "missing_key", message).hint("add `into`");
    }
    let ty = target.as_ref().map_or(Type::Unknown, |target| target.ty.clone());
    let fallback = otherwise.map(|n| reader.scope.expression(n, &ty, reader.diags));
    let (span, written) = (reader.span(duration), written?);
    let call = reader.scope.action_call(written, reader.diags)?;
    let Some(action) = reader.vocabulary.actions.get(&call.name).cloned() else {
        reader.diags.unknown(written, "action", &call.name, reader.vocabulary.actions.keys());
        return None;
    };
    draft.text = written.spelling().cloned();
    let mut args = action.arrange(call, written, reader.diags)?;
    if !action.walks {
        args.shrink_to_fit();
        return Some(NodeOp::ActionCall(Box::new(ActionCall {
            action,
            args,
            duration: span.map(Box::new),
            into: target.map(Box::new),
            otherwise: fallback.map(Box::new),
            pair: pair.and_then(Node::spelling).cloned(),
        })));
    }
    if let Some(unused) = duration.or(into) {
        let message = format!("`{}` takes no `{}`", action.name, unused.key());
        reader.diags.key_error(unused, "unknown_key", message).hint("a walk lasts as long as the way is");
    }
    Some(reader.go(action, args, draft))
}

impl Behaviour for ActionCall {
    #[inline(never)]
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        if tick.begins(id) {
            let mut args: Items = match if self.args.is_empty() { Ok(Items::new()) } else { tick.values(&self.args) } {
                Ok(args) => args,
                Err(fault) => return tick.fault(id, fault),
            };
            let duration = self.duration.as_ref().map_or(self.action.duration, |duration| tick.span(duration));
            let mut details = ActionDetails::default();
            for (at, _) in self.args.iter().enumerate().filter(|(_, arg)| arg.is_line()) {
                let Some((text, line)) = tick.turn.say(args[at].items()) else {
                    return tick.mishap(id, "has no line that fits");
                };
                args[at] = Value::Text(text);
                details.lines.insert(self.action.params[at].0.clone(), line);
            }
            let pair = self.pair.as_ref().zip(tick.context.scene);
            details.pair =
                pair.map(|(name, scene)| format!("{}-{name}-{}", scene_id(scene), tick.turn.now.millis()).into());
            let index = tick.turn.start(&self.action, args, duration);
            tick.turn.body.actions[index].details = details.boxed();
            tick.turn.play(index);
            tick.frame(id).mark = tick.turn.body.started;
        }
        let number = tick.frame(id).mark;
        let Some((outcome, result)) = tick.turn.take_ended(number) else { return NodeStatus::Running };
        if let Some(complaint) = outcome.complaint() {
            return tick.mishap(id, complaint);
        }
        let Some(target) = &self.into else { return NodeStatus::Success };
        let value = match (result, &self.otherwise) {
            (Some(result), _) => match tick.turn.world.from_json(&result, &target.ty) {
                Some(value) => value,
                None => return tick.mishap(id, format!("was reported with a result that is not {}", target.ty)),
            },
            (None, Some(otherwise)) => {
                let evaluated = tick.eval().evaluate(otherwise);
                match evaluated {
                    Ok(value) => value,
                    Err(fault) => return tick.fault(id, fault),
                }
            }
            (None, None) => return NodeStatus::Success,
        };
        if tick.tree.watches_variables {
            tick.turn.again();
        }
        if target.assign(value, tick.turn.world, &mut tick.state.variables, tick.context.scene) {
            NodeStatus::Success
        } else {
            tick.mishap(id, "has nowhere to put its result")
        }
    }

    fn foresee(&self, _: &mut Tick, _: NodeId, _: Lookahead) -> NodeStatus {
        NodeStatus::Running
    }

    /// An action that succeeded all the same is a finished step, should its task resume, unless its result was wanted.
    fn quiet(&self, tick: &mut Tick, id: NodeId, frame: Frame) -> bool {
        tick.quiet_action(id, frame, self.into.is_none())
    }
}
