use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::node::{PathStep, Trail};
use super::place::{LineColumn, Place, Style};
use super::source::Source;
use super::{Content, Diagnostic, MAX_DEPTH, Node, Parsed};
use crate::base::Name;

/// Assembles nodes from a parser's events.
pub(super) struct Builder {
    root: Arc<Trail>,
    open: Vec<OpenCollection>,
    /// The finished children of all open lists and maps, the innermost's last.
    finished: Vec<Node>,
    /// Shares the text of repeated keys and scalars.
    names: FxHashSet<Shared>,
}

struct OpenCollection {
    node: Node,
    trail: Arc<Trail>,
    is_map: bool,
    first_child: usize,
    key: Option<(Name, LineColumn)>,
}

#[derive(PartialEq, Eq)]
struct Shared(Name);

impl std::hash::Hash for Shared {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

impl std::borrow::Borrow<str> for Shared {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Builder {
    pub(super) fn new(file: Option<&str>, source: Option<Source>) -> Self {
        let root = Arc::new(Trail::File(file.map(str::to_owned), source));
        Self { root, open: Vec::new(), finished: Vec::new(), names: FxHashSet::default() }
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        // Keys and common words come early. Past them the table would only fill with ids, and get slow.
        const MOST_SHARED: usize = 448;
        if let Some(shared) = self.names.get(text) {
            return shared.0.clone();
        }
        let name = Name::new(text);
        if self.names.len() < MOST_SHARED {
            self.names.insert(Shared(name.clone()));
        }
        name
    }

    pub(super) fn wants_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_map && open.key.is_none())
    }

    pub(super) fn key(&mut self, text: &str, at: LineColumn) {
        let key = self.name(text);
        if let Some(open) = self.open.last_mut() {
            open.key = Some((key, at));
        }
    }

    fn node(&mut self, content: Content, at: LineColumn, style: Style) -> Node {
        let (parent, step, key) = match self.open.last_mut() {
            None => (self.root.clone(), PathStep::Root, (0, 0)),
            Some(open) => match open.key.take() {
                Some((key, at)) => (open.trail.clone(), PathStep::Key(key), at),
                None => (open.trail.clone(), PathStep::Index((self.finished.len() - open.first_child) as u32), (0, 0)),
            },
        };
        Node { content, place: Place { value: at, key, style }, parent, step }
    }

    pub(super) fn scalar(&mut self, content: Content, at: LineColumn, style: Style) -> &Node {
        let node = self.node(content, at, style);
        self.finished.push_mut(node)
    }

    pub(super) fn begin(&mut self, is_map: bool, at: LineColumn, style: Style) -> Parsed {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(at));
        }
        let node = self.node(Content::Null, at, style);
        let trail = Arc::new(Trail::Within(node.parent.clone(), node.step.clone()));
        self.open.push(OpenCollection { node, trail, is_map, first_child: self.finished.len(), key: None });
        Ok(())
    }

    /// The children so far of the innermost open list or map.
    pub(super) fn siblings(&self) -> &[Node] {
        &self.finished[self.open.last().map_or(0, |open| open.first_child)..]
    }

    /// Takes back the sibling at `index`.
    pub(super) fn take_sibling(&mut self, index: usize) -> Node {
        self.finished.remove(self.finished.len() - self.siblings().len() + index)
    }

    pub(super) fn end(&mut self) -> Parsed<&Node> {
        let OpenCollection { mut node, is_map, first_child, .. } =
            self.open.pop().expect("parsers end only what they began");
        let children: Arc<[Node]> = self.finished.drain(first_child..).collect();
        if let Some(again) = is_map.then(|| repeated(&children)).flatten() {
            let key = again.key();
            let first = children.iter().find(|entry| entry.has_key(&key)).map_or(0, |entry| entry.place.key.0);
            let mut diagnostic = again.diagnostic("duplicate_key", format!("the key `{key}` appears twice"), true);
            diagnostic.hint(format!("it is also on line {first}; keep one, or join the two"));
            return Err(Box::new(diagnostic));
        }
        node.content = if is_map { Content::Map(children) } else { Content::List(children) };
        Ok(self.finished.push_mut(node))
    }

    /// Repeats `node` here, and takes its size in bytes, roughly, out of `allowance`.
    pub(super) fn copy(&mut self, node: &Node, allowance: &mut usize) -> Parsed {
        let size = size_of::<Node>() + node.key_text().len() + node.spelling().map_or(0, |text| text.len());
        *allowance = allowance.checked_sub(size).ok_or_else(|| {
            let message = "aliases repeat too much of this document";
            Diagnostic::refusal("too_many_aliases", message, node.place.value, "use fewer aliases within anchors")
        })?;
        let (Content::List(children) | Content::Map(children)) = &node.content else {
            self.scalar(node.content.clone(), node.place.value, node.place.style.clone());
            return Ok(());
        };
        self.begin(node.is_map(), node.place.value, Style::Plain)?;
        for child in children.iter() {
            if node.is_map() {
                self.key(child.key_text(), child.place.key);
            }
            self.copy(child, allowance)?;
        }
        self.end().map(drop)
    }

    /// The document's value; null if it has none.
    pub(super) fn finish(mut self) -> Node {
        self.finished.pop().unwrap_or_else(|| self.node(Content::Null, (1, 1), Style::Plain))
    }
}

pub(super) fn too_deep(at: LineColumn) -> Box<Diagnostic> {
    let message = format!("lists and maps are nested more than {MAX_DEPTH} deep");
    Diagnostic::refusal("too_deep", message, at, "look for brackets that are never closed, or split a deep tree")
}

fn repeated(entries: &[Node]) -> Option<&Node> {
    if entries.len() <= 8 {
        let seen_before = |&i: &usize| entries[..i].iter().any(|entry| entry.has_key(entries[i].key_text()));
        return (1..entries.len()).find(seen_before).map(|i| &entries[i]);
    }
    let mut seen = std::collections::HashSet::new();
    entries.iter().find(|entry| !seen.insert(entry.key_text()))
}
