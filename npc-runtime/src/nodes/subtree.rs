//! `subtree`: runs a named tree, and ends with it.

use world_model::Node;
use world_model::document::forms::Text;

use crate::state::TreeRun;
use crate::tree::{ChildWaits, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, SubtreeCall, Syntax, Traits, Tree};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

impl Syntax for SubtreeCall {
    const KINDS: &[NodeKind] = &[NodeKind::new::<Text>("subtree", "Runs a tree from `trees`: name(arguments).", read)];

    /// Its variables are its own, so what it watches is no concern of its caller's.
    fn traits(&self, _: ChildWaits) -> Traits {
        let called = self.tree.traits(Tree::ROOT);
        Traits { takes_time: true, watches: false, ..Traits::with_children(called.waits).above(called) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let (call, definitions) = (reader.scope.call(node, reader.diags)?, &reader.scope.schema().definitions);
    if definitions.get("trees", &call.name).is_none() {
        reader.diags.unknown(node, "tree", &call.name, definitions.section("trees").map(|(name, _)| name));
    }
    // One that is defined but not compiled is part of a circle, which is reported by itself.
    let tree = reader.vocabulary.subtrees.get(&call.name)?.clone();
    draft.text = node.spelling().cloned();
    let args = call.arrange(&tree.params, node, reader.diags)?;
    Some(NodeOp::SubtreeCall(SubtreeCall { tree, args }))
}

impl Behaviour for SubtreeCall {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        if tick.begins(id) {
            match tick.values::<Vec<_>>(&self.args) {
                Ok(args) => _ = tick.start_call(id, TreeRun::new(&self.tree, tick.turn.me, args)),
                Err(fault) => return tick.fault(id, fault),
            }
        }
        tick.finish_call(id)
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        let mut eval = tick.watch();
        let args: Result<Vec<_>, _> = self.args.iter().map(|arg| eval.evaluate(arg)).collect();
        let mut run = match args {
            Ok(args) => TreeRun::new(&self.tree, tick.turn.me, args),
            Err(fault) => return tick.fault(id, fault),
        };
        match tick.turn.enter(&mut run, tick.context).foresee(Tree::ROOT, lookahead) {
            NodeStatus::Failure => tick.fail_with(id, "would fail", run),
            status => status,
        }
    }
}
