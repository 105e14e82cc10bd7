//! A spreadsheet of entities or of links, as the content document that says the same.

mod numbers;
mod table;

use std::borrow::Cow;
use std::collections::HashSet;

pub(super) use numbers::is_ambiguous;
use table::{CsvCell, CsvTable, folded};

use super::builder::Builder;
use super::place::{Style, after};
use super::{Content, Diagnostic, Node, Parsed};
use crate::base::Name;

/// The columns that are keys of an entity. Any other is an attribute.
const ENTITY_KEYS: [&str; 10] =
    ["id", "kind", "type", "radius", "speed", "embodied", "held", "detail", "memory", "fade"];
const LIST_KEYS: [&str; 3] = ["tags", "schedules", "brains"];
const AXES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum CsvColumn {
    Key(String),
    List(String),
    Pos,
    Axis(usize),
    Attribute(String),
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
            _ if section == "links" => Self::Key(name.to_lowercase().replace(' ', "_")),
            Some((prefix, name)) if folded(prefix) == "attrs" => Self::Attribute(name.into()),
            _ if key == "pos" => Self::Pos,
            _ if ENTITY_KEYS.contains(&key.as_str()) => Self::Key(key),
            _ if LIST_KEYS.contains(&key.as_str()) => Self::List(key),
            _ => AXES.iter().position(|axis| *axis == key).map_or_else(|| Self::Attribute(name.into()), Self::Axis),
        }
    }
}

struct CsvSection<'a> {
    table: &'a CsvTable,
    columns: Vec<CsvColumn>,
    decimal_mark: Option<char>,
    builder: Builder,
}

pub(super) fn parse(text: &str, builder: Builder) -> Parsed<Node> {
    let table = CsvTable::read(text)?;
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
    let cells = table.rows.iter().flat_map(|row| columns.iter().zip(row)).filter(|(column, _)| may_be_number(column));
    let decimal_mark = numbers::decimal_mark(cells.map(|(_, cell)| cell.text.as_str()), table.separator);
    let mut sheet = CsvSection { table: &table, columns, decimal_mark, builder };
    let at = table.header[0].at;
    sheet.builder.begin(true, at, Style::Plain)?;
    sheet.builder.key(table.section, (0, 0));
    sheet.builder.begin(false, at, Style::Plain)?;
    table.rows.iter().try_for_each(|row| sheet.row(row))?;
    sheet.builder.end()?;
    sheet.builder.end()?;
    Ok(sheet.builder.finish())
}

