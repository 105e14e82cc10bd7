//! Idempotency keys: a write that is sent again with its key gets its first reply, and does nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use world_model::base::mix;
use world_model::{Cause, Damaged, Event, Name, Node, OrdMap, Records, Table, Value};

use crate::digest::digest;
use crate::reading::read_fields;

use crate::{Problem, Result, Stage};

/// The replies that are kept at least. A tenth more may gather, so that they are dropped many at a time.
const KEPT_REPLIES: usize = 10_000;
const KEPT_BYTES: usize = 4 << 20;
const KEYS_IN_A_PAGE: usize = 1000;
const KEPT_PAGES: usize = 1000;
const LONGEST_KEY: usize = 255;
const KEY: &str = "idempotency_key";

/// An idempotency key, with the request that it came with.
#[derive(Clone, Debug)]
pub struct Keyed {
    pub key: Name,
    /// The digest of the call's name and its request.
    pub request: u64,
}

impl Keyed {
    pub fn new(key: &str, call: &str, request: &Node) -> Result<Self> {
        if !(1..=LONGEST_KEY).contains(&key.len()) {
            let detail = format!("an idempotency key has 1 to {LONGEST_KEY} bytes; a UUID will do");
            return Err(Problem::new(422, "invalid", detail));
        }
        Ok(Self { key: key.into(), request: mix(Name::digest_of(call), digest(&request.split(&["epoch"]).1)) })
    }

    pub fn reused(&self) -> Problem {
        let detail = format!("the key `{}` was used for another request; make a new one for each", self.key);
        Problem::new(422, "idempotency_key_reused", detail)
    }
}

pub(crate) fn raw(reply: impl Serialize) -> Box<RawValue> {
    to_raw_value(&reply).expect("replies have text keys only")
}

