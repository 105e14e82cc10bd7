//! The safe half of the library.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;
use stage::document::{Format, parse};
use stage::operations::Handler;
use stage::{Node, Result, Stage};

use crate::allocator::KeptBlocks;
use crate::files::{self, NamedFile};

/// One world.
pub struct World {
    /// The state after the last write that ended well. It is locked only to be taken or swapped.
    latest: Mutex<Arc<Stage>>,
    writer: Mutex<KeptBlocks>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The standard library seeds its hashers from the system's random source.
fn nonce() -> u64 {
    RandomState::new().hash_one(0)
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        Self { latest: Mutex::new(Arc::new(Stage::new("game", seed, nonce()))), writer: Mutex::new(KeptBlocks::new()) }
    }

    /// For a read, which neither waits for a write on another thread nor holds one up.
    pub(crate) fn latest(&self) -> Arc<Stage> {
        lock(&self.latest).clone()
    }

    /// A write works on a copy, so that a panic halfway leaves the world as it was.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
        lock(&self.writer).use_for(|| {
            let before = self.latest();
            let mut draft = Stage::clone(&before);
            let reply = work(&mut draft)?;
            draft.discard_batch();
            *lock(&self.latest) = Arc::new(draft);
            Ok(reply)
        })
    }

    pub(crate) fn call(&self, name: &str, json: &[u8]) -> Result<Vec<u8>> {
        let operation = authoring::OPERATIONS.find(name)?;
        let request = if json.is_empty() { Node::from_json(&json!({})) } else { parse(json, Format::Json, None)? };
        let reply = match &operation.handler {
            Handler::Read(_, read) => read(&self.latest(), &request, None),
            Handler::Write(..) => self.write(|stage| operation.call(stage, &request)),
        };
        Ok(Box::<str>::from(reply?).into_boxed_bytes().into())
    }

    pub(crate) fn content(&self, files: &[NamedFile], reset: bool) -> Result<Vec<u8>> {
        let (documents, _) = files::parse(files)?;
        self.write(|stage| stage.content(&documents, reset)).map(|reply| json!(reply).to_string().into_bytes())
    }

    pub(crate) fn merge_files(&self, files: &[NamedFile]) -> Result<Vec<u8>> {
        self.write(|stage| files::merge(stage, files)).map(|reply| reply.to_string().into_bytes())
    }

    pub(crate) fn save(&self) -> Vec<u8> {
        self.latest().save()
    }

    pub(crate) fn load(&self, save: &[u8]) -> Result<Vec<u8>> {
        self.write(|stage| {
            stage.load(save, nonce())?;
            Ok(json!({"epoch": stage.epoch(), "seq": stage.seq(), "time": stage.now().seconds()})
                .to_string()
                .into_bytes())
        })
    }
}