impl CsvSection<'_> {
    fn row(&mut self, row: &[CsvCell]) -> Parsed {
        let (mut axes, mut attributes) = ([None; 3], Vec::new());
        self.builder.begin(true, row[0].at, Style::Sheet)?;
        for (index, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
            let heading = self.table.header.get(index).map_or(cell.at, |heading| heading.at);
            match self.columns.get(index).cloned() {
                Some(CsvColumn::Key(key)) => {
                    self.builder.key(&key, heading);
                    self.value(&if key == "kind" {
                        CsvCell { text: cell.text.to_lowercase(), at: cell.at }
                    } else {
                        cell.clone()
                    });
                }
                Some(CsvColumn::List(key)) => self.list(&key, cell, &split(cell, &[',', ';', '|', '\n']))?,
                Some(CsvColumn::Pos) => self.list("pos", cell, &coordinates(cell))?,
                Some(CsvColumn::Axis(axis)) => axes[axis] = Some(cell),
                Some(CsvColumn::Attribute(name)) => attributes.push((name, heading, cell)),
                Some(CsvColumn::Notes) => {}
                // Data frames are saved with their row numbers in front.
                Some(CsvColumn::Unnamed) if index == 0 && cell.text.parse::<u64>().is_ok() => {}
                Some(CsvColumn::Unnamed) | None => {
                    let separator = char::from(self.table.separator).escape_default();
                    let hint =
                        format!("name the column, or put quotes around an earlier cell that holds a `{separator}`");
                    return Err(Diagnostic::refusal("csv_row", "this cell is in a column with no name", cell.at, hint));
                }
            }
        }
        match axes {
            [None, None, None] => {}
            [Some(x), Some(_), _] => self.list("pos", x, &axes.into_iter().flatten().cloned().collect::<Vec<_>>())?,
            _ => {
                let at = axes.into_iter().flatten().next().map_or(row[0].at, |cell| cell.at);
                return Err(Diagnostic::refusal(
                    "csv_row",
                    "this position lacks its `x` or `y`",
                    at,
                    "give both, or neither",
                ));
            }
        }
        if let Some((.., first)) = attributes.first() {
            self.builder.key("attrs", first.at);
            self.builder.begin(true, first.at, Style::Plain)?;
            for (name, heading, cell) in attributes {
                self.builder.key(&name, heading);
                self.value(cell);
            }
            self.builder.end()?;
        }
        self.builder.end().map(drop)
    }

    fn value(&mut self, cell: &CsvCell) {
        let text = self.builder.name(&cell.text);
        let content = match numbers::number(&text, self.decimal_mark, self.table.separator) {
            Some(number) => Content::Number(number, text),
            None => Content::Text(text),
        };
        self.builder.scalar(content, cell.at, Style::Sheet);
    }

    fn list(&mut self, key: &str, first: &CsvCell, items: &[CsvCell]) -> Parsed {
        self.builder.key(key, first.at);
        self.builder.begin(false, first.at, Style::Plain)?;
        items.iter().for_each(|item| self.value(item));
        self.builder.end().map(drop)
    }
}

/// The items of a list in one cell, with or without brackets.
fn split(cell: &CsvCell, separators: &[char]) -> Vec<CsvCell> {
    let is_padding = |c: char| c.is_whitespace() || "[]\"".contains(c) || separators.contains(&c);
    let (mut items, mut at) = (Vec::new(), cell.at);
    for piece in cell.text.split_inclusive(separators) {
        let padding = &piece[..piece.len() - piece.trim_start_matches(is_padding).len()];
        items.push(CsvCell { text: piece.trim_matches(is_padding).into(), at: after(at, padding) });
        at = after(at, piece);
    }
    items.retain(|item| !item.text.is_empty());
    items
}

/// `3,4`, `(3, 4)`, or with decimal commas `3,5 4` or `3,5; 4`.
fn coordinates(cell: &CsvCell) -> Vec<CsvCell> {
    let commas_separate = cell.text.contains(", ") || !cell.text.contains([';', ' ']);
    split(cell, if commas_separate { &['(', ')', ','] } else { &['(', ')', ';', ' '] })
}

impl Node {
    /// An entity as its reader should see it. A spreadsheet's row is fitted to the `declared` attributes: its headings
    /// name them in any case, and one called `speed`, say, takes that column from the built-in key.
    pub(crate) fn fit_columns<'a>(&self, declared: impl Iterator<Item = &'a Name>) -> Cow<'_, Self> {
        let (Style::Sheet, Content::Map(entries)) = (&self.place.style, &self.content) else {
            return Cow::Borrowed(self);
        };
        let declared: Vec<_> = declared.map(|name| (folded(name), name)).collect();
        let renamed = |entry: &Node| {
            let key = folded(entry.key_text());
            let exact = declared.iter().find(|(_, name)| entry.has_key(name));
            let (_, name) = exact.or_else(|| declared.iter().find(|(name, _)| *name == key))?;
            Some(entry.keyed(name))
        };
        let mut attributes = match self.get("attrs").map(|attrs| &attrs.content) {
            Some(Content::Map(cells)) => {
                cells.iter().map(|cell| renamed(cell).unwrap_or_else(|| cell.clone())).collect()
            }
            _ => Vec::new(),
        };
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
        let attrs = self.get("attrs").unwrap_or(self).with(Content::Map(attributes.into()));
        kept.push(attrs.keyed("attrs"));
        Cow::Owned(self.with(Content::Map(kept.into())))
    }
}
