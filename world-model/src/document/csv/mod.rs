//! A spreadsheet of entities or of links, as the content document that says the same.
//!
//! Its rows stay packed, and are made into maps one at a time as they are read.

mod numbers;
mod table;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

pub(super) use numbers::is_ambiguous;
use table::{CsvCell, CsvTable, folded};

use super::builder::{Builder, CommonNames};
use super::place::{SourcePlace, Style, after};
use super::{Content, Diagnostic, Node, Parsed};
use crate::base::{Name, job};

/// The columns that are keys of an entity. Any other is an attribute.
const ENTITY_KEYS: [&str; 10] =
    ["id", "kind", "type", "radius", "speed", "embodied", "held", "detail", "memory", "fade"];
const LIST_KEYS: [&str; 3] = ["tags", "schedules", "brains"];
const MOST_ITEMS: usize = 10_000;
const AXES: [&str; 3] = ["x", "y", "z"];

#[derive(PartialEq, Eq, Hash)]
enum CsvColumn {
    Key(Name),
    List(Name),
    Pos,
    Axis(usize),
    Attribute(Name),
    /// The designer's own: its name starts with `#`.
    Notes,
    Unnamed,
}

impl CsvColumn {
    fn named(name: &str, section: &str) -> Self {
        let key = folded(name);
        match name.split_once('.') {
            _ if name.is_empty() => Self::Unnamed,
            _ if name.starts_with('#') => Self::Notes,
            _ if section == "links" => Self::Key(name.to_lowercase().replace(' ', "_").into()),
            Some((prefix, name)) if folded(prefix) == "attrs" => Self::Attribute(name.into()),
            _ if key == "pos" => Self::Pos,
            _ if ENTITY_KEYS.contains(&key.as_str()) => Self::Key(key.into()),
            _ if LIST_KEYS.contains(&key.as_str()) => Self::List(key.into()),
            _ => AXES.iter().position(|axis| *axis == key).map_or_else(|| Self::Attribute(name.into()), Self::Axis),
        }
    }
}

struct Sheet {
    table: CsvTable,
    columns: Vec<CsvColumn>,
    decimal_mark: Option<char>,
    names: CommonNames,
}

/// A row of a spreadsheet, which has been found to make a map.
#[derive(Clone)]
pub struct PackedRow(Arc<Sheet>, usize);

impl std::fmt::Debug for PackedRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "row {}", self.1)
    }
}

struct RowReader<'a> {
    sheet: &'a Sheet,
    builder: &'a mut Builder,
}

pub(super) fn parse(text: &str, mut builder: Builder) -> Parsed<Node> {
    let table = CsvTable::read(text, &mut builder)?;
    let columns: Vec<_> = table.header.iter().map(|cell| CsvColumn::named(&cell.text, table.section)).collect();
    let mut seen = HashSet::new();
    for (column, cell) in columns.iter().zip(&table.header) {
        if !matches!(column, CsvColumn::Notes | CsvColumn::Unnamed) && !seen.insert(column) {
            let message = format!("the column `{}` appears twice", cell.text);
            return Err(Diagnostic::refusal("duplicate_key", message, cell.at, "keep one"));
        }
    }
    let may_be_number = |column: &CsvColumn| match column {
        CsvColumn::Key(key) => !["id", "from", "to"].contains(&key.as_str()),
        other => matches!(other, CsvColumn::Axis(_) | CsvColumn::Attribute(_)),
    };
    let cells = (0..table.len()).flat_map(|row| columns.iter().zip(table.row(row)));
    let numbers = cells.filter(|(column, _)| may_be_number(column)).map(|(_, cell)| cell.text);
    let decimal_mark = numbers::decimal_mark(numbers, table.separator);
    let mut sheet = Sheet { table, columns, decimal_mark, names: CommonNames::default() };
    let at = sheet.table.header[0].at;
    builder.begin(true, at, Style::Plain)?;
    builder.key(sheet.table.section, (0, 0));
    builder.begin(false, at, Style::Plain)?;
    for row in 0..sheet.table.len() {
        job::checkpoint();
        RowReader { sheet: &sheet, builder: &mut builder }.row(row)?;
        builder.take_sibling(0);
    }
    sheet.names = builder.names.clone();
    let (sheet, mut list) = (Arc::new(sheet), builder.end()?.clone());
    let trail = list.trail();
    let packed = |row: usize| {
        let place =
            SourcePlace { value: sheet.table.start_of(row), key: (0, 0), index: row as u32, style: Style::Sheet };
        Node { content: Content::Row(PackedRow(sheet.clone(), row)), place, parent: trail.clone(), key: None }
    };
    list.content = Content::List((0..sheet.table.len()).map(packed).collect());
    builder.end()?;
    Ok(Node { content: Content::Map([list].into()), ..builder.finish() })
}

