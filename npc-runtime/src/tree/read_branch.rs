//! The readers of nodes that have children.

use world_model::{Fields, Name, Node};

use super::read::{Draft, Read, Reader};
use super::{CueKind, Op, Order, Repeat, TreeKind, read_leaf};
use crate::utility::Appeal;

/// A reactive node keeps one bit for each child.
const MOST_REACTIVE: usize = 64;

pub(super) const NODES: &[(&str, Read)] = &[
    ("sequence", sequence),
    ("fallback", |reader, node, draft| alternatives(reader, node, draft, Op::InOrder(Order::Fallback))),
    ("reactive_sequence", |reader, node, draft| reactive(reader, node, draft, Order::Sequence)),
    ("reactive_fallback", |reader, node, draft| reactive(reader, node, draft, Order::Fallback)),
    ("parallel", parallel),
    ("do_all", |reader, node, draft| steps(reader, node, draft, Op::DoAll)),
    ("do_any", |reader, node, draft| alternatives(reader, node, draft, Op::DoAny)),
    ("if", branch),
    ("random", choose),
    ("choose", choose),
    ("invert", |reader, node, draft| recast(reader, node, draft, false, true)),
    ("force_success", |reader, node, draft| recast(reader, node, draft, true, true)),
    ("force_failure", |reader, node, draft| recast(reader, node, draft, false, false)),
    ("retry", |reader, node, draft| {
        around(reader, node, draft, |reader, fields, draft| {
            draft.show(reader.number(fields.require("times"))).map(Op::Retry)
        })
    }),
    ("repeat", repeat),
    ("for_each", for_each),
    ("timeout", |reader, node, draft| {
        around(reader, node, draft, |reader, fields, draft| {
            draft.show(reader.span(fields.require("after"))).map(Op::Timeout)
        })
    }),
    ("cooldown", |reader, node, draft| {
        around(reader, node, draft, |reader, fields, draft| {
            let name = format!("{}#{}", reader.tree.key, draft.path());
            Some(Op::Cooldown(draft.show(reader.span(fields.require("for")))?, name.into()))
        })
    }),
    ("uninterruptible", |reader, node, draft| {
        around_or_bare(reader, node, draft, |reader, fields, draft| {
            reader.kind = TreeKind::Plain;
            Some(Op::Uninterruptible(draft.show(reader.span(fields.and_then(|fields| fields.get("at_most"))))))
        })
    }),
    ("with_cleanup", with_cleanup),
    ("turn", |reader, node, draft| {
        around_or_bare(reader, node, draft, |reader, fields, draft| {
            let name = fields.and_then(|fields| fields.get("name")).and_then(|n| n.name(reader.diags));
            let op = read_leaf::cue(reader, node, CueKind::Turn, name.unwrap_or_else(Name::default), draft);
            reader.kind = TreeKind::Plain;
            Some(op)
        })
    }),
];

fn list<'n>(reader: &mut Reader, node: &'n Node) -> &'n [Node] {
    if !node.is_list() && !node.is_map() {
        return node.expected("a list of tree nodes", "[{do: eat()}, {do: sleep()}]", reader.diags).unwrap_or_default();
    }
    node.items()
}

/// Children that see the names which those before them bind.
fn steps(reader: &mut Reader, node: &Node, draft: &mut Draft, op: Op) -> Option<Op> {
    reader.scoped(|reader| list(reader, node).iter().for_each(|item| reader.step(Some(item), draft)));
    Some(op)
}

fn alternatives(reader: &mut Reader, node: &Node, draft: &mut Draft, op: Op) -> Option<Op> {
    list(reader, node).iter().for_each(|item| reader.child(Some(item), draft));
    Some(op)
}

pub(super) fn sequence(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    steps(reader, node, draft, Op::InOrder(Order::Sequence))
}

fn reactive(reader: &mut Reader, node: &Node, draft: &mut Draft, order: Order) -> Option<Op> {
    if node.items().len() > MOST_REACTIVE {
        let message = format!("a reactive node has at most {MOST_REACTIVE} children");
        reader.diags.error(node, "too_large", message).hint("put some of them in a node of their own");
        return None;
    }
    let read = if order == Order::Sequence { steps } else { alternatives };
    read(reader, node, draft, Op::Reactive(order))
}

