//! YAML 1.2, in which `no` is text and `8:00` is not a number, with merge keys.

mod errors;
mod escape_expressions;
mod tabs;

use std::collections::HashSet;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};

use super::builder::Builder;
use super::place::{LineColumn, Style};
use super::{Content, Diagnostic, Node, Parsed};
use crate::base::Name;

/// The most that a document's aliases may repeat, in bytes of nodes and text.
const MAX_ALIASED: usize = 32 << 20;
/// What the parser takes for a token that it holds back, in bytes.
const TOKEN_SIZE: usize = 160;

struct YamlReader<'a> {
    /// What the parser reads.
    source: &'a str,
    shielded: bool,
    tabs: &'a tabs::Expanded<'a>,
    /// A character index and its byte offset. Scalars come in order, so finding the next is cheap.
    cursor: (usize, usize),
    builder: Builder,
    anchors: FxHashMap<usize, Node>,
    /// The anchor and place of each open list and map.
    open: Vec<(usize, Marker)>,
    allowance: usize,
}

pub(super) fn parse(text: &str, mut builder: Builder) -> Parsed<Node> {
    // JSON is YAML too, and the parser would hold back all of it.
    if text.len() > 1 << 16 && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        return super::json::parse(text, builder);
    }
    let tabs = &tabs::Expanded::new(text);
    let (shielded, held_back) = escape_expressions::raise(&tabs.text);
    builder.size += held_back * TOKEN_SIZE;
    builder.check_size(text.len(), (1, 1)).map_err(|mut refusal| {
        refusal.hint("write long lists with `- ` and without brackets around them");
        refusal
    })?;
    builder.size = 0;
    let source = shielded.as_deref().unwrap_or(&tabs.text);
    let (anchors, shielded, allowance) = (FxHashMap::default(), shielded.is_some(), MAX_ALIASED);
    let mut reader =
        YamlReader { source, shielded, tabs, cursor: (0, 0), builder, anchors, open: Vec::new(), allowance };
    for parsed in Parser::new_from_str(source) {
        let (event, span) = parsed.map_err(|error| {
            let opened = reader.open.last().map(|(_, marker)| reader.place(marker));
            errors::explain(error.info(), text, reader.place(error.marker()), opened)
        })?;
        reader.event(event, &span)?;
        reader.builder.check_size(span.end.index(), reader.place(&span.start))?;
    }
    Ok(reader.builder.finish())
}

impl<'a> YamlReader<'a> {
    fn place(&self, marker: &Marker) -> LineColumn {
        self.tabs.original((marker.line() as u32, marker.col() as u32 + 1))
    }

    fn event(&mut self, event: Event, span: &Span) -> Parsed {
        let at = self.place(&span.start);
        let refuse = |message, hint| Diagnostic::refusal("syntax", message, at, hint);
        let is_value = matches!(event, Event::SequenceStart(..) | Event::MappingStart(..) | Event::Alias(_));
        let follows_document = self.open.is_empty() && !self.builder.siblings().is_empty();
        let (anchor, node) = match event {
            // A `---` with nothing after it makes no second document.
            Event::Scalar(text, ScalarStyle::Plain, ..) if self.open.is_empty() && is_null(&text) => return Ok(()),
            _ if follows_document && (is_value || matches!(event, Event::Scalar(..))) => {
                return Err(refuse("a second document starts here", "remove the `---`, or use two files"));
            }
            _ if is_value && self.builder.wants_key() => {
                return Err(refuse("a key must be plain text", "put it in quotes if it starts with a bracket"));
            }
            Event::Scalar(text, style, ..) if self.builder.wants_key() => {
                let key = self.name(&text);
                self.builder.named_key(key, (at.0, at.1 + u32::from(style != ScalarStyle::Plain)));
                return Ok(());
            }
            Event::Scalar(text, style, anchor, tag) => {
                let name = self.name(&text);
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let content = if is_text { Content::Text(name) } else { plain(name) };
                match self.style(&text, style, span) {
                    (Style::Spread, source) => {
                        (anchor, self.builder.spread(content, at, &escape_expressions::lower(source)))
                    }
                    (style, _) => (anchor, self.builder.scalar(content, at, style)),
                }
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push((anchor, span.start));
                return self.builder.begin(matches!(event, Event::MappingStart(..)), at, Style::Plain);
            }
            Event::SequenceEnd | Event::MappingEnd => {
                self.merge()?;
                (self.open.pop().map_or(0, |(anchor, _)| anchor), self.builder.end()?)
            }
            Event::Alias(anchor) => {
                let inside = || refuse("this alias is inside its own anchor", "nothing can contain itself");
                let node = self.anchors.get(&anchor).ok_or_else(inside)?;
                return self.builder.repeat(node, &mut self.allowance);
            }
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
            self.builder.size += 2 * size_of::<Node>();
        }
        Ok(())
    }

    fn name(&mut self, text: &str) -> Name {
        if self.shielded && !text.is_ascii() {
            self.builder.name(&escape_expressions::lower(text))
        } else {
            self.builder.name(text)
        }
    }

    fn style(&mut self, text: &str, style: ScalarStyle, span: &Span) -> (Style, &'a str) {
        let (start, end) = (self.offset(span.start.index()), self.offset(span.end.index()));
        let source = self.source.get(start..end).unwrap_or_default();
        let quoted = source.get(1..).and_then(|rest| rest.strip_prefix(text));
        let style = match style {
            ScalarStyle::Plain if source == text => Style::Plain,
            ScalarStyle::SingleQuoted if quoted.is_some_and(|rest| rest.starts_with('\'')) => Style::Quoted,
            ScalarStyle::DoubleQuoted if quoted.is_some_and(|rest| rest.starts_with('"')) => Style::Quoted,
            _ => Style::Spread,
        };
        (style, source)
    }

    fn offset(&mut self, index: usize) -> usize {
        let (known, offset) = self.cursor;
        let bytes = |characters: &mut dyn Iterator<Item = char>| characters.map(char::len_utf8).sum::<usize>();
        let offset = match index.checked_sub(known) {
            Some(ahead) => offset + bytes(&mut self.source[offset..].chars().take(ahead)),
            None => offset - bytes(&mut self.source[..offset].chars().rev().take(known - index)),
        };
        self.cursor = (index, offset);
        offset
    }

    /// Replaces `<<: *other` in the open map by the entries of `other` that it does not have itself.
    fn merge(&mut self) -> Parsed {
        let Some(index) = self.builder.siblings().iter().position(|entry| entry.has_key("<<")) else { return Ok(()) };
        let merged = self.builder.take_sibling(index);
        let mut keys: HashSet<Name> = self.builder.siblings().iter().map(Node::key).collect();
        for other in merged.items() {
            let Content::Map(entries) = &other.content else {
                let hint = "write `<<: *name`, where `&name` marks a map";
                return Err(Diagnostic::refusal("syntax", "only maps can be merged", merged.place.key, hint));
            };
            for entry in entries.iter().filter(|entry| keys.insert(entry.key())) {
                self.builder.key(entry.key_text(), entry.place.key);
                self.builder.repeat(entry, &mut self.allowance)?;
            }
        }
        Ok(())
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn plain(text: Name) -> Content {
    match text.as_str() {
        other if is_null(other) => Content::Null,
        "true" | "True" | "TRUE" => Content::Bool(true, text),
        "false" | "False" | "FALSE" => Content::Bool(false, text),
        other => match other.parse::<f64>() {
            Ok(number) if number.is_finite() => Content::Number(number, text),
            _ => Content::Text(text),
        },
    }
}
