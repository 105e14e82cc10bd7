use std::sync::Arc;

use super::Diagnostic;
use super::place::{Place, Style, width};
use super::source::Source;
use crate::Json;
use crate::base::{Name, json_number};

/// A value in a document, which knows where it stands. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    pub(super) place: Place,
    pub(super) parent: Arc<Trail>,
    pub(super) step: PathStep,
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
}

#[derive(Clone, Debug)]
pub(super) enum PathStep {
    Root,
    Key(Name),
    Index(u32),
}

#[derive(Debug)]
pub(super) enum Trail {
    /// Its name, and its text if it is YAML.
    File(Option<String>, Option<Source>),
    Within(Arc<Trail>, PathStep),
}

impl Node {
    /// A document with no lines and columns, such as stored content.
    pub fn from_json(json: &Json) -> Self {
        Self::from_json_at(json, &[])
    }

    /// The same, standing under the given keys of a larger document.
    pub fn from_json_at(json: &Json, keys: &[&str]) -> Self {
        let (mut parent, mut step) = (Arc::new(Trail::File(None, None)), PathStep::Root);
        for key in keys {
            parent = Arc::new(Trail::Within(parent, std::mem::replace(&mut step, PathStep::Key((*key).into()))));
        }
        Self::convert(json, parent, step)
    }

    fn convert(json: &Json, parent: Arc<Trail>, step: PathStep) -> Self {
        let trail = || Arc::new(Trail::Within(parent.clone(), step.clone()));
        let content = match json {
            Json::Null => Content::Null,
            Json::Bool(value) => Content::Bool(*value, value.to_string().into()),
            Json::Number(number) => Content::Number(number.as_f64().unwrap_or(0.0), number.to_string().into()),
            Json::String(text) => Content::Text(text.as_str().into()),
            Json::Array(items) => {
                let trail = trail();
                Content::List(
                    (0..).zip(items).map(|(i, item)| Self::convert(item, trail.clone(), PathStep::Index(i))).collect(),
                )
            }
            Json::Object(map) => {
                let trail = trail();
                Content::Map(
                    map.iter()
                        .map(|(k, v)| Self::convert(v, trail.clone(), PathStep::Key(k.as_str().into())))
                        .collect(),
                )
            }
        };
        Self { content, place: Place::default(), parent, step }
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
        }
    }

    /// The key that holds this node; empty in a list or at the root.
    pub fn key(&self) -> Name {
        if let PathStep::Key(key) = &self.step { key.clone() } else { Name::default() }
    }

    pub(super) fn has_key(&self, wanted: &str) -> bool {
        matches!(&self.step, PathStep::Key(key) if key.as_str() == wanted)
    }

    pub(super) fn key_text(&self) -> &str {
        if let PathStep::Key(key) = &self.step { key } else { "" }
    }

    /// The key as a text node of its own, for a key that is itself an expression or a name to look up.
    pub fn key_node(&self) -> Self {
        let style = if self.is_in_sheet() { Style::Sheet } else { Style::Plain };
        let place = Place { value: self.place.key, key: self.place.key, style };
        Self { content: Content::Text(self.key()), place, ..self.clone() }
    }

    pub(super) fn is_in_sheet(&self) -> bool {
        self.place.style == Style::Sheet
    }

    /// Other content in this node's place.
    #[must_use]
    pub fn with(&self, content: Content) -> Self {
        Self { content, place: Place { style: Style::Made, ..self.place }, ..self.clone() }
    }

    /// This node under another key, for putting a map together with `with`.
    #[must_use]
    pub fn keyed(&self, key: &str) -> Self {
        Self { step: PathStep::Key(key.into()), ..self.clone() }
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

    /// A scalar as it was spelt.
    pub fn spelling(&self) -> Option<&Name> {
        match &self.content {
            Content::Bool(_, text) | Content::Number(_, text) | Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A JSON pointer to this node.
    pub fn path(&self) -> String {
        let (mut steps, mut trail) = (vec![&self.step], &*self.parent);
        while let Trail::Within(parent, step) = trail {
            steps.push(step);
            trail = parent;
        }
        let spell = |step: &&PathStep| match step {
            PathStep::Root => String::new(),
            PathStep::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            PathStep::Index(index) => format!("/{index}"),
        };
        steps.iter().rev().map(spell).collect()
    }

    pub fn file(&self) -> Option<&str> {
        let mut trail = &*self.parent;
        loop {
            match trail {
                Trail::File(file, _) => return file.as_deref(),
                Trail::Within(parent, _) => trail = parent,
            }
        }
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
            text => text.and_then(|text| self.place.length(text)),
        };
        Diagnostic { path: self.path(), file: self.file().map(str::to_owned), ..*diagnostic }
    }
}
