//! `--load` and `--watch`: content from files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use stage::{Node, Stage};

use super::Failure;
use super::options::{Content, world_id};
use crate::refusal::{Refusal, Result};
use crate::store::ClockSetting;
use crate::worlds::{Lane, Worlds};
use crate::{authoring, random};

const WATCH_EVERY: Duration = Duration::from_millis(250);

/// Posts the content, if there is any, and gives its world's id.
pub(super) async fn start(worlds: &Arc<Worlds>, content: &Content) -> std::result::Result<Option<String>, Failure> {
    let Some(first) = content.load.first() else { return Ok(None) };
    let id = content.world.clone().unwrap_or_else(|| name_of(first));
    let id = world_id(&id).map_err(|rule| format!("name the world with --world: {rule}"))?;
    let posted = stamp(&content.load);
    let documents = match post(worlds, &id, content, Vec::new()).await {
        Err(Refusal::Elsewhere(node)) => {
            tracing::warn!(world = id, node, "not loaded: another node owns the world");
            Vec::new()
        }
        outcome => outcome.map_err(|refusal| format!("cannot load the world `{id}`: {refusal}"))?,
    };
    if content.watch {
        tokio::spawn(watch(worlds.clone(), id.clone(), content.clone(), posted, documents));
    }
    Ok(Some(id))
}

/// A folder's name, or a file's without its extension.
fn name_of(path: &Path) -> String {
    let path = if path.file_name().is_some() { path.into() } else { path.canonicalize().unwrap_or_default() };
    if path.is_dir() { path.file_name() } else { path.file_stem() }.unwrap_or_default().to_string_lossy().into()
}

/// Posts the files in place of the `earlier` documents, and gives the new ones. A world is made only from sound
/// content, so a mistake leaves nothing behind.
async fn post(worlds: &Worlds, id: &str, content: &Content, earlier: Vec<Node>) -> Result<Vec<Node>> {
    let paths = content.load.clone();
    let load = move |stage: &mut Stage| {
        let outcome = authoring::load(&paths, stage, &earlier);
        let (Ok((_, said)) | Err(said)) = &outcome;
        let _ = std::io::stderr().write_all(said.as_bytes());
        outcome.map(|(documents, _)| documents).map_err(|_| Refusal::new(422, "invalid", "the content has mistakes"))
    };
    match worlds.slot(id)?.write(load.clone()).await {
        Err(refusal) if refusal.status() == 404 => {}
        outcome => return outcome,
    }
    let (mut stage, first_load) = (Stage::new(id, content.seed, random::nonce()), load.clone());
    let (documents, stage) = worlds.run(Lane::Bulk, move || Ok((first_load(&mut stage)?, stage))).await?;
    match worlds.create(id, stage, ClockSetting::default()).await {
        // Another node of the fleet started with the same flags.
        Err(Refusal::Problem(problem)) if problem.code == "world_exists" => worlds.slot(id)?.write(load).await,
        outcome => outcome.map(|()| documents),
    }
}

type Stamp = Vec<(PathBuf, Option<(u64, SystemTime)>)>;

/// Polling sees every editor's way of saving, on every file system.
fn stamp(paths: &[PathBuf]) -> Stamp {
    let state = |file: &PathBuf| file.metadata().and_then(|data| Ok((data.len(), data.modified()?))).ok();
    authoring::list(paths).into_iter().map(|file| (file.clone(), state(&file))).collect()
}

async fn watch(worlds: Arc<Worlds>, id: String, content: Content, mut posted: Stamp, mut documents: Vec<Node>) {
    let mut seen = posted.clone();
    while !worlds.is_stopping() {
        tokio::time::sleep(WATCH_EVERY).await;
        let earlier = std::mem::replace(&mut seen, tokio::task::block_in_place(|| stamp(&content.load)));
        // A file that is still changing may be half written.
        if seen != earlier || seen == posted {
            continue;
        }
        match post(&worlds, &id, &content, documents.clone()).await {
            Ok(newer) => {
                documents = newer;
                tracing::info!(world = id, "reloaded");
            }
            Err(refusal) if matches!(refusal.status(), 429 | 503) => continue,
            Err(refusal) => tracing::warn!(world = id, "the last good version stays: {refusal}"),
        }
        posted.clone_from(&seen);
    }
}