fn short(key: &str) -> u64 {
    u64::from_le_bytes(*blake3::hash(key.as_bytes()).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

#[derive(Clone, Serialize, Deserialize)]
struct Receipt {
    key: Name,
    request: u64,
    #[serde(with = "world_model::base::json_text")]
    reply: Box<RawValue>,
    /// Whether it is for a load. No later load undoes that it was made.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    load: bool,
}

/// Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Receipts {
    /// The latest, numbered in the order of their writes.
    latest: Table<u64, Arc<Receipt>>,
    by_key: OrdMap<Name, u64>,
    bytes: usize,
    /// Digests of the keys whose replies have been dropped, in sorted pages, the oldest first.
    spent: Table<u64, Arc<[u64]>>,
}

world_model::stored!(Receipts: "log-receipt" => latest, "log-spent" => spent,);

impl Receipts {
    fn add(&mut self, receipt: Receipt) {
        let number = self.latest.next_key();
        self.bytes += receipt.reply.get().len();
        self.by_key.insert(receipt.key.clone(), number);
        self.latest.insert(number, Arc::new(receipt));
    }

    fn is_over(&self, tenths: usize) -> bool {
        let count = self.by_key.len();
        count > KEPT_REPLIES * tenths / 10 || (self.bytes > KEPT_BYTES * tenths / 10 && count > 1)
    }

    /// Drops the oldest replies, and past `most_pages` the oldest keys. Gives how many keys it has forgotten.
    fn trim(&mut self, most_pages: usize) -> usize {
        if !self.is_over(11) {
            return 0;
        }
        let (mut number, mut page) = self.spent.get_max().map_or((0, Vec::new()), |(n, page)| (*n, page.to_vec()));
        while let Some(first) = self.latest.get_min().map(|(first, _)| *first).filter(|_| self.is_over(10)) {
            let oldest = self.latest.remove(&first).expect("it was just found");
            self.bytes -= oldest.reply.get().len();
            self.by_key.remove(&oldest.key);
            if page.len() >= KEYS_IN_A_PAGE {
                self.spent.insert(number, std::mem::take(&mut page).into());
                number += 1;
            }
            let key = short(&oldest.key);
            page.insert(page.partition_point(|other| *other < key), key);
        }
        self.spent.insert(number, page.into());
        let excess = self.spent.len().saturating_sub(most_pages);
        let oldest: Vec<_> = self.spent.keys().copied().take(excess).collect();
        oldest.iter().filter_map(|number| self.spent.remove(number)).map(|page| page.len()).sum()
    }

    /// A load undoes the writes before it, so that they may be made again.
    pub(crate) fn after_load(&self) -> Self {
        let mut kept = Self::default();
        self.latest.values().filter(|receipt| receipt.load).for_each(|load| kept.add(Receipt::clone(load)));
        kept
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        restored.read_tables(records)?;
        restored.by_key = restored.latest.iter().map(|(number, receipt)| (receipt.key.clone(), *number)).collect();
        restored.bytes = restored.latest.values().map(|receipt| receipt.reply.get().len()).sum();
        Ok(restored)
    }
}

impl Stage {
    /// The first reply to this request, if it has been carried out. It is refused if the key has had another use.
    pub fn receipt(&self, keyed: &Keyed) -> Result<Option<Box<RawValue>>> {
        let Receipts { latest, by_key, spent, .. } = &self.receipts;
        if let Some(receipt) = by_key.get(&keyed.key).and_then(|number| latest.get(number)) {
            return if receipt.request == keyed.request {
                Ok(Some(receipt.reply.clone()))
            } else {
                Err(keyed.reused())
            };
        }
        let key = short(&keyed.key);
        if spent.values().any(|page| page.binary_search(&key).is_ok()) {
            let detail = format!("a write with the key `{}` has been made, but its reply is no longer kept", keyed.key);
            return Err(Problem::new(409, "already_done", detail));
        }
        Ok(None)
    }

    /// Makes a write, unless its key says that it has been made. A write that is refused does not use up its key.
    pub fn write_once<R: Serialize, E: From<Problem>>(
        &mut self,
        keyed: Option<Keyed>,
        write: impl FnOnce(&mut Self) -> Result<R, E>,
    ) -> Result<Box<RawValue>, E> {
        let Some(keyed) = keyed else { return write(self).map(raw) };
        if let Some(reply) = self.receipt(&keyed)? {
            return Ok(reply);
        }
        let epoch = self.client_sync.head.epoch.clone();
        let reply = raw(write(self)?);
        let load = epoch != self.client_sync.head.epoch;
        self.receipts.add(Receipt { key: keyed.key, request: keyed.request, reply: reply.clone(), load });
        let forgotten = self.receipts.trim(KEPT_PAGES);
        if forgotten > 0 {
            self.world
                .emit(Event::new("keys_forgotten", Cause::Request).value("count", Value::Number(forgotten as f64)));
            self.notice();
        }
        Ok(reply)
    }

    /// As `write_once`, with the key among the request's own. `write` gets the request without it.
    pub(crate) fn call_once<R: Serialize>(
        &mut self,
        call: &str,
        request: &Node,
        write: impl FnOnce(&mut Self, &Node) -> Result<R>,
    ) -> Result<Box<RawValue>> {
        if request.get(KEY).is_none() {
            return self.write_once(None, |stage| write(stage, request));
        }
        let (options, request) = request.split(&[KEY]);
        let key = read_fields(&options, |fields, diags| Some(fields.get(KEY).and_then(|node| node.name(diags))))?;
        let keyed = key.map(|key| Keyed::new(&key, call, &request)).transpose()?;
        self.write_once(keyed, |stage| write(stage, &request))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_kept_or_counted_as_forgotten() {
        let (mut receipts, mut forgotten) = (Receipts::default(), 0);
        for number in 0..15_000 {
            let reply = to_raw_value(&number).unwrap();
            receipts.add(Receipt { key: format!("k{number}").into(), request: 0, reply, load: false });
            forgotten += receipts.trim(2);
        }
        let is_known = |key: String| {
            let is_spent = receipts.spent.values().any(|page| page.binary_search(&short(&key)).is_ok());
            is_spent || receipts.by_key.contains_key(&Name::from(key))
        };
        assert_eq!(forgotten, 3000);
        assert!((0..15_000).all(|number| is_known(format!("k{number}")) == (number >= forgotten)));
    }
}
