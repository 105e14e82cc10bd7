//! A request's changes, all checked before any applies.

use std::sync::Arc;

use world_model::{Change, Diagnostics, Node, Schema};

/// More than a frame has. A change takes many times the memory of its text, so any beyond these are read twice instead.
const KEPT: usize = 5_000;

pub(crate) struct Changes<'n> {
    first: Vec<Change>,
    rest: &'n [Node],
    schema: Arc<Schema>,
}

impl<'n> Changes<'n> {
    pub(crate) fn read(nodes: &'n [Node], schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let (kept, rest) = nodes.split_at(nodes.len().min(KEPT));
        let mut first = Vec::with_capacity(kept.len());
        first.extend(kept.iter().filter_map(|node| Change::read(node, schema, diags)));
        rest.iter().for_each(|node| drop(Change::read(node, schema, diags)));
        Self { first, rest, schema: schema.clone() }
    }

    /// One for each node, if none had a mistake.
    pub(crate) fn into_each(self) -> impl Iterator<Item = Change> {
        let again = move |node| Change::read(node, &self.schema, &mut Diagnostics::default());
        self.first.into_iter().chain(self.rest.iter().filter_map(again))
    }
}
