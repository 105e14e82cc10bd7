use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Json;
use crate::base::{Name, OrdMap};
use crate::document::{Content, Node};

/// A world's definitions as written, by section and name: everything in content but entities and links. A clone
/// shares all that it has in common with the original.
#[derive(Clone, Debug, Default)]
pub struct Definitions(BTreeMap<String, OrdMap<Name, Node>>);

impl Definitions {
    /// In order of name, so that nothing depends on the order of posting.
    pub fn section(&self, section: &str) -> impl Iterator<Item = (&Name, &Node)> + use<'_> {
        self.0.get(section).into_iter().flatten()
    }

    pub fn get(&self, section: &str, name: &Name) -> Option<&Node> {
        self.0.get(section)?.get(name)
    }

    /// Returns the definition that this one replaces.
    pub fn insert(&mut self, section: &str, name: Name, node: Node) -> Option<Node> {
        self.0.entry(section.into()).or_default().insert(name, node)
    }

    pub fn remove(&mut self, section: &str, name: &Name) -> Option<Node> {
        let removed = self.0.get_mut(section)?.remove(name);
        self.0.retain(|_, entries| !entries.is_empty());
        removed
    }

    /// Puts or removes a definition. Its nodes have paths, but no lines and columns.
    pub fn set_json(&mut self, section: &str, name: &Name, json: Option<&Json>) {
        match json {
            Some(json) => self.insert(section, name.clone(), Node::from_json_at(json, &[section, name])),
            None => self.remove(section, name),
        };
    }

    /// Every definition, with its section and name.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Name, &Node)> {
        self.0.iter().flat_map(|(section, all)| all.iter().map(move |(name, node)| (section.as_str(), name, node)))
    }

    /// The sections and names of those that the other has not, or has otherwise, and of those that only it has.
    pub fn differences<'d>(&'d self, other: &'d Self) -> impl Iterator<Item = (&'d str, &'d Name)> {
        let own =
            self.all().filter(|(section, name, node)| !other.get(section, name).is_some_and(|its| same(node, its)));
        own.chain(other.all().filter(|(section, name, _)| self.get(section, name).is_none()))
            .map(|(s, name, _)| (s, name))
    }

    /// As one content document.
    pub fn to_json(&self) -> Json {
        let section = |entries: &OrdMap<Name, Node>| {
            entries.iter().map(|(name, node)| (name.to_string(), node.to_json())).collect()
        };
        Json::Object(self.0.iter().map(|(name, entries)| (name.clone(), Json::Object(section(entries)))).collect())
    }

    /// The reverse of `to_json`.
    pub fn from_json(json: &Json) -> Self {
        let mut definitions = Self::default();
        for (section, entries) in json.as_object().into_iter().flatten() {
            for (name, json) in entries.as_object().into_iter().flatten() {
                definitions.set_json(section, &name.as_str().into(), Some(json));
            }
        }
        definitions
    }
}

/// As text, since the order of keys counts.
fn same(one: &Node, other: &Node) -> bool {
    let text = |node: &Node| node.to_json().to_string();
    matches!((&one.content, &other.content), (Content::Map(one), Content::Map(other)) if Arc::ptr_eq(one, other))
        || text(one) == text(other)
}
