//! `callboard backup` and `callboard restore`: the same copy, to a file and from one.

use clap::Args;
use stage::Stage;

use super::options::DatabaseFlag;
use super::{CommandFailure, lifetime, say};
use crate::random;
use crate::store::{self, BackupSource, BackupTarget, ClockSetting, Error, Snapshot};

#[derive(Args)]
pub(super) struct BackupCommand {
    /// The file to make
    file: String,
    #[command(flatten)]
    database: DatabaseFlag,
}

#[derive(Args)]
pub(super) struct RestoreCommand {
    /// A backup, or any SQLite file of Callboard's
    file: String,
    #[command(flatten)]
    database: DatabaseFlag,
    /// Replace what the database holds. A SQLite file is kept under another name
    #[arg(long)]
    replace: bool,
}

impl BackupCommand {
    /// A damaged world does not keep the others from being saved.
    pub(super) async fn run(self) -> Result<(), CommandFailure> {
        let target = BackupTarget::new_file(&self.file).await.map_err(|error| format!("cannot back up: {error}"))?;
        let source = BackupSource::open(&self.database.db, &target).await;
        let source = source.map_err(|error| format!("cannot open the database: {error}"))?;
        let (copied, damaged) = copy(&source, &target).await?;
        target.finish().await?;
        say(&format!("worlds backed up to {}: {copied}", self.file));
        if damaged.is_empty() { Ok(()) } else { Err(format!("the backup lacks these worlds:{damaged}").into()) }
    }
}

impl RestoreCommand {
    pub(super) async fn run(self) -> Result<(), CommandFailure> {
        let target = BackupTarget::database(&self.database.db, self.replace).await;
        let target = target.map_err(|error| format!("cannot restore to the database: {error}"))?;
        let source = BackupSource::open(&self.file, &target).await;
        let source = source.map_err(|error| format!("cannot open the backup: {error}"))?;
        let (copied, damaged) =
            copy(&source, &target).await.map_err(|error| format!("nothing was restored: {error}"))?;
        if !damaged.is_empty() {
            Err(format!("nothing was restored, because of these worlds:{damaged}"))?;
        }
        let names: Vec<_> = target.store.tokens().await?.into_iter().map(|token| token.name).collect();
        let (is_closed, kept) = (target.store.requires_tokens().await?, target.finish().await?);
        say(&format!("worlds restored: {copied}"));
        if is_closed {
            say(&format!("tokens in force: {}", if names.is_empty() { "none".into() } else { names.join(", ") }));
        }
        kept.into_iter().for_each(|kept| say(&format!("the replaced database is kept as {}", kept.display())));
        Ok(())
    }
}

/// Ends `work` at Ctrl-C or SIGTERM in such a way that its half-made files are removed.
pub(super) async fn until_stopped(
    work: impl Future<Output = Result<(), CommandFailure>>,
) -> Result<(), CommandFailure> {
    let mut stop_requests = lifetime::stop_requests(false)?;
    tokio::select! {
        outcome = work => outcome,
        _ = stop_requests.recv() => Err("it was stopped before it had finished".into()),
    }
}

/// Gives the number of worlds that it has copied, and a line for each that is damaged.
async fn copy(source: &BackupSource, target: &BackupTarget) -> store::Result<(usize, String)> {
    let (mut copied, mut damaged) = (0, String::new());
    source.copy_tokens_and_receipts(target).await?;
    for id in source.store.list("", i64::MAX).await? {
        match read_world(source, &id).await {
            Ok((snapshot, clock)) => {
                target.store.create(&id, &snapshot, clock, None).await?;
                copied += 1;
            }
            Err(error @ Error::Damaged(_)) => damaged += &format!("\n  `{id}`: {error}"),
            Err(error) => return Err(error),
        }
    }
    source.store.close().await;
    Ok((copied, damaged))
}

/// Loading it proves that it can be. Its epoch is new, since games have seen what came after this state.
async fn read_world(source: &BackupSource, id: &str) -> store::Result<(Snapshot, ClockSetting)> {
    let stored = source.store.read(&source.store.acquire(id).await?).await?;
    let clock = stored.clock;
    let mut stage = Stage::restore(id, &stored.into_records()?)?;
    stage.begin_epoch(random::nonce());
    Ok((Snapshot::of(&stage.snapshot()), clock))
}
