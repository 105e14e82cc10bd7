use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::node::{File, Trail};
use super::place::{LineColumn, SourcePlace, Style};
use super::{Content, Diagnostic, MAX_DEPTH, Node, Parsed};
use crate::base::{Name, Shared};

/// The memory that any document may take, and how much more for each of its bytes that has been read.
const ANY_MAY_TAKE: usize = 32 << 20;
const FOR_EACH_BYTE: usize = 20;
/// What a name takes beside a long text, and what a list or map takes beside its children.
const ALLOCATION: usize = 48;

/// Assembles nodes from a parser's events.
pub(super) struct Builder {
    /// What the first node stands in, and its index there.
    root: (Shared<Trail>, u32),
    open: Vec<OpenCollection>,
    /// The finished children of all open lists and maps, the innermost's last.
    finished: Vec<Node>,
    pub(super) names: CommonNames,
    /// The bytes that the nodes so far take, roughly.
    pub(super) size: usize,
}

struct OpenCollection {
    node: Node,
    trail: Shared<Trail>,
    is_map: bool,
    first_child: usize,
    key: Option<(Name, LineColumn)>,
}

/// Shares the text of repeated keys and scalars. It stops growing once it has been cloned.
#[derive(Clone, Default)]
pub(super) struct CommonNames(Shared<FxHashSet<ByText>>);

#[derive(PartialEq, Eq)]
struct ByText(Name);

impl std::hash::Hash for ByText {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

impl std::borrow::Borrow<str> for ByText {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Builder {
    pub(super) fn new(file: File) -> Self {
        Self::within(Shared::new(Trail::File(Box::new(file))), 0, CommonNames::default())
    }

    /// For an item of a list that is there already.
    pub(super) fn within(list: Shared<Trail>, index: u32, names: CommonNames) -> Self {
        Self { root: (list, index), open: Vec::new(), finished: Vec::new(), names, size: 0 }
    }

    /// Refuses a document that takes far more memory than the `read` bytes that it has come from.
    #[inline]
    pub(super) fn check_size(&self, read: usize, at: LineColumn) -> Parsed {
        // Ending a list copies its children.
        if self.size + size_of_val(&self.finished[..]) <= ANY_MAY_TAKE + read.saturating_mul(FOR_EACH_BYTE) {
            return Ok(());
        }
        let message =
            format!("this has so many tiny values that it would take over {FOR_EACH_BYTE} times its size in memory");
        Err(Diagnostic::refusal("too_dense", message, at, "send it in pieces, or as a spreadsheet"))
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        // Keys and common words come early. Past them the table would only fill with ids, and get slow.
        const MOST_SHARED: usize = 448;
        if let Some(shared) = self.names.0.get(text) {
            return shared.0.clone();
        }
        let name = self.new_name(text);
        if self.names.0.len() < MOST_SHARED
            && let Some(names) = Shared::get_mut(&mut self.names.0)
        {
            names.insert(ByText(name.clone()));
        }
        name
    }

    /// For text that is unlikely to come again.
    pub(super) fn new_name(&mut self, text: &str) -> Name {
        self.size += ALLOCATION;
        Name::new(text)
    }

    /// Whether the next value is an item of the list that the document has under this key.
    #[inline]
    pub(super) fn is_in_root_list(&self, key: &str) -> bool {
        matches!(&self.open[..], [_, list] if !list.is_map && list.node.key_text() == key)
    }

    pub(super) fn wants_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_map && open.key.is_none())
    }

    pub(super) fn key(&mut self, text: &str, at: LineColumn) {
        let key = self.name(text);
        self.named_key(key, at);
    }

    pub(super) fn named_key(&mut self, key: Name, at: LineColumn) {
        if let Some(open) = self.open.last_mut() {
            open.key = Some((key, at));
        }
    }

    #[inline]
    fn node(&mut self, content: Content, at: LineColumn, style: Style) -> Node {
        self.size += size_of::<Node>();
        let (parent, index, key) = match self.open.last_mut() {
            None => (&self.root.0, self.root.1, None),
            Some(open) => (&open.trail, (self.finished.len() - open.first_child) as u32, open.key.take()),
        };
        let (key, key_at) = key.unzip();
        Node {
            content,
            place: SourcePlace { value: at, key: key_at.unwrap_or_default(), index, style },
            parent: parent.clone(),
            key,
        }
    }

    pub(super) fn scalar(&mut self, content: Content, at: LineColumn, style: Style) -> &Node {
        let node = self.node(content, at, style);
        self.finished.push_mut(node)
    }

    /// A scalar that is escaped or spread over lines in `source`.
    pub(super) fn spread(&mut self, content: Content, at: LineColumn, source: &str) -> &Node {
        let mut node = self.node(content, at, Style::Spread);
        self.size += ALLOCATION;
        node.parent = Shared::new(Trail::Spread(node.parent, self.new_name(source)));
        self.finished.push_mut(node)
    }

    pub(super) fn begin(&mut self, is_map: bool, at: LineColumn, style: Style) -> Parsed {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(at));
        }
        self.size += ALLOCATION;
        let node = self.node(Content::Null, at, style);
        self.open.push(OpenCollection {
            trail: node.trail(),
            node,
            is_map,
            first_child: self.finished.len(),
            key: None,
        });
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

    /// Repeats `node` here, and takes its size in bytes, roughly, out of `allowance` instead of adding it to `size`.
    pub(super) fn repeat(&mut self, node: &Node, allowance: &mut usize) -> Parsed {
        let size = self.size;
        self.copy(node, allowance).map(|()| self.size = size)
    }

    fn copy(&mut self, node: &Node, allowance: &mut usize) -> Parsed {
        let size = size_of::<Node>()
            + node.key_text().len()
            + node.spelling().map_or(0, |text| text.len())
            + node.spread_source().len();
        *allowance = allowance.checked_sub(size).ok_or_else(|| {
            let message = "aliases repeat too much of this document";
            Diagnostic::refusal("too_many_aliases", message, node.place.value, "use fewer aliases within anchors")
        })?;
        let (Content::List(children) | Content::Map(children)) = &node.content else {
            match node.place.style {
                Style::Spread => self.spread(node.content.clone(), node.place.value, node.spread_source()),
                style => self.scalar(node.content.clone(), node.place.value, style),
            };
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
        let seen_before = |&i: &usize| entries[..i].iter().any(|entry| entry.key == entries[i].key);
        return (1..entries.len()).find(seen_before).map(|i| &entries[i]);
    }
    let mut seen = std::collections::HashSet::new();
    entries.iter().find(|entry| !seen.insert(entry.key_text()))
}