impl RowReader<'_> {
    fn row(&mut self, row: usize) -> Parsed {
        let Sheet { table, columns, .. } = self.sheet;
        let (mut axes, mut attributes) = ([None; 3], Vec::new());
        self.builder.begin(true, table.start_of(row), Style::Sheet)?;
        for (index, cell) in table.row(row).enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
            let heading = table.header.get(index).map_or(cell.at, |heading| heading.at);
            match columns.get(index) {
                Some(CsvColumn::Key(key)) => {
                    self.builder.named_key(key.clone(), heading);
                    match key.as_str() {
                        "kind" => self.value(CsvCell { text: &cell.text.to_lowercase(), at: cell.at }),
                        _ => self.value(cell),
                    }
                }
                Some(CsvColumn::List(key)) => self.list(key, cell, split(cell, &[',', ';', '|', '\n']))?,
                Some(CsvColumn::Pos) => self.list("pos", cell, coordinates(cell))?,
                Some(CsvColumn::Axis(axis)) => axes[*axis] = Some(cell),
                Some(CsvColumn::Attribute(name)) => attributes.push((name, heading, cell)),
                Some(CsvColumn::Notes) => {}
                // Data frames are saved with their row numbers in front.
                Some(CsvColumn::Unnamed) if index == 0 && cell.text.parse::<u64>().is_ok() => {}
                Some(CsvColumn::Unnamed) | None => {
                    let separator = char::from(table.separator).escape_default();
                    let hint =
                        format!("name the column, or put quotes around an earlier cell that holds a `{separator}`");
                    return Err(Diagnostic::refusal("csv_row", "this cell is in a column with no name", cell.at, hint));
                }
            }
        }
        match (axes, axes.into_iter().flatten().next()) {
            (_, None) => {}
            ([Some(x), Some(_), _], _) => self.list("pos", x, axes.into_iter().flatten())?,
            (_, Some(cell)) => {
                let message = "this position lacks its `x` or `y`";
                return Err(Diagnostic::refusal("csv_row", message, cell.at, "give both, or neither"));
            }
        }
        if let Some((.., first)) = attributes.first() {
            self.builder.key("attrs", first.at);
            self.builder.begin(true, first.at, Style::Plain)?;
            for (name, heading, cell) in attributes {
                self.builder.named_key(name.clone(), heading);
                self.value(cell);
            }
            self.builder.end()?;
        }
        self.builder.end().map(drop)
    }

    fn value(&mut self, cell: CsvCell<&str>) {
        let text = self.builder.name(cell.text);
        let content = match numbers::number(&text, self.sheet.decimal_mark, self.sheet.table.separator) {
            Some(number) => Content::Number(number, text),
            None => Content::Text(text),
        };
        self.builder.scalar(content, cell.at, Style::Sheet);
    }

    fn list<'c>(&mut self, key: &str, first: CsvCell<&str>, items: impl Iterator<Item = CsvCell<&'c str>>) -> Parsed {
        self.builder.key(key, first.at);
        self.builder.begin(false, first.at, Style::Plain)?;
        for (count, item) in items.enumerate() {
            if count == MOST_ITEMS {
                let message = format!("this cell lists over {MOST_ITEMS} items");
                return Err(Diagnostic::refusal("csv_row", message, item.at, "look for a quote that closes too late"));
            }
            self.value(item);
        }
        self.builder.end().map(drop)
    }
}