fn parallel(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let (mut children, mut successes, mut failures) = (node, None, None);
    if ["run", "succeed", "fail"].iter().any(|key| node.get(key).is_some()) {
        let mut fields = node.fields(reader.diags);
        let (run, thresholds) = (fields.require("run"), ["succeed", "fail"].map(|key| fields.get(key)));
        fields.finish(reader.diags);
        children = run?;
        let most = children.items().len().max(1) as i64;
        [successes, failures] = thresholds.map(|node| node?.whole(1, most, reader.diags).map(|count| count as usize));
    }
    let count = children.items().len();
    let successes = successes.unwrap_or(count).min(count);
    // It also fails as soon as it can no longer succeed.
    let failures = failures.unwrap_or(usize::MAX).min(count - successes + 1);
    draft.side_by_side = true;
    alternatives(reader, children, draft, Op::Parallel { successes, failures })
}

fn branch(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let mut fields = node.fields(reader.diags);
    let condition = draft.show(reader.condition(fields.require("condition")));
    reader.child(fields.require("then"), draft);
    if let Some(otherwise) = fields.get("else") {
        reader.child(Some(otherwise), draft);
    }
    fields.finish(reader.diags);
    condition.map(Op::If)
}

fn choose(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let (mut options, mut cutoff) = (node, None);
    if let Some(listed) = node.get("among") {
        let mut fields = node.fields(reader.diags);
        cutoff = fields.get("cutoff").and_then(|n| n.number_in(0.0, 1.0, reader.diags));
        options = fields.get("among").unwrap_or(listed);
        fields.finish(reader.diags);
    }
    let mut appeals = Vec::new();
    for option in list(reader, options) {
        if !is_wrapped(option, &["run", "weight", "when", "rank", "considerations"]) {
            appeals.push(Appeal::default());
            reader.child(Some(option), draft);
            continue;
        }
        let mut fields = option.fields(reader.diags);
        appeals.push(Appeal::read(&mut fields, &reader.scope, reader.diags));
        reader.child(fields.require("run"), draft);
        fields.finish(reader.diags);
    }
    Some(Op::Choose(appeals, cutoff.unwrap_or(0.0)))
}

fn recast(reader: &mut Reader, node: &Node, draft: &mut Draft, success: bool, failure: bool) -> Option<Op> {
    reader.child(Some(node), draft);
    Some(Op::Recast { success, failure })
}

/// Whether this is a map of options with the child under `run`, rather than the child itself.
fn is_wrapped(node: &Node, options: &[&str]) -> bool {
    options.iter().any(|key| node.get(key).is_some())
}

/// Reads a node with options and one child, under `run`.
fn around(
    reader: &mut Reader,
    node: &Node,
    draft: &mut Draft,
    options: impl FnOnce(&mut Reader, &mut Fields, &mut Draft) -> Option<Op>,
) -> Option<Op> {
    reader.scoped(|reader| {
        let mut fields = node.fields(reader.diags);
        let (op, run) = (options(reader, &mut fields, draft), fields.require("run"));
        fields.finish(reader.diags);
        let op = op?;
        reader.step(run, draft);
        Some(op)
    })
}

/// As `around`, for a node whose options may all be left out, so that the child stands in their place.
fn around_or_bare(
    reader: &mut Reader,
    node: &Node,
    draft: &mut Draft,
    options: impl FnOnce(&mut Reader, Option<&mut Fields>, &mut Draft) -> Option<Op>,
) -> Option<Op> {
    if is_wrapped(node, &["run", "times", "while", "until", "at_most", "name"]) {
        return around(reader, node, draft, |reader, fields, draft| options(reader, Some(fields), draft));
    }
    reader.scoped(|reader| {
        let op = options(reader, None, draft);
        reader.step(Some(node), draft);
        op
    })
}

fn repeat(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    around_or_bare(reader, node, draft, |reader, fields, draft| {
        let repeat = fields.map(|fields| Repeat {
            times: draft.show(reader.number(fields.get("times"))),
            as_long_as: draft.show(reader.condition(fields.get("while"))),
            until: draft.show(reader.condition(fields.get("until"))),
        });
        Some(Op::Repeat(Box::new(repeat.unwrap_or_default())))
    })
}

fn for_each(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    around(reader, node, draft, |reader, fields, draft| {
        let (name, list, ty) = reader.each(fields)?;
        draft.text = Some(format!("{name} in {}", list.text).into());
        Some(Op::ForEach { list, items: reader.hidden("items", draft), item: reader.constant(&name, ty) })
    })
}

fn with_cleanup(reader: &mut Reader, node: &Node, draft: &mut Draft) -> Option<Op> {
    let mut fields = node.fields(reader.diags);
    reader.child(fields.require("run"), draft);
    reader.scoped(|reader| {
        reader.kind = TreeKind::Plain;
        reader.step(fields.require("cleanup"), draft);
    });
    fields.finish(reader.diags);
    Some(Op::WithCleanup)
}
