//! Taking documents apart and putting them together.

use world_model::Node;
use world_model::document::Content;

pub(super) fn children(node: &Node) -> &[Node] {
    if let Content::Map(children) | Content::List(children) = &node.content { children } else { &[] }
}

/// A map of these entries, in the place of `node`.
pub(super) fn map_of(node: &Node, entries: impl IntoIterator<Item = Node>) -> Node {
    node.with(Content::Map(entries.into_iter().collect()))
}
