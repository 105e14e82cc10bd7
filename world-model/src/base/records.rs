use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Read, Take, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::record_list::decode;
use super::{Key, RecordKey, RecordList};
use crate::Json;

/// Stored state, by kind and key. A snapshot holds every record of a world; a batch holds those that changed, and
/// deletions.
#[derive(Clone, Default)]
pub struct Records(BTreeMap<String, RecordList>);

/// Stored state that cannot be read, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damaged(pub String);

impl Damaged {
    pub fn misfit(kind: &str, name: impl Display) -> Self {
        Self(format!("record \"{kind}/{name}\" is missing or does not fit the rest of the world"))
    }

    fn unreadable(kind: &str, key: &Key, fault: &str) -> Self {
        Self(format!("record \"{kind}/{key}\" cannot be read: {fault}"))
    }
}

impl Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Damaged {}

impl Records {
    /// For writing many of one kind.
    pub fn of(&mut self, kind: &str) -> &mut RecordList {
        if !self.0.contains_key(kind) {
            self.0.insert(kind.into(), RecordList::default());
        }
        self.0.get_mut(kind).expect("it is there now")
    }

    pub fn put<'k>(&mut self, kind: &str, key: impl Into<Key<'k>>, record: &impl Serialize) {
        self.of(kind).put(key, record);
    }

    /// Stores the record, or its deletion.
    pub fn set<'k>(&mut self, kind: &str, key: impl Into<Key<'k>>, record: Option<impl Serialize>) {
        self.of(kind).set(key, record);
    }

    pub fn delete<'k>(&mut self, kind: &str, key: impl Into<Key<'k>>) {
        self.set(kind, key, None::<()>);
    }

    /// Adds these after the others of their kind.
    pub fn append(&mut self, kind: &str, more: RecordList) {
        match self.of(kind) {
            list if list.is_empty() => *list = more,
            list => more.as_written().for_each(|entry| list.push(entry)),
        }
    }

    /// Lays a batch over this snapshot.
    pub fn apply(&mut self, batch: Self) {
        for (kind, more) in batch.0.into_iter().filter(|(_, more)| !more.is_empty()) {
            self.append(&kind, more);
            let list = self.of(&kind);
            std::mem::take(list).entries().filter(|(_, value)| value.is_some()).for_each(|entry| list.push(entry));
        }
    }

    pub fn retain_kinds(&mut self, keeps: impl Fn(&str) -> bool) {
        self.0.retain(|kind, _| keeps(kind));
    }

    pub fn is_empty(&self) -> bool {
        self.lists().next().is_none()
    }

    fn lists(&self) -> impl Iterator<Item = (&String, &RecordList)> {
        self.0.iter().filter(|(_, list)| !list.is_empty())
    }

    fn entries(&self) -> impl Iterator<Item = (&String, Key<'_>, Option<&[u8]>)> {
        self.0.iter().flat_map(|(kind, list)| list.entries().map(move |(key, value)| (kind, key, value)))
    }

    /// It looks through all of the kind.
    pub fn get<'k, T: DeserializeOwned>(&self, kind: &str, key: impl Into<Key<'k>>) -> Result<Option<T>, Damaged> {
        let key = key.into();
        let found = self.0.get(kind).and_then(|list| list.as_written().filter(|(other, _)| *other == key).last()?.1);
        found.map(decode).transpose().map_err(|fault| Damaged::unreadable(kind, &key, &fault))
    }

    /// Every record of one kind, in order of key.
    pub fn all<'r, K: RecordKey + 'r, T: Deserialize<'r> + 'r>(
        &'r self,
        kind: &str,
    ) -> impl Iterator<Item = Result<(K, T), Damaged>> + use<'r, K, T> {
        self.0.get_key_value(kind).into_iter().flat_map(|(kind, list)| {
            list.read().map(|read| read.map_err(|(key, fault)| Damaged::unreadable(kind, &key, &fault)))
        })
    }

    /// The kinds that are called `family/name`, each with its name.
    pub fn family(&self, family: &str) -> impl Iterator<Item = (&str, &str)> {
        // '0' follows '/'.
        let kinds = self.0.range(format!("{family}/")..format!("{family}0"));
        kinds.map(move |(kind, _)| (kind.as_str(), &kind[family.len() + 1..]))
    }

    /// Each kind's name, keys and values, each behind its length.
    pub fn write_bytes(&self, out: &mut impl Write) -> io::Result<()> {
        let mut parts = self.lists().flat_map(|(kind, list)| [kind.as_bytes(), &list.keys, &list.values]);
        parts.try_for_each(|part| leb128::write::unsigned(out, part.len() as u64).and_then(|_| out.write_all(part)))
    }

    /// How many bytes that writes.
    pub fn byte_count(&self) -> usize {
        let parts = self.lists().flat_map(|(kind, list)| [kind.len(), list.keys.len(), list.values.len()]);
        parts.map(|length| length.max(1).ilog2() as usize / 7 + 1 + length).sum()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.byte_count());
        self.write_bytes(&mut bytes).expect("memory takes any bytes");
        bytes
    }

    /// The reverse of `to_bytes`. The bytes of a snapshot followed by those of batches give the world after them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Damaged> {
        Self::read_bytes(bytes.take(bytes.len() as u64))
    }

    /// The same from a stream, whose limit is how many bytes it has. No more memory than that is taken.
    pub fn read_bytes(mut rest: Take<impl Read>) -> Result<Self, Damaged> {
        let mut records = Self::default();
        while rest.limit() > 0 {
            let mut part = || {
                let length = leb128::read::unsigned(&mut rest).ok().filter(|length| *length <= rest.limit())?;
                let mut bytes = vec![0; usize::try_from(length).ok()?];
                rest.read_exact(&mut bytes).ok().map(|()| bytes)
            };
            let mut read = || Some((String::from_utf8(part()?).ok()?, RecordList::from_bytes(part()?, part()?)?));
            let (kind, list) = read().ok_or_else(|| Damaged("its records are cut short or out of step".into()))?;
            if !list.is_empty() {
                records.append(&kind, list);
            }
        }
        Ok(records)
    }

    /// The same for all that hold the same, in whatever order it was written.
    pub fn digest(&self) -> blake3::Hash {
        let mut sorted = Self::default();
        sorted.apply(self.clone());
        blake3::hash(&sorted.to_bytes())
    }

    /// For people to read: each under `kind/key`, as JSON if it can be, and `None` for a deletion.
    pub fn listed(&self) -> BTreeMap<String, Option<String>> {
        let text = |value: &[u8]| decode::<Json>(value).map_or_else(|_| format!("{value:x?}"), |json| json.to_string());
        self.entries().map(|(kind, key, value)| (format!("{kind}/{key}"), value.map(text))).collect()
    }
}

