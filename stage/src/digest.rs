use world_model::base::mix;
use world_model::document::Content;
use world_model::{Name, Node};

/// Equal for bodies that say the same, however they are spaced, ordered or spelt.
pub(crate) fn digest(node: &Node) -> u64 {
    match &node.content {
        Content::Null => 0,
        Content::Number(value, _) => number(value),
        Content::Bool(value, _) => mix(2, u64::from(*value)),
        Content::Text(text) => text.digest(),
        Content::List(items) => list(items.iter().map(digest)),
        Content::Row(_) => digest(&node.unpacked()),
        Content::Map(entries) => map(entries.iter().map(|entry| (entry.key().digest(), digest(entry)))),
        Content::Move(change) => {
            let pos = list(change.coordinates().iter().map(number));
            let entries = [("kind", Name::digest_of("update")), ("id", Name::digest_of(change.id())), ("pos", pos)];
            map(entries.into_iter().map(|(key, value)| (Name::digest_of(key), value)))
        }
    }
}

fn number(value: &f64) -> u64 {
    mix(1, value.to_bits())
}

fn list(items: impl Iterator<Item = u64>) -> u64 {
    items.fold(3, mix)
}

fn map(entries: impl Iterator<Item = (u64, u64)>) -> u64 {
    entries.fold(4, |all: u64, (key, value)| all.wrapping_add(mix(key, value)))
}
