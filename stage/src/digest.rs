use world_model::Node;
use world_model::base::mix;
use world_model::document::Content;

/// Equal for bodies that say the same, however they are spaced, ordered or spelt.
pub(crate) fn digest(node: &Node) -> u64 {
    match &node.content {
        Content::Null => 0,
        Content::Number(number, _) => mix(1, number.to_bits()),
        Content::Bool(value, _) => mix(2, u64::from(*value)),
        Content::Text(text) => text.digest(),
        Content::List(items) => items.iter().fold(3, |all, item| mix(all, digest(item))),
        Content::Row(_) => digest(&node.unpacked()),
        Content::Map(entries) => {
            entries.iter().fold(4, |all: u64, entry| all.wrapping_add(mix(entry.key().digest(), digest(entry))))
        }
    }
}
