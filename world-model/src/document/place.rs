//! Where a value stands in its source.

/// Both from 1, the column in characters. Line 0 means no place.
pub(super) type LineColumn = (u32, u32);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SourcePlace {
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
