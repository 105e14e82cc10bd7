//! Each story and each watch has a table of matches of its own.

use std::fmt::Display;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use world_model::{Damaged, Name, Records, Rows, Table};

/// The owner's name is quoted, so that none is the start of another.
fn owned_kind(kind: &str, owner: &Name) -> String {
    format!("{kind}/{}", serde_json::json!(owner))
}

pub(crate) fn write_owned<K, V>(table: &Table<K, V>, kind: &str, owner: &Name, rows: Rows, records: &mut Records)
where
    K: Ord + Clone + Display + FromStr,
    V: Clone + Serialize,
{
    if rows != Rows::Changed || table.has_changed() {
        table.write(&owned_kind(kind, owner), rows, records);
    }
}

pub(crate) fn read_owned<K, V>(kind: &str, owner: &Name, records: &Records) -> Result<Table<K, V>, Damaged>
where
    K: Ord + Clone + Display + FromStr,
    V: Clone + DeserializeOwned,
{
    let mut table = Table::default();
    table.read(&owned_kind(kind, owner), records).map(|()| table)
}
