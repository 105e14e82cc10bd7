//! What an edit of content means to brains that are waiting, so that it need wake no others.

use std::collections::BTreeSet;

use world_model::document::Content;
use world_model::{Definitions, Name, Node};

/// The sections whose names stand in expressions.
const DECLARATIONS: [&str; 4] = ["attributes", "variables", "link_types", "conditions"];
/// The sections that say when an NPC takes something up. A running tree keeps the edition that it began with.
const CHOICES: [&str; 6] = ["schedules", "tasks", "brains", "types", "routes", "goals"];

/// The definitions that may decide otherwise after an edit: those that it changed, and those that use them.
#[derive(Default)]
pub(crate) struct Edit<'d> {
    affected: BTreeSet<(&'d str, &'d Name)>,
}

/// All of a definition but the tree of a task or a sub-brain, which is looked up whenever it is started.
fn deciding<'n>(section: &str, node: &'n Node) -> Vec<&'n Node> {
    match &node.content {
        Content::Map(keys) if ["tasks", "brains"].contains(&section) => {
            keys.iter().filter(|entry| entry.key() != "run").collect()
        }
        _ => vec![node],
    }
}

fn mentions(node: &Node, words: &BTreeSet<&str>) -> bool {
    let has_word = |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| words.contains(word));
    match &node.content {
        Content::Text(text) => has_word(text),
        Content::List(items) => items.iter().any(|item| mentions(item, words)),
        Content::Map(entries) => entries.iter().any(|entry| has_word(&entry.key()) || mentions(entry, words)),
        _ => false,
    }
}

impl<'d> Edit<'d> {
    pub fn between(before: &'d Definitions, after: &'d Definitions) -> Self {
        let (mut edit, mut words) = (Self::default(), BTreeSet::new());
        for (section, name) in before.differences(after) {
            let text =
                |node| Vec::from_iter(deciding(section, node).iter().map(|n| (n.key(), n.to_json().to_string())));
            if before.get(section, name).map(text) != after.get(section, name).map(text) {
                edit.affected.insert((section, name));
            }
            match section {
                "routes" => words.insert("travel_time"),
                "ground" => words.insert("travel_time") | words.insert("sees") | words.insert("spots"),
                "fuzzy" | "influence_maps" => words.insert(name.as_str()),
                "schedules" => words.insert("free_for"),
                _ => (DECLARATIONS.contains(&section) || section == "messages") && words.insert(name.as_str()),
            };
        }
        let mut known = 0;
        while std::mem::replace(&mut known, words.len()) < known {
            let users = after.all().filter(|(section, ..)| *section == "conditions" || CHOICES.contains(section));
            for (section, name, node) in users {
                if deciding(section, node).iter().any(|part| mentions(part, &words)) {
                    edit.affected.insert((section, name));
                    words.extend((section == "conditions").then_some(name.as_str()));
                }
            }
        }
        edit.affected.retain(|(section, _)| ["settings", "ground"].contains(section) || CHOICES.contains(section));
        edit
    }

    pub fn is_empty(&self) -> bool {
        self.affected.is_empty()
    }

    pub fn affects(&self, section: &str, name: &Name) -> bool {
        self.affected.contains(&(section, name))
    }

    pub fn affects_any(&self, section: &str) -> bool {
        self.affected.iter().any(|(other, _)| *other == section)
    }
}
