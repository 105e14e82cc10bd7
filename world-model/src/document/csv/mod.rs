//! A spreadsheet of entities or of links, as the content document that says the same.
//!
//! Its rows stay packed, and are made into maps one at a time as they are read.

mod links;
mod numbers;
mod rewrite;
mod table;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use links::LinkTable;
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
    /// The designer's own, whose name starts with `#`, or another program's.
    Notes,
    Unnamed,
}

impl CsvColumn {
    fn named(name: &str, links: Option<&LinkTable>, header: &[CsvCell]) -> Self {
        let key = folded(name);
        match (links, name.split_once('.')) {
            _ if name.is_empty() => Self::Unnamed,
            _ if name.starts_with('#') => Self::Notes,
            (Some(links), _) => links.column(name, header),
            (_, Some((prefix, name))) if folded(prefix) == "attrs" => Self::Attribute(name.into()),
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
    links: Option<LinkTable>,
}

impl Sheet {
    /// The cell under a link's `type`, unless it is empty.
    fn type_of(&self, row: usize) -> Option<&str> {
        let is_type = |column: &CsvColumn| matches!(column, CsvColumn::Key(key) if key.as_str() == "type");
        let (_, cell) = self.columns.iter().zip(self.table.row(row)).find(|(column, _)| is_type(column))?;
        Some(cell.text).filter(|text| !text.is_empty())
    }

    fn goes_both_ways(&self, row: usize) -> bool {
        self.links.as_ref().and_then(|links| links.direction(self.type_of(row)?)) == Some(true)
    }
}

/// A row of a spreadsheet, which has been found to make a map.
#[derive(Clone)]
pub struct PackedRow {
    sheet: Arc<Sheet>,
    row: u32,
    /// An undirected link is read twice, the second time from its other end.
    is_reversed: bool,
}

impl std::fmt::Debug for PackedRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "row {}", self.row)
    }
}

struct RowReader<'a> {
    sheet: &'a Sheet,
    builder: &'a mut Builder,
}

pub(super) fn no_table_of_links() -> Box<Diagnostic> {
    let hint = "leave `link_type` out, or send a table with `Source` and `Target`";
    Diagnostic::refusal("csv_header", "a link type was named, but this is not a table of links", (1, 1), hint)
}

pub(super) fn parse(text: &str, mut builder: Builder, file: Option<&str>, link_type: Option<&str>) -> Parsed<Node> {
    let table = CsvTable::read(text, &mut builder, link_type.is_some())?;
    let links = (table.section == "links").then(|| LinkTable::new(&table.header, link_type, file));
    if links.is_none() && link_type.is_some() {
        return Err(no_table_of_links());
    }
    let column = |cell: &CsvCell| CsvColumn::named(&cell.text, links.as_ref(), &table.header);
    let columns: Vec<_> = table.header.iter().map(column).collect();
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
    let mut sheet = Sheet { table, columns, decimal_mark, names: CommonNames::default(), links };
    let at = sheet.table.header[0].at;
    builder.begin(true, at, Style::Plain)?;
    builder.key(sheet.table.section, (0, 0));
    builder.begin(false, at, Style::Plain)?;
    for row in 0..sheet.table.len() {
        job::checkpoint();
        RowReader { sheet: &sheet, builder: &mut builder }.row(row, false)?;
        builder.take_sibling(0);
    }
    sheet.names = builder.names.clone();
    let (sheet, mut list) = (Arc::new(sheet), builder.end()?.clone());
    let trail = list.trail();
    let packed = |(row, is_reversed): (usize, bool)| {
        let place =
            SourcePlace { value: sheet.table.start_of(row), key: (0, 0), index: row as u32, style: Style::Sheet };
        let content = Content::Row(PackedRow { sheet: sheet.clone(), row: row as u32, is_reversed });
        Node { content, place, parent: trail.clone(), key: None }
    };
    let ways = |row| [(row, false), (row, true)].into_iter().take(1 + usize::from(sheet.goes_both_ways(row)));
    list.content = Content::List((0..sheet.table.len()).flat_map(ways).map(packed).collect());
    builder.end()?;
    Ok(Node { content: Content::Map([list].into()), ..builder.finish() })
}

impl RowReader<'_> {
    fn row(&mut self, row: usize, is_reversed: bool) -> Parsed {
        let Sheet { table, columns, links, .. } = self.sheet;
        let is_direction = |text: &str| links.as_ref().is_some_and(|links| links.direction(text).is_some());
        let (mut axes, mut attributes) = ([None; 3], Vec::new());
        self.builder.begin(true, table.start_of(row), Style::Sheet)?;
        for (index, cell) in table.row(row).enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
            let heading = table.header.get(index).map_or(cell.at, |heading| heading.at);
            match columns.get(index) {
                Some(CsvColumn::Key(key)) if key.as_str() == "type" && is_direction(cell.text) => {}
                Some(CsvColumn::Key(key)) => {
                    let other_end =
                        [("from", "to"), ("to", "from")].into_iter().find(|(end, _)| is_reversed && key == end);
                    self.builder.named_key(other_end.map_or_else(|| key.clone(), |(_, end)| Name::fixed(end)), heading);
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
        if let Some(links) = links.as_ref().filter(|_| self.sheet.type_of(row).is_none_or(is_direction)) {
            self.table_type(links, row)?;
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

    /// Gives the table's link type to a row that names none.
    fn table_type(&mut self, links: &LinkTable, row: usize) -> Parsed {
        let at = self.sheet.table.header[0].at;
        if let Some(link_type) = &links.link_type {
            // One place for all rows makes an unknown type one mistake.
            self.builder.key("type", at);
            self.builder.scalar(Content::Text(link_type.clone()), at, Style::Made);
        } else if links.is_foreign {
            let (message, hint) =
                ("this link has no type", "name the type of the table's links, with `?link_type=friend`");
            return Err(Diagnostic::refusal("csv_row", message, self.sheet.table.start_of(row), hint));
        }
        Ok(())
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
    /// Whether this is the link type that a table has from the name of its file.
    pub(super) fn is_named_after_its_file(&self) -> bool {
        let named = |file: &str| self.spelling().is_some_and(|name| file.contains(&format!("{name}.")));
        self.place.style == Style::Made && self.has_key("type") && self.file().is_some_and(named)
    }

    /// An item of `entities` or `links` as its reader should see it: a spreadsheet's row becomes a map.
    pub fn unpacked(&self) -> Cow<'_, Self> {
        let Content::Row(PackedRow { sheet, row, is_reversed }) = &self.content else { return Cow::Borrowed(self) };
        let mut builder = Builder::within(self.parent.clone(), self.place.index, sheet.names.clone());
        RowReader { sheet, builder: &mut builder }.row(*row as usize, *is_reversed).expect("it has been read before");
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
    let table = CsvTable::read(text, &mut builder, false)?;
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
