use std::sync::Arc;

use super::csv::PackedRow;
use super::diagnostic::clipped;
use super::place::{SourcePlace, Style, width};
use super::source::YamlSource;
use super::{Diagnostic, ListedMove};
use crate::Json;
use crate::base::{Name, Shared, json_number};

/// In a path, which every diagnostic beneath a key repeats.
const LONGEST_KEY: usize = 256;

/// A value in a document, which knows where it stands. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    pub(super) place: SourcePlace,
    pub(super) parent: Shared<Trail>,
    /// None in a list, where the place has its index, and at the root.
    pub(super) key: Option<Name>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    /// With its spelling, for where text is expected.
    Bool(bool, Name),
    Number(f64, Name),
    Text(Name),
    List(Arc<[Node]>),
    /// Its children have keys, and keep the order in which they were written.
    Map(Arc<[Node]>),
    /// An entity or a link from a spreadsheet, which `Node::unpacked` makes a map of.
    Row(PackedRow),
    Move(ListedMove),
}

/// What a node stands in.
#[derive(Debug)]
pub(super) enum Trail {
    File(Box<File>),
    /// A list or map, with its own key or index.
    Within(Shared<Trail>, Option<Name>, u32),
    /// The source of a scalar whose style is `Spread`.
    Spread(Shared<Trail>, Name),
}

#[derive(Debug, Default)]
pub(super) struct File {
    pub(super) name: Option<String>,
    /// Its text, if it is YAML.
    pub(super) source: Option<YamlSource>,
}

impl Node {
    /// A document with no lines and columns, such as stored content.
    pub fn from_json(json: &Json) -> Self {
        Self::from_json_at(json, &[])
    }

    /// The same, standing under the given keys of a larger document.
    pub fn from_json_at(json: &Json, keys: &[&str]) -> Self {
        let (mut parent, mut key) = (Shared::new(Trail::File(Box::default())), None);
        for &next in keys {
            parent = Shared::new(Trail::Within(parent, key.replace(next.into()), 0));
        }
        Self::convert(json, parent, key, 0)
    }

    fn convert(json: &Json, parent: Shared<Trail>, key: Option<Name>, index: u32) -> Self {
        let mut node =
            Self { content: Content::Null, place: SourcePlace { index, ..SourcePlace::default() }, parent, key };
        node.content = match json {
            Json::Null => Content::Null,
            Json::Bool(value) => Content::Bool(*value, Name::repeated(&value.to_string())),
            Json::Number(number) => {
                Content::Number(number.as_f64().unwrap_or(0.0), Name::repeated(&number.to_string()))
            }
            Json::String(text) => Content::Text(Name::repeated(text)),
            Json::Array(items) => {
                let (trail, items) = (node.trail(), items.iter().enumerate());
                Content::List(items.map(|(i, item)| Self::convert(item, trail.clone(), None, i as u32)).collect())
            }
            Json::Object(map) => {
                let trail = node.trail();
                Content::Map(
                    map.iter().map(|(k, v)| Self::convert(v, trail.clone(), Some(Name::repeated(k)), 0)).collect(),
                )
            }
        };
        node
    }

    /// For its children to stand in.
    pub(super) fn trail(&self) -> Shared<Trail> {
        Shared::new(Trail::Within(self.parent.clone(), self.key.clone(), self.place.index))
    }

    /// What it stands in, from the inside out.
    fn trails(&self) -> impl Iterator<Item = &Trail> {
        std::iter::successors(Some(&*self.parent), |trail| match trail {
            Trail::Within(parent, ..) | Trail::Spread(parent, _) => Some(parent),
            Trail::File(_) => None,
        })
    }

    pub(super) fn document(&self) -> &File {
        let Some(Trail::File(file)) = self.trails().last() else { unreachable!("every trail ends at a file") };
        file
    }

    pub(super) fn is_root(&self) -> bool {
        !self.trails().any(|trail| matches!(trail, Trail::Within(..)))
    }

    /// The source of a scalar whose style is `Spread`.
    pub(super) fn spread_source(&self) -> &str {
        if let Trail::Spread(_, source) = &*self.parent { source } else { "" }
    }

    /// As JSON that reads back the same. A scalar that JSON would respell (`007`, `True`) becomes text, which every
    /// reader accepts for a number or a bool.
    pub fn to_json(&self) -> Json {
        match &self.content {
            Content::Null => Json::Null,
            Content::Bool(value, text) if value.to_string() == text.as_str() => (*value).into(),
            Content::Number(number, text) => {
                let spelt_alike = |json: &Json| json.as_number().is_some_and(|n| n.to_string() == text.as_str());
                let forms = [text.parse::<u64>().map_or(json_number(*number), Json::from), (*number).into()];
                forms.into_iter().find(spelt_alike).unwrap_or_else(|| text.into())
            }
            Content::Bool(_, text) | Content::Text(text) => text.into(),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Map(entries) => Json::Object(entries.iter().map(|e| (e.key().to_string(), e.to_json())).collect()),
            Content::Row(_) => self.unpacked().to_json(),
            Content::Move(change) => change.to_json(),
        }
    }

