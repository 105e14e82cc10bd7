//! A request's changes, all checked before any applies.

use std::sync::Arc;

use world_model::document::Content;
use world_model::{Cause, Change, Diagnostics, EntityId, Node, Notice, Schema, World};

/// More than a frame has. A change takes many times the memory of its text, so any beyond these are read twice instead.
const KEPT: usize = 5_000;

pub(crate) struct Changes<'n> {
    nodes: &'n [Node],
    /// The first of those that are not moves.
    kept: Vec<Change>,
    schema: Arc<Schema>,
}

impl<'n> Changes<'n> {
    pub(crate) fn read(nodes: &'n [Node], schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let others = nodes.iter().filter(|node| !matches!(node.content, Content::Move(_)));
        let mut changes = others.filter_map(|node| Change::read(node, schema, diags));
        let kept = changes.by_ref().take(KEPT).collect();
        changes.for_each(drop);
        Self { nodes, kept, schema: schema.clone() }
    }

    /// Applies each as its outcome is taken. None may have had a mistake.
    pub(crate) fn apply(self, world: &mut World, cause: &Cause) -> impl Iterator<Item = Result<(), Notice>> {
        // In a loop of their own, the lookups wait for memory side by side. No change gives an id another number.
        let mover = |node: &Node| match &node.content {
            Content::Move(change) => world.number(&change.id).unwrap_or_default(),
            _ => EntityId::NOBODY,
        };
        let (movers, mut kept): (Vec<_>, _) = (self.nodes.iter().map(mover).collect(), self.kept.into_iter());
        self.nodes.iter().zip(movers).map(move |(node, mover)| {
            let read = || Change::read(node, &self.schema, &mut Diagnostics::default());
            let change = match &node.content {
                Content::Move(change) if world.exists(mover) => {
                    world.place(mover, Some(change.pos));
                    return Ok(());
                }
                Content::Move(_) => read(),
                _ => kept.next().or_else(read),
            };
            change.map_or(Ok(()), |change| change.apply(world, cause))
        })
    }
}
