//! Where a definition names a tag, an event, an argument, an id or a text. It goes by keys that mean the same in every
//! section, so a new section needs nothing here.

use world_model::expr::{Mention, Subject, mentions};
use world_model::{Diagnostic, Diagnostics, Name, Node};

/// A name in a definition.
pub(in crate::content) struct Use {
    pub(in crate::content) mention: Mention,
    node: Node,
    /// For an argument or its value in an event pattern: the events that the pattern hears.
    pub(super) events: Vec<Name>,
}

impl Use {
    pub(super) fn warn<'d>(&self, code: &str, message: String, diags: &'d mut Diagnostics) -> &'d mut Diagnostic {
        diags.warning(&self.node, code, message).within(&self.node, self.mention.bytes.clone())
    }
}

struct Walk<'s> {
    section: &'s str,
    found: Vec<Use>,
}

pub(in crate::content) fn uses_in(section: &str, definition: &Node) -> Vec<Use> {
    let mut walk = Walk { section, found: Vec::new() };
    walk.visit(definition, 0);
    // The braces in a line are Fluent's.
    walk.found
        .retain(|used| used.mention.subject != Subject::Unfilled || !["lines", "translations"].contains(&section));
    walk.found
}

impl Walk<'_> {
    /// Notes a name, or each of a list.
    fn names(&mut self, node: &Node, subject: &Subject, gives: bool, events: &[Name]) {
        for (node, text) in node.items().iter().filter_map(|item| Some((item, item.spelling()?))) {
            let mention = Mention { subject: subject.clone(), text: text.clone(), gives, bytes: 0..text.len() };
            self.found.push(Use { mention, node: node.clone(), events: events.into() });
        }
    }

    fn visit(&mut self, node: &Node, depth: usize) {
        let quoted = node.spelling().into_iter().flat_map(|text| mentions(text));
        self.found.extend(quoted.map(|mention| Use { mention, node: node.clone(), events: Vec::new() }));
        for child in node.children() {
            if node.is_map() {
                self.entry(child, node, depth);
            }
            self.visit(child, depth + 1);
        }
    }

    fn entry(&mut self, entry: &Node, map: &Node, depth: usize) {
        let is_template = self.section == "templates";
        match (entry.key().as_str(), self.section) {
            // Those are the situation's own, which no entity has.
            ("tags", "situations") if depth == 0 => {}
            ("tags", _) => self.names(entry, &Subject::Tag, is_template || map.get("spawn").is_some(), &[]),
            ("granted_by" | "noticed_by" | "avoided_by", _) => self.names(entry, &Subject::Tag, false, &[]),
            ("attrs", _) if is_template => {
                entry.children().iter().for_each(|value| self.names(value, &Subject::Value(value.key()), true, &[]));
            }
            ("event", _) => self.pattern(entry, map),
            ("until", "schedules") | ("unless", "stories") | ("gained" | "lost", "plots") => {
                self.names(entry, &Subject::Event, false, &[]);
            }
            ("args", "plots") if depth == 0 => {
                entry.children().iter().for_each(|id| self.names(id, &Subject::Entity, false, &[]));
            }
            // YAML reads the head of `if x: y` as a key.
            (key, _) if key.contains(['"', '\'']) => self.visit(&entry.key_node(), depth),
            _ => {}
        }
    }

    fn pattern(&mut self, event: &Node, map: &Node) {
        self.names(event, &Subject::Event, false, &[]);
        let events: Vec<_> = event.items().iter().filter_map(Node::spelling).cloned().collect();
        let Some(first) = events.first() else { return };
        let tested = map.entries_under("with");
        let bound = map.entries_under("bind").iter().chain(map.get("who")).cloned();
        for argument in bound.chain(tested.iter().map(Node::key_node)) {
            self.names(&argument, &Subject::Argument(first.clone()), false, &events);
        }
        tested.iter().for_each(|values| self.names(values, &Subject::Value(values.key()), false, &events));
    }
}
