//! Behaviour trees as compiled: one flat definition, shared by all who run it.

mod action;
mod message;
mod op;
mod read;
mod traits;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use action::{ActionDef, ActionKeys, Motion};
pub(crate) use message::{MessageDef, MessageKeys, ReceiveForm, ReceiveKeys};
pub(crate) use op::*;
pub use read::TreeForm;
pub(crate) use read::{NodeDraft, NodeKind, NodeReader, Syntax};
pub(crate) use traits::{ChildWaits, EndsWhen, Resumes, Traits, literal, literal_span};
use world_model::{Formula, Name, Schema, Time, Type};

/// The variable that holds `self`. A tree's parameters come next.
pub(crate) const SELF: usize = 0;

/// Which nodes a tree may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeKind {
    Plain,
    /// A role's part in a phase, which may also hold `barrier` and `turn`.
    Scene,
}

/// What a part can wait for from its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SyncKind {
    Barrier,
    Turn,
}

/// A node's index in its tree. It holds within one process and is never stored.
pub(crate) type NodeId = u32;

#[derive(Debug)]
pub(crate) struct TreeNode {
    pub op: NodeOp,
    pub children: Box<[NodeId]>,
    /// Where its state is kept. Nodes that are never active together share a frame.
    pub frame: usize,
    /// That of its traits, where a turn finds it sooner.
    pub tests: bool,
    pub label: Box<NodeLabel>,
}

/// What few turns need of a node.
#[derive(Debug)]
pub(crate) struct NodeLabel {
    /// The key that it was written with.
    pub kind: &'static str,
    /// Unique in the tree.
    pub path: Name,
    pub text: Option<Name>,
    pub traits: Traits,
}

/// A compiled tree.
#[derive(Debug)]
pub struct Tree {
    key: Name,
    edition: Name,
    /// The root is the first.
    pub(crate) nodes: Vec<TreeNode>,
    pub(crate) frames: usize,
    /// The most nodes on a path from the root.
    pub(crate) height: usize,
    /// One name, unique in the tree, for each variable.
    pub(crate) variables: Vec<Name>,
    pub(crate) params: Vec<(Name, Type)>,
    /// Whether a `set` may change a variable that a waiting node has read. No journal tells of that.
    pub(crate) watches_variables: bool,

    pub(crate) cues: Vec<(SyncKind, Name)>,
}

impl Tree {
    pub(crate) const ROOT: NodeId = 0;

    /// The check that a sequence begins with. Most branches have one, and most end there, so it is tested at the door.
    #[inline]
    pub(crate) fn guard(&self, node: &TreeNode) -> Option<(NodeId, &Formula)> {
        let (NodeOp::Composite(Composite::InOrder(Order::Sequence)), &[first, ..]) = (&node.op, &node.children[..])
        else {
            return None;
        };
        if let NodeOp::Instant(Instant::Check(condition)) = &self.node(first).op {
            Some((first, condition))
        } else {
            None
        }
    }

    /// What names it within its edition.
    pub fn key(&self) -> &Name {
        &self.key
    }

    pub(crate) fn edition(&self) -> &Name {
        &self.edition
    }

    /// Its barriers and turns, each once.
    pub fn cues(&self) -> &[(SyncKind, Name)] {
        &self.cues
    }

    #[inline]
    pub(crate) fn node(&self, id: NodeId) -> &TreeNode {
        &self.nodes[id as usize]
    }

    pub(crate) fn traits(&self, id: NodeId) -> &Traits {
        &self.node(id).label.traits
    }

    /// The longest that its literal waits, durations and time-outs can add up to.
    pub fn literal_waits(&self) -> Time {
        self.traits(Self::ROOT).waits
    }

    /// Whether running it can change anything that a condition reads, other than by taking time.
    pub fn has_statements(&self) -> bool {
        self.traits(Self::ROOT).writes
    }

    /// For a tree that `NodeReader::read_on` made.
    pub(crate) fn starting_message(&self) -> Option<&Receive> {
        let NodeOp::Messaging(first) = &self.node(*self.node(Self::ROOT).children.first()?).op else { return None };
        if let Messaging::Receive(receive) = &**first { Some(receive) } else { None }
    }

    pub(crate) fn find(&self, path: &Name) -> Option<NodeId> {
        (0..).zip(&self.nodes).find(|(_, node)| node.label.path == *path).map(|(id, _)| id)
    }
}

/// What trees refer to by name.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    pub schema: Arc<Schema>,
    pub actions: BTreeMap<Name, Arc<ActionDef>>,
    pub messages: BTreeMap<Name, Arc<MessageDef>>,
    pub subtrees: BTreeMap<Name, Arc<Tree>>,
    /// The names of all that any type offers.
    pub offers: BTreeSet<Name>,
    /// The built-in `go_to`.
    pub walk: Arc<ActionDef>,
    /// The built-in actions that move an NPC, which a declared action of the same name may hide.
    pub motions: Vec<Arc<ActionDef>>,
}
