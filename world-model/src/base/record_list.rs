//! The records of one kind, as the bytes that are stored. Adding one allocates nothing.

use serde::Serialize;
use serde::de::{Deserialize, IgnoredAny};

use super::{Key, RecordKey};

/// Deeper than any record, and shallow enough for the stack.
const DEEPEST: usize = 200;
/// How MessagePack begins a list of over 65,535 items.
const LONG_LIST: u8 = 0xdd;

/// A key, and the record or its deletion.
pub(super) type Entry<'r> = (Key<'r>, Option<&'r [u8]>);

/// Of the entries with one key, the last counts.
#[derive(Clone, Default)]
pub struct RecordList {
    /// For each entry, in LEB128: its length and the shape of its key, then how far its key is from the one before.
    pub(super) keys: Vec<u8>,
    /// MessagePack, with the names of fields.
    pub(super) values: Vec<u8>,
    last: (u64, u64),
    /// Whether some key may not be above the one before it. All text keys count as such.
    jumbled: bool,
}

/// The second of a pair is likely to be near the one before it or, in a new run, near the first.
#[inline]
fn expected_second(last: (u64, u64), first: u64) -> u64 {
    if first == last.0 { last.1 } else { first }
}

impl RecordList {
    #[inline]
    pub fn put<'k>(&mut self, key: impl Into<Key<'k>>, record: &impl Serialize) {
        let start = self.values.len();
        rmp_serde::encode::write_named(&mut self.values, record).expect("memory takes any record");
        self.push_key(&key.into(), Some(self.values.len() - start));
    }

    /// Stores the record, or its deletion.
    #[inline]
    pub fn set<'k>(&mut self, key: impl Into<Key<'k>>, record: Option<impl Serialize>) {
        match record {
            Some(record) => self.put(key, &record),
            None => self.push_key(&key.into(), None),
        }
    }

    pub(super) fn push(&mut self, (key, value): Entry) {
        self.values.extend_from_slice(value.unwrap_or_default());
        self.push_key(&key, value.map(<[u8]>::len));
    }

    fn push_key(&mut self, key: &Key, length: Option<usize>) {
        let (is_first, last) = (self.keys.is_empty(), self.last);
        let head = |shape: u64| length.map_or(0, |length| length as u64 + 1) << 2 | shape;
        let (first, second) = match *key {
            Key::Number(number) => (number, None),
            Key::Pair(first, second) => (first, Some(second)),
            Key::Text(ref text) => {
                write_number(&mut self.keys, head(2));
                write_bytes(&mut self.keys, text.as_bytes());
                return self.jumbled = true;
            }
        };
        write_number(&mut self.keys, head(second.is_some().into()));
        _ = leb128::write::signed(&mut self.keys, first.wrapping_sub(last.0) as i64);
        if let Some(second) = second {
            _ = leb128::write::signed(&mut self.keys, second.wrapping_sub(expected_second(last, first)) as i64);
        }
        self.last = (first, second.unwrap_or(0));
        self.jumbled |= !is_first && self.last <= last;
    }

    /// `None` unless the two fit each other.
    pub(super) fn from_bytes(keys: Vec<u8>, values: Vec<u8>) -> Option<Self> {
        let (mut reader, mut jumbled, mut is_first) =
            (Reader { keys: &keys, values: &values, last: (0, 0) }, false, true);
        while !reader.keys.is_empty() {
            let last = reader.last;
            let is_text = matches!(reader.next()?.0, Key::Text(_));
            jumbled |= is_text || (!std::mem::take(&mut is_first) && reader.last <= last);
        }
        let (fits, last) = (reader.values.is_empty(), reader.last);
        fits.then_some(Self { keys, values, last, jumbled })
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn as_written(&self) -> impl Iterator<Item = Entry<'_>> {
        Reader { keys: &self.keys, values: &self.values, last: (0, 0) }
    }

    /// Those that count, in order of key.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut sorted: Vec<_> = if self.jumbled { self.as_written().collect() } else { Vec::new() };
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        sorted.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 = later.1).is_some());
        let mut in_order = Reader { keys: &self.keys, values: &self.values, last: (0, 0) };
        if self.jumbled {
            in_order.keys = &[];
        }
        sorted.into_iter().chain(in_order)
    }

    /// In order of key. An error names the key and the fault.
    pub(super) fn read<'r, K: RecordKey, T: Deserialize<'r>>(
        &'r self,
    ) -> impl Iterator<Item = Result<(K, T), (Key<'r>, String)>> {
        self.entries().filter_map(|(key, value)| {
            Some(match (K::from_key(&key), decode(value?)) {
                (Some(key), Ok(record)) => Ok((key, record)),
                (None, _) => Err((key, "its key is of another kind".into())),
                (_, Err(fault)) => Err((key, fault)),
            })
        })
    }
}

pub(super) fn decode<'v, T: Deserialize<'v>>(value: &'v [u8]) -> Result<T, String> {
    fn decode<'v, T: Deserialize<'v>>(value: &'v [u8]) -> Result<T, String> {
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(value);
        deserializer.set_max_depth(DEEPEST);
        T::deserialize(&mut deserializer).map_err(|error| error.to_string())
    }
    // Some containers reserve whatever a list claims to hold, so a long one must first prove to be all there.
    if value.contains(&LONG_LIST) {
        decode::<IgnoredAny>(value)?;
    }
    decode(value)
}

struct Reader<'r> {
    keys: &'r [u8],
    values: &'r [u8],
    last: (u64, u64),
}

impl<'r> Iterator for Reader<'r> {
    type Item = Entry<'r>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'r>> {
        let (head, last) = (read_number(&mut self.keys)?, self.last);
        let mut after = |base: u64| Some(base.wrapping_add(leb128::read::signed(&mut self.keys).ok()? as u64));
        let key = match head & 3 {
            0 => {
                self.last = (after(last.0)?, 0);
                Key::Number(self.last.0)
            }
            1 => {
                let first = after(last.0)?;
                self.last = (first, after(expected_second(last, first))?);
                Key::Pair(first, self.last.1)
            }
            _ => str::from_utf8(read_bytes(&mut self.keys)?).ok()?.into(),
        };
        let Some(length) = (head >> 2).checked_sub(1) else { return Some((key, None)) };
        Some((key, Some(self.values.split_off(..usize::try_from(length).ok()?)?)))
    }
}

#[inline]
fn write_number(bytes: &mut Vec<u8>, number: u64) {
    _ = leb128::write::unsigned(bytes, number);
}

#[inline]
fn read_number(rest: &mut &[u8]) -> Option<u64> {
    leb128::read::unsigned(rest).ok()
}

/// Behind their length.
fn write_bytes(bytes: &mut Vec<u8>, part: &[u8]) {
    write_number(bytes, part.len() as u64);
    bytes.extend_from_slice(part);
}

fn read_bytes<'b>(rest: &mut &'b [u8]) -> Option<&'b [u8]> {
    let length = usize::try_from(read_number(rest)?).ok()?;
    rest.split_off(..length)
}
