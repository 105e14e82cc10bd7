//! YAML 1.2, in which `no` is text and `8:00` is not a number.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::builder::Builder;
use super::node::Style;
use super::{Content, Diagnostic, Node};

/// The most values that a document's aliases may repeat.
const MAX_ALIASED: usize = 1_000_000;

fn place(marker: &Marker) -> (u32, u32) {
    (marker.line() as u32, marker.col() as u32 + 1)
}

pub(super) fn parse(text: &str, mut builder: Builder) -> Result<Node, Box<Diagnostic>> {
    let (mut anchors, mut open, mut allowance) = (FxHashMap::<usize, Node>::default(), Vec::new(), MAX_ALIASED);
    for parsed in Parser::new_from_str(text) {
        let (event, span) =
            parsed.map_err(|error| Diagnostic::at("syntax", format!("this is not YAML: {}", error.info()), place(error.marker())))?;
        let at = place(&span.start);
        let (anchor, node) = match event {
            Event::DocumentStart(_) if builder.done.is_some() => {
                return Err(Diagnostic::at("syntax", "a second document starts here; a file holds one", at));
            }
            Event::Scalar(text, ..) if builder.wants_key() => {
                builder.key(&text, at);
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) | Event::Alias(_) if builder.wants_key() => {
                return Err(Diagnostic::at("syntax", "a key must be plain text", at));
            }
            Event::Scalar(text, style, anchor, tag) => {
                let name = builder.name(&text);
                let content = if style == ScalarStyle::Plain && tag.is_none() { plain(name) } else { Content::Text(name) };
                let width = (span.start.line() == span.end.line()).then(|| span.end.col().saturating_sub(span.start.col()));
                let style = match (style, width.and_then(|width| width.checked_sub(text.chars().count()))) {
                    (ScalarStyle::Plain, Some(_)) => Style::Plain,
                    (ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, Some(2)) => Style::Quoted,
                    _ => Style::Folded,
                };
                (anchor, builder.scalar(content, at, style))
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                builder.begin(matches!(event, Event::MappingStart(..)), at)?;
                open.push(anchor);
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => (open.pop().unwrap_or(0), builder.end()?),
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor).ok_or_else(|| Diagnostic::at("syntax", "this alias is inside its own anchor", at))?;
                builder.copy(node, &mut allowance)?;
                continue;
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
    }
    Ok(builder.done.take().unwrap_or_else(|| builder.scalar(Content::Null, (1, 1), Style::Plain).clone()))
}

fn plain(text: crate::Name) -> Content {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Content::Null,
        "true" | "True" | "TRUE" => Content::Bool(true, text),
        "false" | "False" | "FALSE" => Content::Bool(false, text),
        other => match other.parse::<f64>() {
            Ok(number) if number.is_finite() => Content::Number(number, text),
            _ => Content::Text(text),
        },
    }
}
