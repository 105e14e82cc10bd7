//! The readers of nodes that have no children.

use std::sync::Arc;

use world_model::{Fields, Name, Node, Scope, Type};

use super::read::{Draft, Read, Reader};
use super::{CueKind, Deed, Find, MessageDef, Op, Receive, Request, Send, TreeKind};

pub(super) const NODES: &[(&str, Read)] = &[
    ("do", deed),
    ("check", |reader, node, draft| draft.show(reader.condition(Some(node))).map(Op::Check)),
    ("set", set),
    ("let", declare),
    ("find", find),
    ("wait", wait),
    ("wait_until", wait_until),
    ("send", send),
    ("receive", receive),
    ("use", request),
    ("subtree", subtree),
    ("goal", goal),
    ("barrier", |reader, node, draft| {
        let name = if node.is_null() { Name::default() } else { node.name(reader.diags)? };
        Some(cue(reader, node, CueKind::Barrier, name, draft))
    }),
];

/// Reads a node that is written either as one value or as a map with that value under `main`.
fn with_options<'n, T>(
    reader: &mut Reader,
    node: &'n Node,
    main: &'static str,
    read: impl FnOnce(&mut Reader, Option<&'n Node>, &mut dyn FnMut(&'static str) -> Option<&'n Node>) -> T,
) -> T {
    // YAML reads an unquoted `say(a, "Look: there")` as a map of one key, which no option's name resembles.
    let is_word = |entry: &Node| entry.key().chars().all(|c| c.is_alphanumeric() || c == '_');
    if !node.is_map() || !node.entries(reader.diags).iter().all(is_word) {
        return read(reader, Some(node), &mut |_| None);
    }
    let mut fields: Fields<'n> = node.fields(reader.diags);
    let result = read(reader, fields.require(main), &mut |key| fields.get(key));
    fields.finish(reader.diags);
    result
}

fn deed(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    with_options(reader, node, "action", |reader, written, option| {
        let (duration, into, otherwise) = (option("duration"), option("into"), option("otherwise"));
        let target = into.and_then(|n| reader.scope.target(n, reader.diags));
        if let Some(unused) = otherwise.filter(|_| into.is_none()) {
            let message = "`otherwise` stands in for a result, which needs somewhere to go";
            reader.diags.key_error(unused, "missing_key", message).hint("add `into`");
        }
        let ty = target.as_ref().map_or(Type::Unknown, |target| target.ty.clone());
        let fallback = otherwise.map(|n| reader.scope.expression(n, &ty, reader.diags));
        let (span, written) = (reader.span(duration), written?);
        let call = reader.scope.call(written, reader.diags)?;
        let Some(action) = reader.vocabulary.actions.get(&call.name).cloned() else {
            reader.diags.unknown(written, "action", &call.name, reader.vocabulary.actions.keys());
            return None;
        };
        draft.text = written.spelling().cloned();
        let mut args = call.arrange(&action.params, written, reader.diags)?;
        if !action.walks {
            args.shrink_to_fit();
            return Some(Op::Do(Box::new(Deed { action, args, duration: span, into: target, otherwise: fallback })));
        }
        if let Some(unused) = duration.or(into) {
            let message = format!("`{}` takes no `{}`", action.name, unused.key());
            reader.diags.key_error(unused, "unknown_key", message).hint("a walk lasts as long as the way is");
        }
        Some(reader.go(action, args.pop()?, draft))
    })
}

fn set(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let statements = reader.scope.statements(node, reader.diags);
    draft.text = Some(statements.iter().map(|statement| statement.text.as_str()).collect::<Vec<_>>().join("; ").into());
    Some(Op::Set(statements))
}

fn declare(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let (mut values, mut texts) = (Vec::new(), Vec::new());
    for entry in node.entries(reader.diags) {
        let value = reader.scope.expression(entry, &Type::Unknown, reader.diags);
        let Some(name) = Scope::read_name(&entry.key_node(), reader.diags) else { continue };
        texts.push(format!("{name} = {}", value.text));
        values.push((reader.variable(&name, value.ty.clone()), value));
    }
    draft.text = Some(texts.join("; ").into());
    Some(Op::Let(values))
}

fn find(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let mut fields = node.fields(reader.diags);
    let (each, condition, score) = (reader.each(&mut fields), fields.get("where"), fields.get("score"));
    fields.finish(reader.diags);
    let (name, list, ty) = each?;
    draft.text = Some(format!("{name} in {}", list.text).into());
    let item = reader.variable(&name, ty);
    Some(Op::Find(Box::new(Find { item, list, condition: reader.condition(condition), score: reader.number(score) })))
}