impl PartialEq for Records {
    fn eq(&self, other: &Self) -> bool {
        self.entries().eq(other.entries())
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.listed().fmt(f)
    }
}

/// For `#[serde(with = ...)]` on JSON that is stored as its text.
pub mod json_text {
    use serde::{Deserialize, Deserializer, Serializer};
    use serde_json::value::RawValue;

    pub fn serialize<S: Serializer>(json: &RawValue, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serde::Serialize::serialize(json, serializer)
        } else {
            serializer.serialize_str(json.get())
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<RawValue>, D::Error> {
        if deserializer.is_human_readable() {
            return Deserialize::deserialize(deserializer);
        }
        RawValue::from_string(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use thin_vec::ThinVec;

    use super::*;
    use crate::Rng;

    fn any_key(rng: &mut Rng, shape: usize) -> Key<'static> {
        let mut number = || *rng.pick(&[0, 1, 2, 300, u64::from(u32::MAX), u64::MAX]);
        match shape {
            0 => Key::Number(number()),
            1 => Key::Pair(number(), number()),
            _ => Key::Text(format!("\0Žofie/{}", number()).into()),
        }
    }

    #[test]
    fn batches_laid_end_to_end_read_as_a_map_does() {
        for seed in 0..200 {
            let (mut rng, mut bytes, mut disk, mut map) =
                (Rng::new(seed), Vec::new(), Records::default(), BTreeMap::new());
            for _ in 0..4 {
                let mut batch = Records::default();
                for _ in 0..rng.below(6) {
                    let shape = rng.below(3);
                    let (key, value) = (any_key(&mut rng, shape), rng.chance(0.7).then(|| rng.bits()));
                    map.insert(format!("{shape}/{key}"), value.map(|value| value.to_string()));
                    batch.set(&shape.to_string(), key, value);
                }
                assert_eq!(batch.to_bytes().len(), batch.byte_count());
                bytes.extend(batch.to_bytes());
                disk.apply(batch);
            }
            let read = Records::from_bytes(&bytes).unwrap();
            assert_eq!((read.listed(), read.digest()), (map.clone(), disk.digest()));
            map.retain(|_, value| value.is_some());
            assert_eq!(disk.listed(), map);
        }
    }

    #[test]
    fn a_field_may_be_added_anywhere() {
        #[derive(Debug, PartialEq, Deserialize)]
        struct Later {
            #[serde(default)]
            added: u32,
            coin: f64,
        }
        let mut records = Records::default();
        records.put("purse", "", &serde_json::json!({"coin": 3, "dropped": [1]}));
        assert_eq!(records.get("purse", ""), Ok(Some(Later { added: 0, coin: 3.0 })));
    }

    #[test]
    fn a_record_that_lies_about_its_length_or_nests_without_end_is_refused() {
        assert!(decode::<ThinVec<[u64; 32]>>(&[0xdd, 0xff, 0xff, 0xff, 0xff, 1]).is_err());
        assert!(decode::<Json>(&[0x91; 100_000]).unwrap_err().contains("depth"));
        assert!(Records::from_bytes(&[1, b'a', 0xff, 0xff, 0xff, 0xff, 0x0f]).is_err());
    }
}
