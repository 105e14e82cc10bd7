//! Why a node failed. Nodes fail all the time, so this is put into words only when somebody is to read it.

use std::borrow::Cow;
use std::sync::Arc;

use crate::tree::{NodeId, Tree};

#[derive(Clone, Debug)]
pub(crate) struct NodeFailure {
    pub node: NodeId,
    /// It follows the node's own words, as in "`check: self.alarm` does not hold".
    pub reason: Cow<'static, str>,
    /// What happened in the tree that the node was running.
    pub within: Option<Box<(Arc<Tree>, NodeFailure)>>,
}

impl Default for NodeFailure {
    fn default() -> Self {
        Self::new(Tree::ROOT, "failed")
    }
}

impl NodeFailure {
    #[inline]
    pub fn new(node: NodeId, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { node, reason: reason.into(), within: None }
    }

    /// The reason, with that of each tree within.
    pub fn whole_reason(&self) -> Cow<'static, str> {
        match self.within.as_deref() {
            Some((tree, inner)) => format!("{}: {}", self.reason, inner.describe(tree)).into(),
            None => self.reason.clone(),
        }
    }

    pub fn describe(&self, tree: &Tree) -> String {
        let (label, reason) = (&tree.node(self.node).label, self.whole_reason());
        match &label.text {
            Some(text) => format!("`{}: {text}` {reason}", label.kind),
            None => format!("`{}` {reason}", label.kind),
        }
    }
}
