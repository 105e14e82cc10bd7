//! The safe half of the library.

use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;
use stage::document::{Format, parse};
use stage::operations::Handler;
use stage::{Node, Problem, Result, Stage, Time};

use crate::replay::Replay;

const LONGEST_FRAME: Time = Time::SECOND.times(10);

/// One world.
pub struct World {
    /// The state after the last write that ended well. It is locked to be taken or swapped, and by a step in place.
    latest: Mutex<Arc<Stage>>,
    writer: Mutex<Replay>,
    /// Whether a read has ever come during a step. From then on no step is in place, so no read waits again.
    has_readers: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The standard library seeds its hashers from the system's random source.
fn nonce() -> u64 {
    RandomState::new().hash_one(0)
}

fn read(json: &[u8]) -> Result<Node> {
    Ok(if json.is_empty() { Node::from_json(&json!({})) } else { parse(json, Format::Json, None)? })
}

fn format_of(name: &str) -> Format {
    match name.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
        Some("json") => Format::Json,
        Some("csv" | "tsv") => Format::Csv,
        _ => Format::Yaml,
    }
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            latest: Mutex::new(Arc::new(Stage::new("game", seed, nonce()))),
            writer: Mutex::default(),
            has_readers: false.into(),
        }
    }

    /// For a read, which does not hold up a write on another thread.
    fn latest(&self) -> Arc<Stage> {
        let latest = self.latest.try_lock().unwrap_or_else(|_| {
            self.has_readers.store(true, Ordering::Relaxed);
            lock(&self.latest)
        });
        latest.clone()
    }

    /// A write works on a copy, so that a panic halfway leaves the world as it was.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
        let mut replay = lock(&self.writer);
        let before = self.latest();
        let mut draft = Stage::clone(&before);
        let reply = work(&mut draft)?;
        draft.discard_batch();
        *lock(&self.latest) = Arc::new(draft);
        replay.clear();
        Ok(reply)
    }

    /// Whether a step is short enough for a read to wait for, and for playing again.
    fn is_frame(&self, step: &Node) -> bool {
        let seconds = |key| step.get(key).and_then(|node| node.to_json().as_f64());
        let span = seconds("dt").or_else(|| Some(seconds("time")? - lock(&self.latest).now().seconds()));
        span.is_some_and(|span| span <= LONGEST_FRAME.seconds()) && !self.has_readers.load(Ordering::Relaxed)
    }

    /// `step` must play `json` as a step does. A refusal changes nothing, and a panic is undone.
    pub(crate) fn step_in_place<T>(&self, json: &[u8], step: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
        let (mut replay, mut latest) = (lock(&self.writer), lock(&self.latest));
        replay.prepare(&latest);
        let stage = Arc::make_mut(&mut latest);
        match catch_unwind(AssertUnwindSafe(|| step(stage).inspect(|_| stage.discard_batch()))) {
            Ok(reply) => reply.inspect(|_| replay.add(json)),
            Err(panic) => {
                let play = |stage: &mut Stage, json: &[u8]| {
                    let played =
                        read(json).and_then(|request| authoring::OPERATIONS.find("step")?.call(stage, &request));
                    played.expect("it ended well before");
                    stage.discard_batch();
                };
                *latest = replay.rebuild(play).expect("it was prepared");
                drop((replay, latest));
                resume_unwind(panic)
            }
        }
    }

    pub(crate) fn call(&self, name: &str, json: &[u8]) -> Result<Vec<u8>> {
        let operation = authoring::OPERATIONS.find(name)?;
        let request = read(json)?;

        let reply = match &operation.handler {
            Handler::Read(_, read) => read(&self.latest(), &request, None),
            Handler::Write(..) if name == "step" && self.is_frame(&request) => {
                self.step_in_place(json, |stage| operation.call(stage, &request))
            }
            Handler::Write(..) => self.write(|stage| operation.call(stage, &request)),
        };
        Ok(Box::<str>::from(reply?).into_boxed_bytes().into())
    }

    pub(crate) fn content(&self, files: &[(&str, &[u8])], reset: bool) -> Result<Vec<u8>> {
        let (mut documents, mut unparsable) = (Vec::new(), Vec::new());
        for (name, bytes) in files {
            parse(bytes, format_of(name), Some(name))
                .map_or_else(|error| unparsable.push(*error), |document| documents.push(document));
        }
        if let Some(first) = unparsable.first() {
            let mut problem = Problem::unparsable(first.clone());
            problem.diagnostics = unparsable;
            return Err(problem);
        }
        self.write(|stage| stage.content(&documents, reset)).map(|reply| json!(reply).to_string().into_bytes())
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
