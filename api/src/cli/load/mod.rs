//! `--load` and `--watch`: content from files.

mod fleet;
mod merge;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub(super) use fleet::take_offers;
use merge::{Delivery, MergeReport};
use stage::Stage;

use super::CommandFailure;
use super::options::{LoadFlags, world_id};
use crate::refusal::{Refusal, Result};
use crate::store::{ClockSetting, Store};
use crate::worlds::{Workload, Worlds};
use crate::{authoring, random};

const WATCH_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone)]
struct Loader {
    worlds: Arc<Worlds>,
    store: Arc<Store>,
    id: String,
    content: LoadFlags,
}

/// Merges the content, if there is any, and gives its world's id.
pub(super) async fn start(
    worlds: &Arc<Worlds>,
    store: &Arc<Store>,
    content: &LoadFlags,
) -> std::result::Result<Option<String>, CommandFailure> {
    let Some(first) = content.load.first() else { return Ok(None) };
    let id = content.world.clone().unwrap_or_else(|| name_of(first));
    let id = world_id(&id).map_err(|rule| format!("name the world with --world: {rule}"))?;
    let loader = Loader { worlds: worlds.clone(), store: store.clone(), id: id.clone(), content: content.clone() };
    let merged = stamp(&content.load);
    // Only in a fleet can another node have brought later files than these.
    let written_at = newest(&content.load, &merged).filter(|_| store.is_shared());
    loader.load(written_at).await.map_err(|refusal| format!("cannot load the world `{id}`: {refusal}"))?;
    if content.watch {
        tokio::spawn(loader.watch(merged));
    }
    Ok(Some(id))
}

/// A folder's name, or a file's without its extension.
fn name_of(path: &Path) -> String {
    let path = if path.file_name().is_some() { path.into() } else { path.canonicalize().unwrap_or_default() };
    if path.is_dir() { path.file_name() } else { path.file_stem() }.unwrap_or_default().to_string_lossy().into()
}

type Stamp = Vec<(PathBuf, Option<(u64, SystemTime)>)>;

/// Polling sees every editor's way of saving, on every file system.
fn stamp(paths: &[PathBuf]) -> Stamp {
    let state = |file: &PathBuf| file.metadata().and_then(|data| Ok((data.len(), data.modified()?))).ok();
    authoring::list(paths).into_iter().map(|file| (file.clone(), state(&file))).collect()
}

/// When a file was last written, or taken out of a folder.
fn newest(paths: &[PathBuf], stamp: &Stamp) -> Option<u64> {
    let files = stamp.iter().flat_map(|(file, _)| file.ancestors());
    let within = files.filter(|path| paths.iter().any(|root| path.starts_with(root)));
    within.filter_map(|path| path.metadata().ok()?.modified().ok()).max().map(milliseconds)
}

fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

impl Loader {
    /// Reads the files, has them merged, and tells what came of it.
    async fn load(&self, written_at: Option<u64>) -> Result<()> {
        let (paths, read_at) = (self.content.load.clone(), milliseconds(SystemTime::now()));
        let roots = paths.iter().map(|path| name_of(path)).collect();
        let report = match self.worlds.run(Workload::Bulk, move || Ok(authoring::read(&paths))).await? {
            Ok(texts) => self.deliver(Arc::new(Delivery { texts, roots, read_at, written_at })).await?,
            Err(said) => MergeReport::mistakes(said),
        };
        report.tell(&self.id)
    }

    async fn deliver(&self, delivery: Arc<Delivery>) -> Result<MergeReport> {
        match self.merge_or_create(&delivery).await {
            Err(Refusal::Elsewhere(_)) => fleet::offer(&self.store, &self.id, &delivery).await,
            outcome => outcome,
        }
    }

    /// A world is made only from sound content, so a mistake leaves nothing behind.
    async fn merge_or_create(&self, delivery: &Arc<Delivery>) -> Result<MergeReport> {
        match delivery.clone().merge_into(&self.worlds, &self.id).await {
            Err(refusal) if refusal.status() == 404 => {}
            outcome => return outcome,
        }
        let (mut stage, first) = (Stage::new(&self.id, self.content.seed, random::nonce()), delivery.clone());
        let (report, stage) = self.worlds.run(Workload::Bulk, move || Ok((first.merge(&mut stage), stage))).await?;
        if report.is_refusal() {
            return Ok(report);
        }
        match self.worlds.create(&self.id, stage, ClockSetting::default(), None).await {
            // Another node of the fleet started with the same flags.
            Err(Refusal::Problem(problem)) if problem.code == "world_exists" => {
                delivery.clone().merge_into(&self.worlds, &self.id).await
            }
            outcome => outcome.map(|()| report),
        }
    }

    async fn watch(self, mut merged: Stamp) {
        let mut seen = merged.clone();
        while !self.worlds.is_stopping() {
            tokio::time::sleep(WATCH_EVERY).await;
            let earlier = std::mem::replace(&mut seen, tokio::task::block_in_place(|| stamp(&self.content.load)));
            // A file that is still changing may be half written.
            if seen != earlier || seen == merged {
                continue;
            }
            match self.load(None).await {
                Ok(()) => tracing::info!(world = self.id, "reloaded"),
                Err(refusal) if matches!(refusal.status(), 429 | 503) => continue,
                Err(refusal) => tracing::warn!(world = self.id, "the last good version stays: {refusal}"),
            }
            merged.clone_from(&seen);
        }
    }
}
