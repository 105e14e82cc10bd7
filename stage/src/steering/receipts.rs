//! Idempotency keys: a write that is sent again with its key gets its first reply, and does nothing.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};
use world_model::base::mix;
use world_model::{Damaged, Name, Node, Records};

use crate::instant::Depth;
use crate::requests::{digest, read};
use crate::{Outcome, Problem, Stage};

/// A log, so neither a save nor the hash has it.
const KIND: &str = "log-receipt";
const MOST_RECEIPTS: usize = 10_000;
const MOST_BYTES: usize = 4 << 20;
const LONGEST_KEY: usize = 255;

/// The reply to a director's write: an `R`, as the JSON that it was when the write was first made.
#[derive(Debug, Serialize)]
#[serde(transparent, bound = "")]
pub struct Written<R>(pub Box<RawValue>, #[serde(skip)] PhantomData<R>);

impl<R: ToSchema> PartialSchema for Written<R> {
    fn schema() -> RefOr<Schema> {
        R::schema()
    }
}

impl<R: ToSchema> ToSchema for Written<R> {
    fn name() -> Cow<'static, str> {
        R::name()
    }

    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        R::schemas(schemas);
    }
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    key: Name,
    /// The digest of the call's name and its request.
    request: u64,
    reply: Box<RawValue>,
}

/// The latest receipts, numbered in the order of their writes. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Receipts {
    by_number: imbl::OrdMap<u64, Arc<Receipt>>,
    by_key: imbl::OrdMap<Name, Arc<Receipt>>,
    bytes: usize,
    /// The numbers that were kept at the last flush.
    flushed: std::ops::Range<u64>,
}

impl Receipts {
    fn numbers(&self) -> std::ops::Range<u64> {
        self.by_number.get_min().zip(self.by_number.get_max()).map_or(0..0, |(first, last)| first.0..last.0 + 1)
    }

    fn insert(&mut self, number: u64, receipt: Receipt) {
        self.bytes += receipt.reply.get().len();
        let receipt = Arc::new(receipt);
        self.by_key.insert(receipt.key.clone(), receipt.clone());
        self.by_number.insert(number, receipt);
    }

    fn add(&mut self, receipt: Receipt) {
        self.insert(self.numbers().end, receipt);
        while self.by_number.len() > MOST_RECEIPTS || (self.bytes > MOST_BYTES && self.by_number.len() > 1) {
            let Some(oldest) = self.by_number.remove(&self.numbers().start) else { break };
            self.bytes -= oldest.reply.get().len();
            self.by_key.remove(&oldest.key);
        }
    }

    pub(crate) fn store(&self, records: &mut Records) {
        self.by_number.iter().for_each(|(number, receipt)| records.put(KIND, number, receipt));
    }

    pub(crate) fn flush(&mut self, records: &mut Records) {
        let (before, now) = (self.flushed.clone(), self.numbers());
        (before.start..before.end.min(now.start)).for_each(|number| records.delete(KIND, number));
        self.by_number.range(before.end..).for_each(|(number, receipt)| records.put(KIND, number, receipt));
        self.flushed = now;
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let mut receipts = Self::default();
        for (name, receipt) in records.all::<Receipt>(KIND)? {
            let number = name.parse::<i64>().ok().and_then(|number| u64::try_from(number).ok());
            receipts.insert(number.ok_or_else(|| Damaged(format!("`{name}` is not a receipt's number")))?, receipt);
        }
        receipts.flushed = receipts.numbers();
        if receipts.flushed.end - receipts.flushed.start != receipts.by_number.len() as u64 {
            return Err(Damaged("some receipts are missing".into()));
        }
        Ok(receipts)
    }
}

impl Stage {
    /// Makes a director's write, unless its `idempotency_key` says that it has been made. `write` gets the request
    /// without that key and `epoch`, and works on a draft that is dropped if it is refused.
    pub(super) fn once<R: Serialize>(
        &mut self,
        call: &str,
        request: &Node,
        write: impl FnOnce(&mut Self, &Node) -> Outcome<R>,
    ) -> Outcome<Written<R>> {
        let (options, request) = request.split(&["idempotency_key", "epoch"]);
        let (key, epoch) = read(&options, |fields, diags| {
            let key = fields.get("idempotency_key").and_then(|node| {
                let key = node.name(diags)?;
                if key.len() <= LONGEST_KEY { Some(key) } else { node.expected("at most 255 bytes", "a UUID", diags) }
            });
            Some((key, fields.get("epoch").and_then(|node| node.text(diags))))
        })?;
        self.check_epoch(epoch.as_ref())?;
        let asked = mix(Name::digest_of(call), digest(&request));
        if let Some(receipt) = key.as_ref().and_then(|key| self.receipts.by_key.get(key)) {
            if receipt.request == asked {
                return Ok(Written(receipt.reply.clone(), PhantomData));
            }
            let detail = format!("the key `{}` was used for another request; make a new one for each", receipt.key);
            return Err(Problem::new(422, "idempotency_key_reused", detail));
        }
        let mut draft = self.clone();
        let reply = to_raw_value(&write(&mut draft, &request)?).expect("replies have text keys only");
        if let Some(key) = key {
            draft.receipts.add(Receipt { key, request: asked, reply: reply.clone() });
        }
        *self = draft;
        Ok(Written(reply, PhantomData))
    }

    /// Lets the world react to a director's write. Nothing is cast until the next step.
    pub(super) fn steered(&mut self) {
        self.finish(Depth::Choose);
    }
}
