use std::collections::BTreeMap;

use crate::Json;
use crate::base::Name;
use crate::document::Node;

/// A world's definitions as written, by section and name: everything in content but entities and links.
#[derive(Clone, Debug, Default)]
pub struct Definitions(BTreeMap<String, BTreeMap<Name, Node>>);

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

    /// As one content document.
    pub fn to_json(&self) -> Json {
        let section = |entries: &BTreeMap<Name, Node>| {
            entries.iter().map(|(name, node)| (name.to_string(), node.to_json())).collect()
        };
        Json::Object(self.0.iter().map(|(name, entries)| (name.clone(), Json::Object(section(entries)))).collect())
    }

    /// The reverse of `to_json`. The nodes have paths, but no lines and columns.
    pub fn from_json(json: &Json) -> Self {
        let mut definitions = Self::default();
        for (section, entries) in json.as_object().into_iter().flatten() {
            for (name, json) in entries.as_object().into_iter().flatten() {
                definitions.insert(section, name.as_str().into(), Node::from_json_at(json, &[section, name]));
            }
        }
        definitions
    }
}
