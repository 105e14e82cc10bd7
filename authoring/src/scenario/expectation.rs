//! What a scenario expects, as written.

use std::sync::LazyLock;

use world_model::document::Keys;
use world_model::{Diagnostics, Node};

use super::keys::ExpectationKeys;
use super::pattern::read_count;

#[derive(Clone)]
pub(super) struct Expectation {
    /// A condition, or a pattern.
    pub(super) node: Node,
    pub(super) subject: Subject,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Condition,
    /// From the least to the most running scenes fit the pattern.
    Scenes(usize, usize),
    Events(usize, usize),
    /// One NPC's open actions; the node's key is its id.
    Doing,
    Assignment,
    Cast,
}

static KEYS: LazyLock<Vec<&str>> = LazyLock::new(ExpectationKeys::names);

impl Expectation {
    /// One or a list of them. A map may hold several.
    pub(super) fn read_all(node: &Node, diags: &mut Diagnostics) -> Vec<Self> {
        let mut all = Vec::new();
        if node.items().is_empty() {
            node.expected::<()>("an expectation", "ada.coin == 3", diags);
        }
        for item in node.items() {
            if !item.is_map() || item.children().is_empty() {
                all.extend(item.text(diags).map(|_| Self { node: item.clone(), subject: Subject::Condition }));
                continue;
            }
            let mut fields = item.fields(diags);
            for (key, node) in KEYS.iter().copied().filter_map(|key| Some((key, fields.nullable(key)?))) {
                Self::read(key, node, &mut all, diags);
            }
            fields.finish(diags);
        }
        all
    }

    fn read(key: &str, node: &Node, all: &mut Vec<Self>, diags: &mut Diagnostics) {
        let is_counted = !["doing", "assignment", "cast"].contains(&key);
        if !node.is_map() && (!is_counted || node.spelling().is_none()) {
            node.expected::<()>(
                if is_counted { "a name or a pattern" } else { "a map" },
                "{situation: pub_brawl}",
                diags,
            );
            return;
        }
        let (counts, pattern) = if node.is_map() && !key.starts_with("no_") {
            node.split(&["count"])
        } else {
            (node.clone(), node.clone())
        };
        let (least, most) = match counts.get("count").filter(|_| is_counted) {
            _ if key.starts_with("no_") => (0, 0),
            Some(count) => read_count(count, diags).unwrap_or_default(),
            None => (1, usize::MAX),
        };
        let mut add = |node: &Node, subject| all.push(Self { node: node.clone(), subject });
        match key {
            "scene" | "no_scene" if !node.is_map() => {
                add(&node.with_map([node.keyed("situation")]), Subject::Scenes(least, most))
            }
            "scene" | "no_scene" => add(&pattern, Subject::Scenes(least, most)),
            "event" | "no_event" => add(&pattern, Subject::Events(least, most)),
            "doing" => node.children().iter().for_each(|npc| add(npc, Subject::Doing)),
            "assignment" => add(node, Subject::Assignment),
            _ => add(node, Subject::Cast),
        }
    }
}
