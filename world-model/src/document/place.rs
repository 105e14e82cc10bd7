//! Where a value stands in its source.

use std::ops::Range;

use super::Node;

/// Both from 1, the column in characters. Line 0 means no place.
pub(super) type LineColumn = (u32, u32);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) value: LineColumn,
    pub(super) key: LineColumn,
    /// In its list.
    pub(super) index: u32,
    pub(super) style: Style,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Style {
    #[default]
    Plain,
    Quoted,
    /// Escaped or spread over lines. Its trail has its source.
    Spread,
    /// Put together by a reader, so that its text is nowhere in the source.
    Made,
    /// A spreadsheet's cell or row.
    Sheet,
}

/// The place that follows `text`, if that starts at `start`.
pub(super) fn after(start: LineColumn, text: &str) -> LineColumn {
    text.chars().fold(start, |(line, column), c| if c == '\n' { (line + 1, 1) } else { (line, column + 1) })
}

pub(super) fn width(text: &str) -> u32 {
    text.chars().count() as u32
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
    pub(super) fn locate(&self, text: &str, bytes: Range<usize>) -> Option<(LineColumn, u32)> {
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
