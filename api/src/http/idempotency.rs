//! Making a write, once for each `Idempotency-Key`.
//!
//! A receipt is committed together with its write: among the world's records, or for a write to the world's row in a
//! table of its own. A key is looked for in both.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, ETAG};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};
use stage::operations::{JSON, Workload};
use stage::{Keyed, Node, Stage};

use super::Call;
use super::call::IDEMPOTENCY_KEY;
use crate::refusal::Result;
use crate::store::RowReceipt;

/// What a write to a world's row needs in order to leave a receipt.
#[derive(Clone)]
pub struct Once {
    world: String,
    keyed: Option<Keyed>,
}

impl Once {
    pub fn receipt(&self, reply: &impl Serialize) -> Option<RowReceipt> {
        let (Keyed { key, request }, reply) = (self.keyed.as_ref()?, json!(reply).to_string());
        Some(RowReceipt { world: self.world.clone(), key: key.to_string(), request: *request, reply })
    }
}

impl Call {
    /// Answers from the world's writer, once what changed is committed.
    pub async fn write<R: Serialize>(
        self,
        work: impl FnOnce(&mut Stage, &Self) -> Result<R> + Send + 'static,
    ) -> Result<Response> {
        let handle = self.handle()?;
        self.refuse_key_of_a_row().await?;
        handle.write(move |stage| self.write_to(stage, work)).await
    }

    /// As `write`, for work that replaces all of the world.
    pub async fn replace<R: Serialize>(
        self,
        work: impl FnOnce(&mut Stage, &Self) -> Result<R> + Send + 'static,
    ) -> Result<Response> {
        let handle = self.handle()?;
        self.refuse_key_of_a_row().await?;
        handle.replace(move |stage| self.write_to(stage, work)).await
    }

    /// For a write to a world's row. `work` must store the receipt that `Once` gives for its reply.
    pub async fn write_row<R: Serialize, F>(self, work: impl FnOnce(Once) -> F) -> Result<Response>
    where
        F: Future<Output = Result<R>>,
    {
        let worlds = self.server.worlds.clone();
        let (keyed, call) = worlds.run(Workload::Quick, move || Ok((self.keyed()?, self))).await?;
        let once = Once { world: call.world.clone().unwrap_or_default(), keyed };
        let Some(keyed) = once.keyed.clone() else { return call.json(&work(once).await?) };
        if let Some(first) = call.first_reply(&keyed).await? {
            return Ok(first);
        }
        if let Ok(handle) = call.handle() {
            let asked = keyed.clone();
            // A world that cannot be read has no keys to clash with, and may still be deleted.
            handle.read(Workload::Quick, move |stage| Ok(stage.receipt(&asked))).await.unwrap_or(Ok(None))?;
        }
        let refusal = match work(once).await {
            Ok(reply) => return call.json(&reply),
            Err(refusal) => refusal,
        };
        // The same request may have been carried out meanwhile.
        call.first_reply(&keyed).await?.ok_or(refusal)
    }

    fn write_to<R: Serialize>(
        &self,
        stage: &mut Stage,
        work: impl FnOnce(&mut Stage, &Self) -> Result<R>,
    ) -> Result<Response> {
        let reply = stage.write_once(self.keyed()?, |stage| work(stage, self))?;
        Ok(self.reply_with(Box::<str>::from(reply).into()))
    }

    /// It reads the whole body.
    fn keyed(&self) -> Result<Option<Keyed>> {
        let Some(key) = self.header(IDEMPOTENCY_KEY) else { return Ok(None) };
        // JSON is the same request however it is spaced or ordered. In other bodies every byte may count.
        let parsed = self.has_json().then(|| self.request().ok()).flatten();
        let request = parsed
            .unwrap_or_else(|| Node::from_json(&json!([self.params, blake3::hash(self.bytes()).to_hex().as_str()])));
        Ok(Some(Keyed::new(&key, self.endpoint.name, &request)?))
    }

    async fn row_receipt(&self, key: &str) -> Result<Option<RowReceipt>> {
        let world = self.world.as_deref().unwrap_or_default();
        Ok(self.server.store.receipt(world, key).await?)
    }

    async fn refuse_key_of_a_row(&self) -> Result<()> {
        let Some(key) = self.header(IDEMPOTENCY_KEY) else { return Ok(()) };
        let Some(RowReceipt { key, request, .. }) = self.row_receipt(&key).await? else { return Ok(()) };
        Err(Keyed { key: key.into(), request }.reused().into())
    }

    async fn first_reply(&self, keyed: &Keyed) -> Result<Option<Response>> {
        match self.row_receipt(&keyed.key).await? {
            Some(receipt) if receipt.request != keyed.request => Err(keyed.reused().into()),
            receipt => Ok(receipt.map(|receipt| self.reply_with(receipt.reply))),
        }
    }

    pub(super) fn reply_with(&self, json: String) -> Response {
        let status = self.status();
        if status == StatusCode::NO_CONTENT {
            return status.into_response();
        }
        // From the reply, so that a repeat gets the tag that the first write left.
        let reply = self.endpoint.conditional.then(|| serde_json::from_str::<Value>(&json).ok()).flatten();
        let etag = reply.and_then(|reply| Some([(ETAG, reply["etag"].as_str()?.to_owned())]));
        (status, [(CONTENT_TYPE, JSON)], etag, json).into_response()
    }
}