fn wait(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let (shortest, longest) = match node.items() {
        [only] => (only, None),
        [shortest, longest] => (shortest, Some(longest)),
        _ => return node.expected("a duration, or the shortest and the longest", "5s or [5s, 20s]", reader.diags),
    };
    let (shortest, longest) = (draft.show(reader.span(Some(shortest)))?, reader.span(longest));
    if let Some(longest) = &longest {
        draft.text = Some(format!("{} to {}", shortest.text, longest.text).into());
    }
    Some(Op::Wait(Box::new((shortest, longest))))
}

fn wait_until(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    with_options(reader, node, "condition", |reader, condition, option| {
        let timeout = reader.span(option("timeout"));
        Some(Op::WaitUntil(Box::new((draft.show(reader.condition(condition))?, timeout))))
    })
}

fn message(reader: &mut Reader, node: Option<&Node>, draft: &mut Draft) -> Option<Arc<MessageDef>> {
    draft.text = reader.scope.schema().reference(node?, "messages", "message", reader.diags);
    reader.vocabulary.messages.get(draft.text.as_ref()?).cloned()
}

fn send(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let mut fields = node.fields(reader.diags);
    let message = message(reader, fields.require("message"), draft);
    let (written, with) = (fields.require("to"), fields.entries("with", reader.diags));
    fields.finish(reader.diags);
    let to = reader.scope.expression(written?, &Type::Unknown, reader.diags);
    if [Type::Entity, Type::list(Type::Entity)].iter().all(|ty| to.ty.unify(ty).is_none()) {
        let message = format!("expected an entity or a list of them, but `{}` is {}", to.text, to.ty);
        reader.diags.error(written?, "wrong_type", message).hint("name who gets the message");
    }
    let (message, scope) = (message?, &reader.scope);
    let values =
        message.arrange(node, with, reader.diags, |value, ty, diags| Some(scope.expression(value, ty, diags)))?;
    Some(Op::Send(Box::new(Send { message, to, values })))
}

pub(super) fn receive(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    with_options(reader, node, "message", |reader, name, option| {
        let (condition, timeout) = (option("where"), reader.span(option("timeout")));
        let sender = reader.constant(&"sender".into(), Type::Entity);
        let message = message(reader, name, draft)?;
        message.fields.iter().for_each(|(name, ty)| _ = reader.constant(name, ty.clone()));
        Some(Op::Receive(Box::new(Receive { message, sender, condition: reader.condition(condition), timeout })))
    })
}

fn request(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    with_options(reader, node, "offer", |reader, written, option| {
        let at = option("at").map(|n| reader.scope.expression(n, &Type::Entity, reader.diags));
        let (within, patience) = (reader.number(option("within")), reader.span(option("patience")));
        let (offer, offers) = (written?.name(reader.diags)?, &reader.vocabulary.offers);
        if !offers.contains(&offer) {
            reader.diags.unknown(written?, "offer", &offer, offers);
        }
        draft.text = Some(offer.clone());
        Some(Op::Use(Box::new(Request { offer, at, within, patience })))
    })
}

fn subtree(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let (call, definitions) = (reader.scope.call(node, reader.diags)?, &reader.scope.schema().definitions);
    if definitions.get("trees", &call.name).is_none() {
        reader.diags.unknown(node, "tree", &call.name, definitions.section("trees").map(|(name, _)| name));
    }
    // One that is defined but not compiled is part of a circle, which is reported by itself.
    let tree = reader.vocabulary.subtrees.get(&call.name)?.clone();
    draft.text = node.spelling().cloned();
    let args = call.arrange(&tree.params, node, reader.diags)?;
    Some(Op::Subtree(tree, args))
}

fn goal(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let (call, definitions) = (reader.scope.call(node, reader.diags)?, &reader.scope.schema().definitions);
    let Some(definition) = definitions.get("goals", &call.name) else {
        reader.diags.unknown(node, "goal", &call.name, definitions.section("goals").map(|(name, _)| name));
        return None;
    };
    // Mistakes in the goal itself are for its own reader to report.
    let params = definition.get("params").map(|n| Scope::read_params(n, &Type::Entity, &mut Default::default()));
    let name = call.name.clone();
    draft.text = node.spelling().cloned();
    let args = call.arrange(&params.unwrap_or_default(), node, reader.diags)?;
    Some(Op::Goal(name, args, reader.hidden("args", draft)))
}

pub(super) fn cue(reader: &mut Reader, node: &Node, kind: CueKind, name: Name, draft: &mut Draft) -> Op {
    if reader.kind != TreeKind::Scene {
        let hint = "use it in a phase's `play`, and not within a turn, a cleanup or an uninterruptible stretch";
        reader.diags.key_error(node, "misplaced_node", format!("`{}` cannot stand here", node.key())).hint(hint);
    }
    reader.tree.cues.push((kind, name.clone()));
    draft.text = Some(name.clone());
    Op::Cue(kind, name)
}
