//! The `types` section: what a place or an object offers to those who use it.

use std::sync::Arc;

use world_model::{Diagnostics, EntityId, Eval, Fields, Formula, Name, Node, Reads, Scope, Type, Value, World};

use super::SubBrain;
use crate::tree::{NodeId, Op, Reader, Tree, Vocabulary};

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

fn read_capacity(fields: &mut Fields, diags: &mut Diagnostics) -> Option<usize> {
    fields.get("capacity")?.whole(0, 1_000_000, diags).map(|capacity| capacity as usize)
}

impl Offer {
    /// What a door on a route offers.
    pub const PASS: &str = "pass";
    const OBJECT: usize = 1;

    fn read(name: Name, node: &Node, reader: Reader) -> Self {
        let mut fields = node.fields(reader.diags);
        let when = fields.get("when").map(|n| reader.scope.conjunction(n, reader.diags));
        let capacity = read_capacity(&mut fields, reader.diags);
        // The way to a door is part of the walk that it lies on.
        let walks = fields.get("walk").and_then(|n| n.bool(reader.diags)).unwrap_or(name.as_str() != Self::PASS);
        let run = fields.require("run");
        fields.finish(reader.diags);
        let tree = if walks { reader.read_at(Self::OBJECT, run) } else { reader.read(run) };
        Self { name, when, capacity, tree: Arc::new(tree) }
    }

    /// The node that walks to the object, if the user walks there first.
    pub fn walk(tree: &Tree) -> Option<NodeId> {
        let root = tree.node(Tree::ROOT);
        matches!(root.op, Op::Visit(_)).then(|| root.children[0])
    }

    pub fn is_open_to(&self, world: &World, user: EntityId, object: EntityId, reads: &mut Reads) -> bool {
        let frame = [user, object].map(Value::Entity);
        self.when.as_ref().is_none_or(|when| Eval::new(world, &frame).recording(reads).holds(when))
    }
}

impl ObjectType {
    pub(super) fn offer_names(node: &Node) -> Vec<Name> {
        let offers = node.get("offers").map(|offers| offers.entries(&mut Diagnostics::default()));
        offers.into_iter().flatten().map(Node::key).collect()
    }

    pub(super) fn read(
        name: &Name,
        node: &Node,
        scope: &Scope,
        vocabulary: &Vocabulary,
        diags: &mut Diagnostics,
    ) -> Self {
        let (mut fields, params) = (node.fields(diags), [("object".into(), Type::Entity)]);
        let mut offers = Vec::new();
        for entry in fields.entries("offers", diags) {
            for (index, variant) in entry.items().iter().enumerate() {
                let key = format!("types/{name}/offers/{}/{index}", entry.key());
                offers.push(Offer::read(entry.key(), variant, Reader::new(&key, scope, &params, vocabulary, diags)));
            }
        }
        let [on_enter, on_leave] = ["on_enter", "on_leave"].map(|key| {
            let reader = Reader::new(&format!("types/{name}/{key}"), scope, &params, vocabulary, diags).instant();
            Some(Arc::new(reader.read(Some(fields.get(key)?))))
        });
        let brain = fields.get("brain").map(|node| {
            let tree = Reader::new(&format!("types/{name}/brain"), scope, &[], vocabulary, diags).read(Some(node));
            Arc::new(SubBrain::of_type(Arc::new(tree)))
        });
        let capacity = read_capacity(&mut fields, diags);
        fields.finish(diags);
        Self { offers, capacity, on_enter, on_leave, brain }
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
