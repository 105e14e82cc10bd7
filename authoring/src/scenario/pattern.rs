//! Matching a reply against the parts of it that a scenario cares about.

use std::collections::BTreeMap;

use world_model::document::Content;
use world_model::{Diagnostics, Json, Name, Node};

/// What each `$name` stands for.
pub(super) type Captures = BTreeMap<Name, Json>;

/// How many there may be, from the least to the most.
pub(super) fn read_count(node: &Node, diags: &mut Diagnostics) -> Option<(usize, usize)> {
    let mut whole = |node: &Node| node.whole(0, 1 << 40, diags).map(|count| count as usize);
    match node.items() {
        [count] => whole(count).map(|count| (count, count)),
        [least, most] => Some((whole(least)?, whole(most)?)),
        _ => node.expected("a count, or the least and the most", "[1, 3]", diags),
    }
}

/// The name in `$name`.
pub(super) fn capture_name(node: &Node) -> Option<Name> {
    let name = node.spelling()?.strip_prefix('$')?;
    (name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
        .then(|| name.into())
}

/// Whether `found` fits `pattern`. Only if it does are new names added to `captures`.
pub(super) fn matches(pattern: &Node, found: &Json, captures: &mut Captures) -> bool {
    let mut matcher = Matcher { known: captures, new: Vec::new() };
    let matched = matcher.value(pattern, found);
    let new = matcher.new;
    if matched {
        captures.extend(new);
    }
    matched
}

struct Matcher<'a> {
    known: &'a Captures,
    new: Vec<(Name, Json)>,
}

impl Matcher<'_> {
    /// Keeps what `attempt` captures only if it succeeds.
    fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.new.len();
        let matched = attempt(self);
        if !matched {
            self.new.truncate(before);
        }
        matched
    }

    fn value(&mut self, pattern: &Node, found: &Json) -> bool {
        if let Some(name) = capture_name(pattern) {
            return self.capture(name, found);
        }
        match (&pattern.content, found) {
            (Content::Map(entries), _) => entries.iter().all(|entry| self.entry(entry, found)),
            (Content::List(items), Json::Array(found)) if is_position(found) => {
                items.len() == found.len() && items.iter().zip(found).all(|(item, found)| self.value(item, found))
            }
            (Content::List(items), Json::Array(found)) => items.len() == found.len() && self.includes(items, found),
            (Content::List(items), _) => matches!(&items[..], [only] if self.value(only, found)),
            (_, Json::Array(found)) => found.iter().any(|found| self.value(pattern, found)),
            (Content::Null, _) => found.is_null(),
            (Content::Number(number, _), Json::Number(found)) => {
                found.as_f64().is_some_and(|found| is_close(*number, found))
            }
            (Content::Bool(value, _), Json::Bool(found)) => value == found,
            (_, found) => {
                found.as_str().is_some_and(|found| pattern.spelling().is_some_and(|text| text.as_str() == found))
            }
        }
    }

    fn entry(&mut self, entry: &Node, found: &Json) -> bool {
        let key = entry.key();
        let items = found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice);
        match (found.get(key.as_str()), key.as_str()) {
            (Some(found), _) => self.value(entry, found),
            (None, "not") => !self.attempt(|matcher| matcher.value(entry, found)),
            (None, "includes") => self.includes(entry.items(), items),
            (None, "count") if found.is_array() => {
                let count = read_count(entry, &mut Diagnostics::default());
                count.is_some_and(|(least, most)| (least..=most).contains(&items.len()))
            }
            (None, _) if found.is_array() => {
                items.iter().any(|item| self.attempt(|matcher| matcher.entry(entry, item)))
            }
            (None, _) => entry.is_null(),
        }
    }

    fn capture(&mut self, name: Name, found: &Json) -> bool {
        let found = match found.as_array().map(Vec::as_slice) {
            Some([only]) => only,
            _ => found,
        };
        let new = self.new.iter().find(|(known, _)| *known == name).map(|(_, value)| value);
        match (new.or(self.known.get(&name)), found) {
            (Some(Json::Array(known)), Json::Array(found)) => {
                known.len() == found.len() && known.iter().all(|item| found.contains(item))
            }
            (Some(known), Json::Array(found)) => found.contains(known),
            (Some(Json::Array(known)), _) => known[..] == [found.clone()],
            (Some(known), _) => known == found,
            (None, _) => {
                self.new.push((name, found.clone()));
                true
            }
        }
    }

    /// Whether each pattern has an item of its own.
    fn includes(&mut self, patterns: &[Node], items: &[Json]) -> bool {
        // Plain values go first: each has one item to take, so the search hardly ever has to go back.
        let mut patterns: Vec<_> = patterns.iter().collect();
        patterns.sort_by_key(|pattern| pattern.spelling().is_none() || capture_name(pattern).is_some());
        self.assign(&patterns, &mut items.iter().collect(), &mut 100_000)
    }

    fn assign(&mut self, patterns: &[&Node], free: &mut Vec<&Json>, tries: &mut u32) -> bool {
        let Some((pattern, rest)) = patterns.split_first() else { return true };
        for index in 0..free.len() {
            *tries = tries.saturating_sub(1);
            let item = free.remove(index);
            if *tries > 0 && self.attempt(|matcher| matcher.value(pattern, item) && matcher.assign(rest, free, tries)) {
                return true;
            }
            free.insert(index, item);
        }
        false
    }
}

/// Numbers in a list are coordinates, whose order matters.
fn is_position(items: &[Json]) -> bool {
    items.iter().all(Json::is_number)
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(1.0)
}

/// `node` with each `$name` in it filled in. An unknown one is reported.
pub(super) fn substitute(node: &Node, captures: &Captures, diags: &mut Diagnostics) -> Node {
    let mut each = |children: &[Node]| children.iter().map(|child| substitute(child, captures, diags)).collect();
    match (&node.content, capture_name(node)) {
        (Content::List(items), _) => node.with(Content::List(each(items))),
        (Content::Map(entries), _) => {
            let entries: Vec<Node> = each(entries).to_vec();
            let keyed = entries.iter().map(|entry| match capture_name(&entry.key_node()) {
                Some(_) => entry.keyed(substitute(&entry.key_node(), captures, diags).spelling().map_or("", |key| key)),
                None => entry.clone(),
            });
            node.with_map(keyed)
        }
        (_, Some(name)) => match captures.get(&name) {
            Some(json) => node.with(Node::from_json(json).content),
            None => {
                let hint = format!("capture `${name}` in an earlier expectation, or `remember` it");
                diags
                    .error(node, "unknown_name", format!("nothing is called `${name}` yet"))
                    .hint(hint)
                    .suggest(&name, captures.keys());
                node.clone()
            }
        },
        (_, None) => node.clone(),
    }
}

/// As YAML on one line.
pub(super) fn show(json: &Json) -> String {
    match json {
        Json::String(text) if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_$".contains(c)) => {
            text.clone()
        }
        Json::Array(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(", ")),
        Json::Object(map) => {
            let entries =
                map.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| format!("{key}: {}", show(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    }
}

/// The parts of a reply that a pattern mentions.
pub(super) fn asked_for(pattern: &Node, reply: &Json) -> Json {
    let asked =
        pattern.children().iter().map(|entry| Some((entry.key().to_string(), reply.get(&*entry.key())?.clone())));
    asked.collect::<Option<_>>().filter(|_| pattern.is_map()).map_or_else(|| reply.clone(), Json::Object)
}
