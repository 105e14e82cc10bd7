//! Each story and each watch has a table of matches of its own.

use serde::Serialize;
use serde::de::DeserializeOwned;
use world_model::base::RecordKey;
use world_model::{Damaged, Name, Records, Rows, Table};

pub(crate) fn write_owned<K, V>(table: &Table<K, V>, kind: &str, owner: &Name, rows: Rows, records: &mut Records)
where
    K: Ord + Clone + RecordKey,
    V: Clone + Serialize,
{
    if rows != Rows::Changed || table.has_changed() {
        table.write(&format!("{kind}/{owner}"), rows, records);
    }
}

pub(crate) fn read_owned<K, V>(kind: &str, owner: &Name, records: &Records) -> Result<Table<K, V>, Damaged>
where
    K: Ord + Clone + RecordKey,
    V: Clone + DeserializeOwned,
{
    let mut table = Table::default();
    table.read(&format!("{kind}/{owner}"), records).map(|()| table)
}
