//! A request's changes, all checked before any applies.

use std::sync::Arc;

use world_model::document::Content;
use world_model::{Cause, Change, Diagnostics, EntitySet, Name, Node, Notice, Schema, World};

/// More than a frame has. A change takes many times the memory of its text, so any beyond these are read twice instead.
const KEPT: usize = 5_000;

pub(crate) struct Changes<'n> {
    nodes: &'n [Node],
    /// The first of those that are not moves.
    kept: Vec<Change>,
    schema: Arc<Schema>,
    /// Those who are no longer where the sender has them, so that its positions for them are out of date.
    pub(crate) moved_meanwhile: EntitySet,
}

fn moved_meanwhile(id: &Name) -> Notice {
    let message = format!("`{id}` has been moved or released since the last step's reply, so its `pos` is left out");
    Notice::new("moved_meanwhile", message)
}

impl<'n> Changes<'n> {
    pub(crate) fn read(nodes: &'n [Node], schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let others = nodes.iter().filter(|node| !matches!(node.content, Content::Move(_)));
        let mut changes = others.filter_map(|node| Change::read(node, schema, diags));
        let kept = changes.by_ref().take(KEPT).collect();
        changes.for_each(drop);
        Self { nodes, kept, schema: schema.clone(), moved_meanwhile: EntitySet::default() }
    }

    /// Those whom an `update` or a `put` gives `embodied: true`.
    pub(crate) fn embodied(&self, world: &World) -> EntitySet {
        let embodied = |entity: &Node| {
            entity.get("embodied")?.bool(&mut Diagnostics::default()).filter(|embodied| *embodied)?;
            world.find(&entity.get("id")?.name(&mut Diagnostics::default())?)
        };
        self.nodes.iter().filter_map(|node| embodied(node.get("entity").unwrap_or(node))).collect()
    }

    /// Applies each as its outcome is taken. None may have had a mistake.
    pub(crate) fn apply(self, world: &mut World, cause: &Cause) -> impl Iterator<Item = Result<(), Notice>> {
        // No change gives an id another number, so they can all be looked up first.
        let moves = self
            .nodes
            .iter()
            .filter_map(|node| if let Content::Move(change) = &node.content { Some(change.id()) } else { None });
        let (mut movers, mut kept) = (world.numbers(&moves.collect::<Vec<_>>()).into_iter(), self.kept.into_iter());
        self.nodes.iter().map(move |node| {
            let read = || Change::read(node, &self.schema, &mut Diagnostics::default());
            let change = match &node.content {
                Content::Move(change) => match movers.next() {
                    Some(mover) if world.exists(mover) && !self.moved_meanwhile.contains(mover) => {
                        world.place(mover, Some(change.pos));
                        return Ok(());
                    }
                    _ => read(),
                },
                _ => kept.next().or_else(read),
            };
            match change {
                Some(Change::Update(mut update))
                    if update.pos.is_some()
                        && update.embodied.is_none()
                        && world.find(&update.id).is_some_and(|entity| self.moved_meanwhile.contains(entity)) =>
                {
                    let notice = moved_meanwhile(&update.id);
                    update.pos = None;
                    Change::Update(update).apply(world, cause).and(Err(notice))
                }
                change => change.map_or(Ok(()), |change| change.apply(world, cause)),
            }
        })
    }
}
