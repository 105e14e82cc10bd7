//! `barrier` and `turn`: nodes that wait for their scene to release them.

use world_model::document::forms::{Or, Word};
use world_model::{Name, Node};

use crate::state::{Frame, NodeStage, SyncPoint};
use crate::tree::{
    ChildWaits, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, SyncKind, Syncing, Syntax, Traits, TreeForm, TreeKind,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct TurnKeys {
        /// Turns of one name go round together.
        name: Word = Name::default(),
        /// The tree to run.
        run!: TreeForm,
    }
}

world_model::forms! {
    BarrierName -> Name: |node, diags| if node.is_null() { Some(Name::default()) } else { node.name(diags) },
        |_| serde_json::json!({"type": ["string", "null"]});
}

impl Syntax for Syncing {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<BarrierName>(
            "barrier",
            "Waits until the scene's other members reach the barrier of this name.",
            |reader, node, draft| {
                let name = <BarrierName as world_model::document::Form>::read(node, reader.diags)?;
                Some(read(reader, node, SyncKind::Barrier, name, draft))
            },
        ),
        NodeKind::new::<Or<TurnKeys, TreeForm>>(
            "turn",
            "Runs the child when it is this member's turn in the scene.",
            |reader, node, draft| {
                let keys: TurnKeys = reader.keys_or_child(node);
                let op = read(reader, node, SyncKind::Turn, keys.name, draft);
                reader.child_without_syncing(keys.run, draft);
                Some(op)
            },
        ),
    ];

    fn traits(&self, children: ChildWaits) -> Traits {
        Traits { takes_time: true, ..Traits::with_children(children.sum) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, kind: SyncKind, name: Name, draft: &mut NodeDraft) -> NodeOp {
    if reader.kind != TreeKind::Scene {
        let hint = "use it in a phase's `play`, and not within a turn, a cleanup or an uninterruptible stretch";
        reader.diags.key_error(node, "misplaced_node", format!("`{}` cannot stand here", node.key())).hint(hint);
    }
    reader.tree.cues.push((kind, name.clone()));
    draft.text = Some(name.clone());
    NodeOp::Syncing(Syncing(kind, name))
}

impl Behaviour for Syncing {
    /// A barrier succeeds once it is released. A turn then runs its child, and is over with it.
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        // A part has one cue at a time, so one in another branch waits for it.
        if tick.frame(id).phase == NodeStage::Start && tick.turn.cue.is_none() {
            (tick.turn.cue, tick.turn.cue_moved) =
                (Some(SyncPoint { kind: self.0, name: self.1.clone(), released: false }), true);
            tick.frame(id).phase = NodeStage::Waiting;
        }
        if tick.frame(id).phase == NodeStage::Waiting && tick.turn.cue.as_ref().is_some_and(|cue| cue.released) {
            tick.frame(id).phase = NodeStage::Running;
        }
        if tick.frame(id).phase != NodeStage::Running {
            return NodeStatus::Running;
        }
        let status = tick.children(id).first().map_or(NodeStatus::Success, |child| tick.tick(*child));
        if status != NodeStatus::Running {
            tick.drop_cue();
        }
        status
    }

    fn foresee(&self, _: &mut Tick, _: NodeId, _: Lookahead) -> NodeStatus {
        NodeStatus::Running
    }

    fn release(&self, tick: &mut Tick, frame: Frame) {
        if matches!(frame.phase, NodeStage::Waiting | NodeStage::Running) {
            tick.drop_cue();
        }
    }
}

impl Tick<'_, '_> {
    fn drop_cue(&mut self) {
        if self.turn.cue.take().is_some() {
            self.turn.cue_moved = true;
            self.turn.again();
        }
    }
}
