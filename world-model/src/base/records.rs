use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Stored state: JSON texts under keys of the form `kind/name`. A snapshot holds every record of a world; a batch
/// holds those that changed, with `None` for a deleted one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Records(pub BTreeMap<String, Option<String>>);

/// Stored state that cannot be read, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damaged(pub String);

impl Damaged {
    pub fn misfit(kind: &str, name: impl Display) -> Self {
        Self(format!("record \"{kind}/{name}\" is missing or does not fit the rest of the world"))
    }
}

impl Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Damaged {}

impl Records {
    pub fn put(&mut self, kind: &str, name: impl Display, record: &impl Serialize) {
        self.set(kind, name, Some(record));
    }

    /// Stores the record, or its deletion.
    pub fn set(&mut self, kind: &str, name: impl Display, record: Option<impl Serialize>) {
        let text = record.map(|record| serde_json::to_string(&record).expect("records have text keys only"));
        let mut key = String::with_capacity(kind.len() + 12);
        write!(key, "{kind}/{name}").expect("a string takes any text");
        self.0.insert(key, text);
    }

    pub fn delete(&mut self, kind: &str, name: impl Display) {
        self.set(kind, name, None::<()>);
    }

    /// Lays a batch over this snapshot.
    pub fn apply(&mut self, batch: Self) {
        for (key, text) in batch.0 {
            match text {
                Some(_) => self.0.insert(key, text),
                None => self.0.remove(&key),
            };
        }
    }

    pub fn get<T: DeserializeOwned>(&self, kind: &str, name: impl Display) -> Result<Option<T>, Damaged> {
        let key = format!("{kind}/{name}");
        self.0.get(&key).and_then(Option::as_deref).map(|text| parse(&key, text)).transpose()
    }

    /// Every record of one kind with its name, ordered by name.
    pub fn all<T: DeserializeOwned>(&self, kind: &str) -> Result<Vec<(&str, T)>, Damaged> {
        // '0' follows '/'.
        let present =
            self.0.range(format!("{kind}/")..format!("{kind}0")).filter_map(|(key, text)| Some((key, text.as_ref()?)));
        present.map(|(key, text)| Ok((&key[kind.len() + 1..], parse(key, text)?))).collect()
    }
}

fn parse<T: DeserializeOwned>(key: &str, text: &str) -> Result<T, Damaged> {
    serde_json::from_str(text).map_err(|error| Damaged(format!("record {key:?} cannot be read: {error}")))
}
