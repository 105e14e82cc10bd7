//! The `brains` section: layers of behaviour above daily life.

use std::sync::Arc;

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Many, Whole, Word};
use world_model::{Diagnostics, Formula, Name, Node};

use crate::tree::{NodeReader, ReceiveForm, Tree, TreeForm, Vocabulary};

world_model::keys! {
    pub struct SubBrainKeys {
        /// The tree to run.
        run!: TreeForm,
        /// Above 50, it takes the NPC out of scenes. Default 10.
        priority: Whole<1, 1_000_000> = SubBrain::USUAL,
        /// It wants to run only while this holds.
        when: Conditions,
        /// Each such message starts it once.
        on: ReceiveForm<'n>,
        /// Tags. An NPC with any of them has this without listing it.
        granted_by: Many<Word>,
    }
}

#[derive(Debug)]
pub(crate) struct SubBrain {
    pub name: Name,
    pub priority: i64,
    pub when: Option<Formula>,
    /// Whether a message starts it. Its tree then begins by receiving that message.
    pub on_message: bool,
    pub granted_by: Vec<Name>,
    pub tree: Arc<Tree>,
}

impl SubBrain {
    /// Where scenes stand among sub-brains. Schedules stand at 0.
    const SCENES: i64 = 50;
    const USUAL: i64 = 10;

    pub(super) fn read(name: &Name, node: &Node, vocabulary: &Vocabulary, diags: &mut Diagnostics) -> Self {
        let SubBrainKeys { run, priority, when, on, granted_by, .. } = Keys::of(node, diags);
        let when = when.map(|n| super::scope_of_self(&vocabulary.schema).conjunction(n, diags));
        let reader = NodeReader::new(&format!("brains/{name}"), &[], vocabulary, diags);
        let tree = match on {
            Some(message) => reader.read_on(message, run),
            None => reader.read(run),
        };
        Self { name: name.clone(), priority, when, on_message: on.is_some(), granted_by, tree: Arc::new(tree) }
    }

    /// The brain of a place or object, which always wants to run.
    pub(super) fn of_type(tree: Arc<Tree>) -> Self {
        let name = tree.key().clone();
        Self { name, priority: Self::USUAL, when: None, on_message: false, granted_by: Vec::new(), tree }
    }

    pub fn is_above_scenes(&self) -> bool {
        self.priority > Self::SCENES
    }
}
