//! A spreadsheet's row with some of its values changed.

use std::ops::Range;

use serde_json::Map;

use super::table::folded;
use super::{CsvColumn, PackedRow};
use crate::Json;
use crate::document::{Content, Node};

impl PackedRow {
    /// The lines of its file that it takes, counted from 0.
    pub(in crate::document) fn lines(&self) -> Range<usize> {
        let (table, row) = (&self.sheet.table, self.row as usize);
        let last = table.row(row).last().map_or(0, |cell| cell.at.0 as usize + cell.text.matches('\n').count());
        table.start_of(row).0 as usize - 1..last
    }

    fn cell(&self, value: &Json) -> String {
        match value {
            Json::Null => String::new(),
            Json::String(text) => text.clone(),
            Json::Array(items) => items.iter().map(|item| self.cell(item)).collect::<Vec<_>>().join(", "),
            Json::Number(number) => {
                let mark = self.sheet.decimal_mark.unwrap_or('.').to_string();
                number.to_string().trim_end_matches(".0").replace('.', &mark)
            }
            other => other.to_string(),
        }
    }
}

impl CsvColumn {
    /// What it holds of a key's value, if it is for that key. An attribute's key is its name.
    fn part<'v>(&self, key: &str, is_attribute: bool, value: &'v Json) -> Option<&'v Json> {
        match self {
            Self::Attribute(name) if is_attribute && folded(name) == folded(key) => Some(value),
            // An attribute may have taken the column of a built-in key.
            Self::Key(name) | Self::List(name) if name.as_str() == key => Some(value),
            Self::Pos if !is_attribute && key == "pos" => Some(value),
            Self::Axis(axis) if !is_attribute && key == "pos" => Some(&value[*axis]),
            _ => None,
        }
    }
}

impl Node {
    /// This row as a line of its table, with other values under some keys. Null empties a cell. The error is a key that
    /// has no column. None if this is no row.
    pub fn row_with(&self, changes: &Map<String, Json>) -> Option<Result<String, String>> {
        let Content::Row(row) = &self.content else { return None };
        let (table, columns) = (&row.sheet.table, &row.sheet.columns);
        let mut cells: Vec<_> = table.row(row.row as usize).map(|cell| cell.text.to_owned()).collect();
        cells.resize(cells.len().max(columns.len()), String::new());
        let attributes = changes.get("attrs").and_then(Json::as_object).into_iter().flatten();
        let keys = changes.iter().filter(|(key, _)| *key != "attrs").map(|change| (change, false));
        for ((key, value), is_attribute) in keys.chain(attributes.map(|change| (change, true))) {
            let mut has_column = false;
            for (column, cell) in columns.iter().zip(&mut cells) {
                if let Some(part) = column.part(key, is_attribute, value) {
                    (*cell, has_column) = (row.cell(part), true);
                }
            }
            if !has_column {
                return Some(Err(key.clone()));
            }
        }
        let separator = char::from(table.separator);
        let quoted = |cell: &String| match cell.contains([separator, '"', '\n']) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.clone(),
        };
        Some(Ok(cells.iter().map(quoted).collect::<Vec<_>>().join(&separator.to_string()) + "\n"))
    }
}
