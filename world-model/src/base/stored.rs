//! Knowing what to store: state that remembers which of its records have changed.

use std::ops::{Deref, DerefMut};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Damaged, OrdMap, RecordKey, Records};

/// Records whose kinds start so are logs and the like, which neither a save nor the hash has.
pub const LOG_KINDS: &str = "log-";

/// Which records to write.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    /// For a snapshot.
    All,
    /// All but the logs, for a save or the hash.
    Saved,
    /// Those that have changed or gone since `mark_clean`, for a batch.
    Changed,
}

impl Rows {
    fn skips(self, kind: &str) -> bool {
        self == Self::Saved && kind.starts_with(LOG_KINDS)
    }
}

/// State that is stored as records. `stored!` implements it from a list of fields.
pub trait Stored {
    fn write(&self, rows: Rows, records: &mut Records);

    /// Forgets what has changed.
    fn mark_clean(&mut self);

    /// Writes a batch.
    fn flush(&mut self, records: &mut Records) {
        self.write(Rows::Changed, records);
        self.mark_clean();
    }
}

/// Implements `Stored`, and a method `read_tables` for restoring, from one list.
///
/// `"kind" => field` is a `Table`, and `"kind/name" => field` a `Single`. After them, `..field` is a part that is `Stored`
/// itself, and which its owner restores.
#[macro_export]
macro_rules! stored {
    ($owner:ty: $($kind:literal => $($table:ident).+,)* $(..$part:ident,)*) => {
        impl $crate::Stored for $owner {
            fn write(&self, rows: $crate::Rows, records: &mut $crate::Records) {
                $(self.$($table).+.write($kind, rows, records);)*
                $($crate::Stored::write(&self.$part, rows, records);)*
            }

            fn mark_clean(&mut self) {
                $(self.$($table).+.mark_clean();)*
                $($crate::Stored::mark_clean(&mut self.$part);)*
            }
        }

        impl $owner {
            #[allow(dead_code, unused_variables)]
            fn read_tables(&mut self, records: &$crate::Records) -> Result<(), $crate::Damaged> {
                $(self.$($table).+.read($kind, records)?;)*
                Ok(())
            }
        }
    };
}

/// A map that is stored as one record for each row. Cheap to clone; put large rows in an `Arc`.
#[derive(Clone)]
pub struct Table<K, V> {
    rows: OrdMap<K, V>,
    /// With whether the row was there at `mark_clean`. One that came and went since leaves nothing behind.
    changed: OrdMap<K, bool>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { rows: OrdMap::new(), changed: OrdMap::new() }
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = OrdMap<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

/// Returns whether the row was there at `mark_clean`, which only its first change can tell.
fn note_change<K: Ord + Clone>(changed: &mut OrdMap<K, bool>, key: &K, was_there: bool) -> bool {
    changed.get(key).copied().or_else(|| changed.insert(key.clone(), was_there)).unwrap_or(was_there)
}

impl<K: Ord + Clone + RecordKey, V: Clone> Table<K, V> {
    pub fn insert(&mut self, key: K, row: V) -> Option<V> {
        let before = self.rows.insert(key.clone(), row);
        note_change(&mut self.changed, &key, before.is_some());
        before
    }

    pub fn edit(&mut self, key: &K) -> Option<&mut V> {
        let row = self.rows.get_mut(key)?;
        note_change(&mut self.changed, key, true);
        Some(row)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let before = self.rows.remove(key)?;
        if !note_change(&mut self.changed, key, true) {
            self.changed.remove(key);
        }
        Some(before)
    }

    /// Inserts or removes a row, unless it is so already.
    pub fn set(&mut self, key: &K, row: Option<V>)
    where
        V: PartialEq,
    {
        match row {
            row if self.rows.get(key) == row.as_ref() => None,
            Some(row) => self.insert(key.clone(), row),
            None => self.remove(key),
        };
    }

    pub fn clear(&mut self) {
        self.rows.clone().keys().for_each(|key| _ = self.remove(key));
    }

    /// The keys of the rows that pass a test, for a caller who will change them.
    pub fn keys_where(&self, test: impl Fn(&K, &V) -> bool) -> Vec<K> {
        self.rows.iter().filter(|(key, row)| test(key, row)).map(|(key, _)| key.clone()).collect()
    }

    pub fn has_changed(&self) -> bool {
        !self.changed.is_empty()
    }

