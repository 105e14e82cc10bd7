//! `extends` and `abstract`: a definition that is another with some keys merged in.
//!
//! Merged nodes keep their own places, so a diagnostic points at the file that holds the mistake.

use super::Definitions;
use crate::base::Name;
use crate::document::{Content, Diagnostics, Node};

const MOST_BASES: usize = 32;
/// The keys whose lists add to the base's.
const ADDED: [&str; 4] = ["where", "tags", "keep", "effects"];
/// The keys that map the writer's own names to something, and whether that is merged in turn. A tree never is.
const NAMED: [(&str, bool); 8] = [
    ("roles", true),
    ("outcomes", true),
    ("play", false),
    ("cleanup", false),
    ("variables", false),
    ("marks", false),
    ("pin", false),
    ("set", false),
];

impl Definitions {
    /// A situation with its bases merged in. `None` if there is no such situation, or its bases have a mistake.
    pub fn situation(&self, name: &Name, diags: &mut Diagnostics) -> Option<Node> {
        let mut chain = vec![(name.clone(), self.get("situations", name)?)];
        while let Some(written) = chain[chain.len() - 1].1.get("extends").filter(|node| !node.is_null()) {
            let base = written.name(diags)?;
            let Some(node) = self.get("situations", &base) else {
                diags.unknown(written, "situation", &base, self.section("situations").map(|(name, _)| name));
                return None;
            };
            if chain.iter().any(|(other, _)| *other == base) {
                diags.error(written, "cycle", format!("`{base}` extends itself")).hint("remove one `extends`");
                return None;
            }
            if chain.len() > MOST_BASES {
                diags.error(written, "too_large", format!("this has more than {MOST_BASES} bases")).hint("merge some");
                return None;
            }
            chain.push((base, node));
        }
        let inherited =
            |base: Node| base.with_map(base.children().iter().filter(|entry| entry.key() != "abstract").cloned());
        chain
            .into_iter()
            .rev()
            .map(|(_, node)| node.clone())
            .reduce(|base, own| merged(&inherited(base), &own, merged_key))
    }
}

/// The entries of both maps, the base's first. `both` gives those that both have.
fn merged(base: &Node, own: &Node, both: impl Fn(&Node, &Node) -> Node) -> Node {
    if !base.is_map() || !own.is_map() {
        return own.clone();
    }
    let kept =
        base.children().iter().map(|entry| own.get(&entry.key()).map_or(entry.clone(), |other| both(entry, other)));
    own.with_map(kept.chain(own.children().iter().filter(|entry| base.get(&entry.key()).is_none()).cloned()))
}

fn merged_key(base: &Node, own: &Node) -> Node {
    let key = own.key();
    match NAMED.iter().find(|(named, _)| key == *named) {
        _ if own.is_null() => own.clone(),
        // A role that is only named, with nothing after it, changes nothing.
        Some((_, true)) => {
            merged(base, own, |base, own| if own.is_null() { base.clone() } else { merged(base, own, merged_key) })
        }
        Some((_, false)) => merged(base, own, |_, own| own.clone()),
        None if ADDED.contains(&key.as_str()) => {
            own.with(Content::List(base.items().iter().chain(own.items()).cloned().collect()))
        }
        None if key == "phases" => merged_phases(base, own),
        None => merged(base, own, merged_key),
    }
}

fn merged_phases(base: &Node, own: &Node) -> Node {
    let name = |phase: &Node| phase.get("name").and_then(Node::spelling).cloned();
    let mut phases = base.items().to_vec();
    for phase in own.items() {
        match phases.iter_mut().find(|other| name(phase).is_some() && name(other) == name(phase)) {
            Some(namesake) => *namesake = merged(namesake, phase, merged_key),
            None => phases.push(phase.clone()),
        }
    }
    own.with(Content::List(phases.into()))
}
