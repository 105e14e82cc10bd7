//! Taking lists and maps apart, and putting maps together.

use super::node::{Content, Node};

impl Node {
    /// A list's items or a map's entries. Anything else has none, and is no mistake.
    pub fn children(&self) -> &[Self] {
        if let Content::Map(children) | Content::List(children) = &self.content { children } else { &[] }
    }

    /// The entries of the map under `key`, for a look into what has a reader of its own to report mistakes.
    pub fn entries_under(&self, key: &str) -> &[Self] {
        self.get(key).filter(|map| map.is_map()).map_or(&[], Self::children)
    }

    /// A map of these entries, in this node's place.
    #[must_use]
    pub fn with_map(&self, entries: impl IntoIterator<Item = Self>) -> Self {
        self.with(Content::Map(entries.into_iter().collect()))
    }

    /// A text in this node's place.
    #[must_use]
    pub fn with_text(&self, text: &str) -> Self {
        self.with(Content::Text(text.into()))
    }
}