    pub fn write(&self, kind: &str, rows: Rows, records: &mut Records)
    where
        V: Serialize,
    {
        if rows == Rows::Changed {
            self.changed.keys().for_each(|key| records.set(kind, key, self.rows.get(key)));
        } else if !rows.skips(kind) {
            let list = records.of(kind);
            self.rows.iter().for_each(|(key, row)| list.put(key, row));
        }
    }

    pub fn mark_clean(&mut self) {
        if self.has_changed() {
            self.changed.clear();
        }
    }

    /// Fills an empty one.
    pub fn read(&mut self, kind: &str, records: &Records) -> Result<(), Damaged>
    where
        V: DeserializeOwned,
    {
        for record in records.all(kind) {
            let (key, row) = record?;
            self.rows.insert(key, row);
        }
        Ok(())
    }
}

impl<V: Clone> Table<u64, V> {
    /// A key above all that it has.
    pub fn next_key(&self) -> u64 {
        self.rows.get_max().map_or(0, |(last, _)| last.saturating_add(1))
    }

    /// Adds a last row. If there are then more than `most`, it drops and returns the first.
    pub fn push_bounded(&mut self, row: V, most: usize) -> Option<V> {
        self.insert(self.next_key(), row);
        let first = self.rows.get_min().filter(|_| self.rows.len() > most)?.0;
        self.remove(&first)
    }
}

/// A value that is stored as one record, or as none while it has its default.
#[derive(Clone)]
pub struct Single<T> {
    value: T,
    /// As it was at `mark_clean`, if that is known.
    clean: Option<T>,
}

impl<T: Default> Default for Single<T> {
    fn default() -> Self {
        Self { value: T::default(), clean: Some(T::default()) }
    }
}

impl<T> Deref for Single<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Single<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned> Single<T> {
    /// One that the next batch has, whatever it then holds.
    pub fn new(value: T) -> Self {
        Self { value, clean: None }
    }

    pub fn write(&self, key: &str, rows: Rows, records: &mut Records) {
        let ((kind, name), record) = (split(key), Some(&self.value).filter(|value| **value != T::default()));
        let is_wanted = match rows {
            Rows::Changed => self.clean.as_ref() != Some(&self.value),
            _ => record.is_some() && !rows.skips(kind),
        };
        if is_wanted {
            records.set(kind, name, record);
        }
    }

    pub fn mark_clean(&mut self) {
        self.clean = Some(self.value.clone());
    }

    pub fn read(&mut self, key: &str, records: &Records) -> Result<(), Damaged> {
        let (kind, name) = split(key);
        self.value = records.get(kind, name)?.unwrap_or_default();
        self.mark_clean();
        Ok(())
    }
}

fn split(key: &str) -> (&str, &str) {
    key.split_once('/').expect("a record's key is `kind/name`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Shop {
        stock: Table<u64, u32>,
        sales: Table<u64, u32>,
        coin: Single<u32>,
    }

    crate::stored!(Shop: "stock" => stock, "log-sale" => sales, "shop/coin" => coin,);

    fn written(shop: &Shop, rows: Rows) -> Records {
        let mut records = Records::default();
        shop.write(rows, &mut records);
        records
    }

    #[test]
    fn batches_hold_only_what_changed_and_add_up_to_a_snapshot() {
        let (mut shop, mut disk) = (Shop::default(), Records::default());
        (1..=3).for_each(|key| _ = shop.stock.insert(key, 5));
        shop.sales.insert(0, 1);
        *shop.coin = 9;
        shop.flush(&mut disk);
        assert_eq!(
            Vec::from_iter(written(&shop, Rows::Saved).listed().into_keys()),
            ["shop/coin", "stock/1", "stock/2", "stock/3"]
        );

        shop.stock.set(&1, Some(5));
        shop.stock.set(&2, None);
        shop.stock.insert(4, 1);
        shop.stock.remove(&4);
        *shop.coin = 0;
        let batch = written(&shop, Rows::Changed);
        assert_eq!(Vec::from_iter(batch.listed()), [("shop/coin".into(), None), ("stock/2".into(), None)]);
        disk.apply(batch);

        let mut restored = Shop::default();
        restored.read_tables(&disk).unwrap();
        assert_eq!(written(&restored, Rows::All), written(&shop, Rows::All));
        assert_eq!(written(&restored, Rows::Changed), Records::default());
    }
}
