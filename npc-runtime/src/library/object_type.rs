//! The `types` section: what a place or an object offers to those who use it.

use std::sync::Arc;

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Flag, Many, Named, Whole};
use world_model::{Diagnostics, EntityId, Eval, Formula, Name, Node, Reads, Type, Value, World};

use super::SubBrain;
use crate::tree::{NodeId, NodeOp, NodeReader, Tree, TreeForm, Vocabulary, Walking};

world_model::keys! {
    pub struct ObjectTypeKeys {
        /// What NPCs can ask for with `use`. A list gives variants, and the first that is open serves.
        offers: Named<Many<OfferKeys<'n>>>,
        /// How many may use one such object at once.
        capacity: Capacity,
        /// A tree that takes no time, run when a user comes.
        on_enter: TreeForm,
        /// A tree that takes no time, run when a user goes.
        on_leave: TreeForm,
        /// A tree that the object itself runs, again and again.
        brain: TreeForm,
    }

    pub struct OfferKeys {
        /// The user's tree, in which `object` is this place or thing.
        run!: TreeForm,
        /// To whom it is open.
        when: Conditions,
        /// How many may use this variant at once.
        capacity: Capacity,
        /// Whether the user first walks to the object. Default true.
        walk: Flag,
    }
}

type Capacity = Whole<0, 1_000_000>;

/// One way of serving a request. Its variables start with `self`, the user, and `object`.
#[derive(Debug)]
pub(crate) struct Offer {
    pub name: Name,
    when: Option<Formula>,
    pub capacity: Option<usize>,
    pub tree: Arc<Tree>,
}

#[derive(Debug)]
pub(crate) struct ObjectType {
    /// Those of one name are tried in the order written.
    offers: Vec<Offer>,
    /// How many may use one such object at once, for anything.
    pub capacity: Option<usize>,
    pub on_enter: Option<Arc<Tree>>,
    pub on_leave: Option<Arc<Tree>>,
    pub brain: Option<Arc<SubBrain>>,
}

impl Offer {
    /// What a door on a route offers.
    pub const PASS: &str = "pass";
    const OBJECT: usize = 1;

    fn read(name: Name, node: &Node, reader: NodeReader) -> Self {
        let OfferKeys { run, when, capacity, walk, .. } = Keys::of(node, reader.diags);
        let (when, capacity) = (when.map(|n| reader.scope.conjunction(n, reader.diags)), capacity.map(|n| n as usize));
        // The way to a door is part of the walk that it lies on.
        let walks = walk.unwrap_or(name.as_str() != Self::PASS);
        let tree = if walks { reader.read_at(Self::OBJECT, run) } else { reader.read(run) };
        Self { name, when, capacity, tree: Arc::new(tree) }
    }

    /// The node that walks to the object, if the user walks there first.
    pub fn walk(tree: &Tree) -> Option<NodeId> {
        let root = tree.node(Tree::ROOT);
        matches!(root.op, NodeOp::Walking(Walking::Visit(_))).then(|| root.children[0])
    }

    pub fn is_open_to(&self, world: &World, user: EntityId, object: EntityId, reads: &mut Reads) -> bool {
        let frame = [user, object].map(Value::Entity);
        self.when.as_ref().is_none_or(|when| Eval::new(world, &frame).recording(reads).holds(when))
    }
}

impl ObjectType {
    pub(super) fn read(name: &Name, node: &Node, vocabulary: &Vocabulary, diags: &mut Diagnostics) -> Self {
        let (keys, params) = (ObjectTypeKeys::of(node, diags), [("object".into(), Type::Entity)]);
        let mut offers = Vec::new();
        for entry in keys.offers {
            for (index, variant) in entry.items().iter().enumerate() {
                let key = format!("types/{name}/offers/{}/{index}", entry.key());
                offers.push(Offer::read(entry.key(), variant, NodeReader::new(&key, &params, vocabulary, diags)));
            }
        }
        let [on_enter, on_leave] = [("on_enter", keys.on_enter), ("on_leave", keys.on_leave)].map(|(key, tree)| {
            let reader = NodeReader::new(&format!("types/{name}/{key}"), &params, vocabulary, diags).instant();
            Some(Arc::new(reader.read(Some(tree?))))
        });
        let brain = keys.brain.map(|node| {
            let tree = NodeReader::new(&format!("types/{name}/brain"), &[], vocabulary, diags).read(Some(node));
            Arc::new(SubBrain::of_type(Arc::new(tree)))
        });
        Self { offers, capacity: keys.capacity.map(|n| n as usize), on_enter, on_leave, brain }
    }

    pub fn offers<'t>(&'t self, name: &str) -> impl Iterator<Item = &'t Offer> {
        self.offers.iter().filter(move |offer| offer.name.as_str() == name)
    }

    pub fn variant(&self, key: &Name) -> Option<&Offer> {
        self.offers.iter().find(|offer| offer.tree.key() == key)
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        let (offers, brain) = (self.offers.iter().map(|offer| &offer.tree), self.brain.iter().map(|brain| &brain.tree));
        offers.chain(brain).chain(&self.on_enter).chain(&self.on_leave)
    }
}
