use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::node::{Place, Step, Style, Trail};
use super::{Content, Diagnostic, MAX_DEPTH, Node};
use crate::base::Name;

/// Assembles nodes from a parser's events.
pub(super) struct Builder {
    root: Arc<Trail>,
    open: Vec<Open>,
    /// Shares the text of repeated keys and scalars.
    names: FxHashSet<Shared>,
    pub(super) done: Option<Node>,
}

struct Open {
    node: Node,
    trail: Arc<Trail>,
    is_map: bool,
    children: Vec<Node>,
    key: Option<(Name, (u32, u32))>,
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

type Built<T = ()> = Result<T, Box<Diagnostic>>;

impl Builder {
    pub(super) fn new(file: Option<&str>) -> Self {
        Self { root: Arc::new(Trail::File(file.map(str::to_owned))), open: Vec::new(), names: FxHashSet::default(), done: None }
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        if let Some(shared) = self.names.get(text) {
            return shared.0.clone();
        }
        let name = Name::new(text);
        self.names.insert(Shared(name.clone()));
        name
    }

    pub(super) fn wants_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_map && open.key.is_none())
    }

    pub(super) fn key(&mut self, text: &str, at: (u32, u32)) {
        let key = self.name(text);
        if let Some(open) = self.open.last_mut() {
            open.key = Some((key, at));
        }
    }

    fn node(&mut self, content: Content, at: (u32, u32), style: Style) -> Node {
        let (parent, step, key) = match self.open.last_mut() {
            None => (self.root.clone(), Step::Root, (0, 0)),
            Some(open) => match open.key.take() {
                Some((key, at)) => (open.trail.clone(), Step::Key(key), at),
                None => (open.trail.clone(), Step::Index(open.children.len() as u32), (0, 0)),
            },
        };
        Node { content, place: Place { value: at, key, style }, parent, step }
    }

    fn add(&mut self, node: Node) -> &Node {
        match self.open.last_mut() {
            Some(open) => open.children.push_mut(node),
            None => self.done.insert(node),
        }
    }

    pub(super) fn scalar(&mut self, content: Content, at: (u32, u32), style: Style) -> &Node {
        let node = self.node(content, at, style);
        self.add(node)
    }

    pub(super) fn begin(&mut self, is_map: bool, at: (u32, u32)) -> Built {
        if self.open.len() >= MAX_DEPTH {
            return Err(Diagnostic::at("too_deep", format!("lists and maps are nested more than {MAX_DEPTH} deep"), at));
        }
        let node = self.node(Content::Null, at, Style::Plain);
        let trail = Arc::new(Trail::Within(node.parent.clone(), node.step.clone()));
        self.open.push(Open { node, trail, is_map, children: Vec::new(), key: None });
        Ok(())
    }

    pub(super) fn end(&mut self) -> Built<&Node> {
        let Open { mut node, is_map, children, .. } = self.open.pop().expect("parsers end only what they began");
        if let Some(again) = is_map.then(|| repeated(&children)).flatten() {
            let mut diagnostic = again.diagnostic("duplicate_key", format!("the key `{}` appears twice here", again.key()), true);
            diagnostic.hint("keep one, or join the two");
            return Err(Box::new(diagnostic));
        }
        node.content = if is_map { Content::Map(children.into()) } else { Content::List(children.into()) };
        Ok(self.add(node))
    }

    /// Repeats `node` here, spending one of `allowance` for each value in it.
    pub(super) fn copy(&mut self, node: &Node, allowance: &mut usize) -> Built {
        let too_many = || Diagnostic::at("too_many_aliases", "aliases repeat too much of this document", node.place.value);
        *allowance = allowance.checked_sub(1).ok_or_else(too_many)?;
        let (Content::List(children) | Content::Map(children)) = &node.content else {
            self.scalar(node.content.clone(), node.place.value, node.place.style);
            return Ok(());
        };
        self.begin(node.is_map(), node.place.value)?;
        for child in children.iter() {
            if node.is_map() {
                self.key(&child.key(), child.place.key);
            }
            self.copy(child, allowance)?;
        }
        self.end().map(drop)
    }
}

fn repeated(entries: &[Node]) -> Option<&Node> {
    if entries.len() <= 8 {
        return (1..entries.len()).find(|&i| entries[..i].iter().any(|e| e.key() == entries[i].key())).map(|i| &entries[i]);
    }
    let mut seen = FxHashSet::default();
    entries.iter().find(|entry| !seen.insert(entry.key()))
}
