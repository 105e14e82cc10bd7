//! Tables of links, as Callboard's own or as a program for graphs saves them.

use super::CsvColumn;
use super::table::{CsvCell, folded};
use crate::base::Name;
use crate::document::slip_for;

const TERMS: [&str; 2] = ["weight", "expires"];

/// How to read a table of links.
pub(super) struct LinkTable {
    /// Whether another program made it, so that it has columns of its own, and `Type` may be a direction.
    pub(super) is_foreign: bool,
    /// For the rows that name no link type.
    pub(super) link_type: Option<Name>,
}

fn has(header: &[CsvCell], name: &str) -> bool {
    header.iter().any(|cell| folded(&cell.text) == name)
}

/// Whether these are the headings of links. With `is_expected`, somebody has said that they are.
pub(super) fn is_header(header: &[CsvCell], is_expected: bool) -> bool {
    let has = |name| has(header, name);
    let has_entities = has("id") && ["tags", "schedules", "x", "pos"].into_iter().any(has);
    (has("from") && has("to") && (has("type") || !has("id") || is_expected))
        || (has("source") && has("target") && (!has_entities || is_expected))
}

impl LinkTable {
    /// Without a link type that was `named`, it is the last word in the name of its `file`.
    pub(super) fn new(header: &[CsvCell], named: Option<&str>, file: Option<&str>) -> Self {
        let is_foreign = named.is_some() || !["from", "type", "to"].into_iter().all(|name| has(header, name));
        let stem = file.and_then(|file| file.rsplit(['/', '\\']).next()?.rsplit('.').nth(1));
        Self { is_foreign, link_type: named.or(stem).filter(|_| is_foreign).map(Name::new) }
    }

    pub(super) fn column(&self, name: &str, header: &[CsvCell]) -> CsvColumn {
        let key = folded(name);
        let has_own_ends = has(header, "from") && has(header, "to");
        match key.as_str() {
            "source" if !has_own_ends => CsvColumn::Key("from".into()),
            "target" if !has_own_ends => CsvColumn::Key("to".into()),
            "from" | "to" if !has_own_ends => CsvColumn::Notes,
            "from" | "to" | "type" | "weight" | "expires" => CsvColumn::Key(key.into()),
            // A misspelt `weight` must not be passed over.
            _ if self.is_foreign && slip_for(&key, TERMS).is_none() => CsvColumn::Notes,
            _ => CsvColumn::Key(name.to_lowercase().replace(' ', "_").into()),
        }
    }

    /// For a cell under `Type` that gives a direction: whether the link goes both ways.
    pub(super) fn direction(&self, cell: &str) -> Option<bool> {
        let both_ways = [("directed", false), ("undirected", true), ("mutual", true)];
        both_ways.iter().find(|(word, _)| self.is_foreign && cell.eq_ignore_ascii_case(word)).map(|(_, both)| *both)
    }
}
