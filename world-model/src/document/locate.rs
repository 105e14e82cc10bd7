//! Where a part of a scalar stands in its source.

use std::ops::Range;

use super::place::{LineColumn, Style, after, width};
use super::{Diagnostic, Node};

impl Diagnostic {
    /// Narrows the place to some bytes of the text in `node`.
    pub fn within(&mut self, node: &Node, bytes: Range<usize>) -> &mut Self {
        if let Some(((line, column), length)) = node.spelling().and_then(|text| node.locate(text, bytes)) {
            (self.line, self.column, self.length) = (Some(line), Some(column), Some(length));
        }
        self
    }
}

impl Node {
    /// How many characters of its first line the scalar `text` takes.
    pub(super) fn length(&self, text: &str) -> Option<u32> {
        match self.place.style {
            Style::Plain | Style::Sheet => text.lines().next().map(width),
            Style::Quoted => Some(width(text) + 2),
            Style::Spread => self.spread_source().lines().next().map(|line| width(line.trim_end())),
            Style::Made => None,
        }
    }

    /// The start and length in the source of some `bytes` of the scalar `text`.
    fn locate(&self, text: &str, bytes: Range<usize>) -> Option<(LineColumn, u32)> {
        let (before, inside) = (text.get(..bytes.start)?, text.get(bytes.clone())?);
        let (at, source) = (self.place.value, self.spread_source());
        let (start, inside) = match self.place.style {
            _ if at.0 == 0 => return None,
            Style::Made => return None,
            Style::Plain | Style::Sheet => (after(at, before), inside),
            Style::Quoted => (after((at.0, at.1 + 1), before), inside),
            Style::Spread => {
                let (from, to) = (align(source, before)?, align(source, &text[..bytes.end])?);
                let inside = source[from..to].trim_start();
                (after(at, &source[..to - inside.len()]), inside)
            }
        };
        Some((start, inside.lines().next().map_or(1, width).max(1)))
    }
}

/// How many bytes of `source` spell `text`. Folding changes only white space, and escapes only add characters.
fn align(source: &str, text: &str) -> Option<usize> {
    let quote = source.chars().next().filter(|c| matches!(c, '"' | '\''));
    let is_block = source.starts_with(['|', '>']);
    let mut offset = if is_block { source.find('\n')? } else { usize::from(quote.is_some()) };
    for wanted in text.chars().filter(|c| !c.is_whitespace()) {
        let rest = source[offset..].trim_start();
        let spelt = match (quote, rest.chars().next()?) {
            (Some('"'), '\\') => rest[1..].starts_with(wanted).then_some(1 + wanted.len_utf8())?,
            (Some('\''), '\'') => rest.starts_with("''").then_some(2)?,
            (_, found) => (found == wanted).then_some(found.len_utf8())?,
        };
        offset = source.len() - rest.len() + spelt;
    }
    Some(offset)
}