    /// The key that holds this node; empty in a list or at the root.
    pub fn key(&self) -> Name {
        self.key.clone().unwrap_or_default()
    }

    pub(super) fn has_key(&self, wanted: &str) -> bool {
        self.key.as_deref() == Some(wanted)
    }

    pub(super) fn key_text(&self) -> &str {
        self.key.as_deref().unwrap_or_default()
    }

    /// The key as a text node of its own, for a key that is itself an expression or a name to look up.
    pub fn key_node(&self) -> Self {
        let style = if self.is_in_sheet() { Style::Sheet } else { Style::Plain };
        let place = SourcePlace { value: self.place.key, style, ..self.place };
        Self { content: Content::Text(self.key()), place, ..self.clone() }
    }

    pub(super) fn is_in_sheet(&self) -> bool {
        self.place.style == Style::Sheet
    }

    /// Other content in this node's place.
    #[must_use]
    pub fn with(&self, content: Content) -> Self {
        Self { content, place: SourcePlace { style: Style::Made, ..self.place }, ..self.clone() }
    }

    /// This node under another key, for putting a map together with `with`.
    #[must_use]
    pub fn keyed(&self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self.clone() }
    }

    /// A map of the entries with these keys, and this node without them. What is not a map gives null and itself.
    pub fn split(&self, keys: &[&str]) -> (Self, Self) {
        let Content::Map(entries) = &self.content else { return (self.with(Content::Null), self.clone()) };
        let (named, rest): (Vec<_>, Vec<_>) =
            entries.iter().cloned().partition(|entry| keys.contains(&entry.key_text()));
        (self.with(Content::Map(named.into())), self.with(Content::Map(rest.into())))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Content::Map(entries) = &self.content { entries.iter().find(|entry| entry.has_key(key)) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    /// A list's items. Anything else is a list of one, and null a list of none.
    pub fn items(&self) -> &[Self] {
        match &self.content {
            Content::Null => &[],
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// How many values it is made of, itself included.
    pub fn count_values(&self) -> usize {
        let (Content::List(children) | Content::Map(children)) = &self.content else { return 1 };
        1 + children.iter().map(Self::count_values).sum::<usize>()
    }

    /// A scalar as it was spelt.
    pub fn spelling(&self) -> Option<&Name> {
        match &self.content {
            Content::Bool(_, text) | Content::Number(_, text) | Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A JSON pointer to this node.
    pub fn path(&self) -> String {
        let (mut steps, mut step) = (Vec::new(), (&self.key, self.place.index));
        for trail in self.trails() {
            let Trail::Within(_, key, index) = trail else { continue };
            steps.push(std::mem::replace(&mut step, (key, *index)));
        }
        // The root is in no list, so it counts only if it has been given a key.
        steps.extend(step.0.is_some().then_some(step));
        let spell = |(key, index): (&Option<Name>, u32)| match key {
            Some(key) => format!("/{}", clipped(key, LONGEST_KEY).replace('~', "~0").replace('/', "~1")),
            None => format!("/{index}"),
        };
        steps.into_iter().rev().map(spell).collect()
    }

    pub fn file(&self) -> Option<&str> {
        self.document().name.as_deref()
    }

    /// Where it stands, for a message about another node: `town.yaml:12`, `line 12` or a JSON pointer.
    pub fn whereabouts(&self) -> String {
        let line = if self.place.key.0 > 0 { self.place.key.0 } else { self.place.value.0 };
        match self.file() {
            _ if line == 0 => self.path(),
            Some(file) => format!("{file}:{line}"),
            None => format!("line {line}"),
        }
    }

    /// Whether it came from text with lines and columns, as against from storage.
    pub fn has_place(&self) -> bool {
        self.place.value.0 > 0
    }

    pub(super) fn diagnostic(&self, code: &str, message: String, at_key: bool) -> Diagnostic {
        // A block starts on the line below its key, and the key is what the reader looks for.
        let at_key = (at_key || self.spelling().is_none()) && self.place.key.0 > 0;
        let mut diagnostic = Diagnostic::at(code, message, if at_key { self.place.key } else { self.place.value });
        diagnostic.length = match self.spelling() {
            _ if at_key => Some(width(self.key_text())),
            text => text.and_then(|text| self.length(text)),
        };
        Diagnostic { path: self.path(), file: self.file().map(str::to_owned), ..*diagnostic }
    }
}