/// The items of a list in one cell, with or without brackets.
fn split<'c>(cell: CsvCell<&'c str>, separators: &'static [char]) -> impl Iterator<Item = CsvCell<&'c str>> {
    let is_padding = move |c: char| c.is_whitespace() || "[]\"".contains(c) || separators.contains(&c);
    let items = cell.text.split_inclusive(separators).scan(cell.at, move |at, piece| {
        let padding = &piece[..piece.len() - piece.trim_start_matches(is_padding).len()];
        let start = std::mem::replace(at, after(*at, piece));
        Some(CsvCell { text: piece.trim_matches(is_padding), at: after(start, padding) })
    });
    items.filter(|item| !item.text.is_empty())
}

/// `3,4`, `(3, 4)`, or with decimal commas `3,5 4` or `3,5; 4`.
fn coordinates(cell: CsvCell<&str>) -> impl Iterator<Item = CsvCell<&str>> {
    let commas_separate = cell.text.contains(", ") || !cell.text.contains([';', ' ']);
    split(cell, if commas_separate { &['(', ')', ','] } else { &['(', ')', ';', ' '] })
}

impl Node {
    /// An item of `entities` or `links` as its reader should see it: a spreadsheet's row becomes a map.
    pub fn unpacked(&self) -> Cow<'_, Self> {
        let Content::Row(PackedRow(sheet, row)) = &self.content else { return Cow::Borrowed(self) };
        let mut builder = Builder::within(self.parent.clone(), self.place.index, sheet.names.clone());
        RowReader { sheet, builder: &mut builder }.row(*row).expect("it has been read before");
        Cow::Owned(builder.finish())
    }

    /// An entity as its reader should see it. A spreadsheet's row is fitted to the `declared` attributes: its headings
    /// name them in any case, and one called `speed`, say, takes that column from the built-in key.
    pub(crate) fn fit_columns<'a>(&self, declared: impl Iterator<Item = &'a Name>) -> Cow<'_, Self> {
        let row = self.unpacked();
        let (Style::Sheet, Content::Map(entries)) = (row.place.style, &row.content) else { return Cow::Borrowed(self) };
        let declared: Vec<_> = declared.map(|name| (folded(name), name)).collect();
        let renamed = |entry: &Node| {
            let key = folded(entry.key_text());
            let exact = declared.iter().find(|(_, name)| entry.has_key(name));
            let (_, name) = exact.or_else(|| declared.iter().find(|(name, _)| *name == key))?;
            Some(entry.keyed(name))
        };
        let cells = row.entries_under("attrs").iter();
        let mut attributes: Vec<_> = cells.map(|cell| renamed(cell).unwrap_or_else(|| cell.clone())).collect();
        let mut kept = Vec::new();
        for entry in entries.iter().filter(|entry| !entry.has_key("attrs")) {
            let shadowed = ENTITY_KEYS[2..].contains(&entry.key_text());
            match renamed(entry)
                .filter(|moved| shadowed && !attributes.iter().any(|cell| cell.has_key(moved.key_text())))
            {
                Some(moved) => attributes.push(moved),
                None => kept.push(entry.clone()),
            }
        }
        kept.push(row.get("attrs").unwrap_or(self).with_map(attributes).keyed("attrs"));
        Cow::Owned(self.with_map(kept))
    }
}

pub(super) fn columns<const N: usize>(
    text: &str,
    headings: [&str; N],
    mut builder: Builder,
) -> Parsed<Vec<[String; N]>> {
    let table = CsvTable::read(text, &mut builder)?;
    let places = headings.map(|heading| table.header.iter().position(|cell| folded(&cell.text) == heading));
    if let Some((heading, _)) = headings.iter().zip(places).find(|(_, place)| place.is_none()) {
        return Err(Diagnostic::refusal(
            "csv_header",
            format!("there is no column `{heading}`"),
            table.header[0].at,
            "add it",
        ));
    }
    let cells = |row| {
        places.map(|place| place.and_then(|place| table.row(row).nth(place)).map_or("", |cell| cell.text).to_owned())
    };
    Ok((0..table.len()).map(cells).collect())
}
