//! From text to a header and rows, whatever the separator and whatever stands above the header.

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::document::builder::Builder;
use crate::document::place::{LineColumn, after};
use crate::document::{Diagnostic, Node, Parsed};

/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 50;

/// As many as spreadsheets have.
const MOST_COLUMNS: usize = 16_384;

#[derive(Clone, Copy)]
pub(super) struct CsvCell<T = String> {
    pub(super) text: T,
    pub(super) at: LineColumn,
}

pub(super) struct CsvTable {
    /// The content section that the rows belong to.
    pub(super) section: &'static str,
    pub(super) separator: u8,
    pub(super) header: Vec<CsvCell>,
    /// The text of all cells below the header, run together.
    text: String,
    /// Where each cell's text ends, and its place.
    cells: Vec<(u32, LineColumn)>,
    /// Where each row's cells end.
    rows: Vec<u32>,
}

/// A column's name without its case, spaces and hyphens.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}

fn section(header: &[CsvCell], expects_links: bool) -> Option<&'static str> {
    if super::links::is_header(header, expects_links) {
        Some("links")
    } else {
        header.iter().any(|cell| folded(&cell.text) == "id").then_some("entities")
    }
}

impl CsvTable {
    pub(super) fn read(text: &str, builder: &mut Builder, expects_links: bool) -> Parsed<Self> {
        let section = |header: &[CsvCell]| section(header, expects_links);
        let headers = b",;\t|".iter().filter_map(|&separator| {
            let mut rows = CsvRows::new(text, separator);
            let header = rows.by_ref().take(MOST_TITLE_ROWS).flatten().find(|row| section(row).is_some())?;
            Some((header, separator, rows))
        });
        let widest = headers.min_by_key(|(header, ..)| (header[0].at.0, std::cmp::Reverse(header.len())));
        let Some((header, separator, mut rows)) = widest else {
            let hint =
                "a table of entities has a column `id`; one of links has `from` and `to`, or `Source` and `Target`";
            return Err(Diagnostic::refusal("csv_header", "no row of this table is its header", (1, 1), hint));
        };
        let (section, (packed, cells, ends)) = (section(&header).unwrap_or_default(), Default::default());
        let mut table = Self { section, separator, header, text: packed, cells, rows: ends };
        while let Some(row) = rows.next().transpose()? {
            // Pasting two exports together repeats the header.
            let repeats_header = row.iter().map(|cell| &cell.text).eq(table.header.iter().map(|cell| &cell.text));
            if !row[0].text.starts_with("# ") && !repeats_header {
                builder.size += table.push(&row) + size_of::<Node>();
                builder.check_size(text.len() - rows.rest.len(), row[0].at)?;
            }
        }
        let is_total =
            |cell: &CsvCell<&str>| ["total", "totals", "grandtotal"].contains(&folded(cell.text).trim_end_matches(':'));
        let last = table.len().checked_sub(1).and_then(|last| table.row(last).find(|cell| !cell.text.is_empty()));
        if let Some(total) = last.filter(is_total) {
            let hint = "remove the row; if this is an id, move the row up";
            return Err(Diagnostic::refusal("csv_row", "the last row looks like a row of totals", total.at, hint));
        }
        Ok(table)
    }

    /// Gives the bytes that the row takes.
    fn push(&mut self, row: &[CsvCell]) -> usize {
        let first = self.cells.len();
        for cell in row {
            self.text.push_str(&cell.text);
            self.cells.push((self.text.len() as u32, cell.at));
        }
        self.rows.push(self.cells.len() as u32);
        size_of_val(&self.cells[first..])
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Its cells, of which there is at least one.
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = CsvCell<&str>> {
        let first = row.checked_sub(1).map_or(0, |before| self.rows[before]);
        (first as usize..self.rows[row] as usize).map(|cell| {
            let (start, (end, at)) = (cell.checked_sub(1).map_or(0, |before| self.cells[before].0), self.cells[cell]);
            CsvCell { text: &self.text[start as usize..end as usize], at }
        })
    }

    pub(super) fn start_of(&self, row: usize) -> LineColumn {
        self.row(row).next().map_or((0, 0), |cell| cell.at)
    }
}

/// The rows that are not blank, with their cells trimmed.
struct CsvRows<'a> {
    reader: csv_core::Reader,
    separator: char,
    rest: &'a str,
    at: LineColumn,
    buffer: Vec<u8>,
}

impl<'a> CsvRows<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator).build();
        Self { reader, separator: separator.into(), rest: text, at: (1, 1), buffer: vec![0; text.len() + 1] }
    }

    fn pass(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        (self.at, self.rest) = (after(self.at, passed), rest);
        passed
    }

    /// The next cell, and whether it ends its row.
    fn cell(&mut self, starts_row: bool) -> Parsed<(CsvCell, bool)> {
        // A quote opens a cell only as its first character, but people type a space after a comma.
        let padding = |c: char| c != self.separator && is_padding(c) && (c != '\n' || starts_row);
        self.pass(self.rest.len() - self.rest.trim_start_matches(padding).len());
        let at = self.at;
        let (result, read, written) = self.reader.read_field(self.rest.as_bytes(), &mut self.buffer);
        let source = self.pass(read);
        let quoted = source.starts_with('"');
        let closed = source.trim_end_matches(|c| c == self.separator || is_padding(c)).ends_with('"');
        if quoted && (source.matches('"').count() % 2 == 1 || !closed) {
            let hint = "end the cell with a quote, and write \"\" for a quote within it";
            return Err(Diagnostic::refusal("syntax", "the quote that opens this cell does not close it", at, hint));
        }
        let text = String::from_utf8_lossy(&self.buffer[..written]);
        let text = text.trim_matches(is_padding);
        // `="007"` is how exports stop a spreadsheet from dropping the zeros.
        let text = text.strip_prefix("=\"").and_then(|text| text.strip_suffix('"')).unwrap_or(text);
        let cell = CsvCell { text: text.into(), at: (at.0, at.1 + u32::from(quoted)) };
        Ok((cell, result != ReadFieldResult::Field { record_end: false }))
    }
}

/// White space, a byte-order mark left by joining files, or the end-of-file mark of old Windows tools.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

impl Iterator for CsvRows<'_> {
    type Item = Parsed<Vec<CsvCell>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = Vec::new();
        while !self.rest.is_empty() || !row.is_empty() {
            let (cell, ends_row) = match self.cell(row.is_empty()) {
                Ok(read) => read,
                Err(error) => return Some(Err(error)),
            };
            if row.len() == MOST_COLUMNS {
                let message = format!("this row has over {MOST_COLUMNS} cells");
                return Some(Err(Diagnostic::refusal(
                    "csv_row",
                    message,
                    cell.at,
                    "put each entity or link on its own line",
                )));
            }
            row.push(cell);
            if ends_row && row.iter().any(|cell| !cell.text.is_empty()) {
                return Some(Ok(row));
            } else if ends_row {
                row.clear();
            }
        }
        None
    }
}
