//! The two ends of a copy of a whole database. One stands still while it is read, and the other changes all at once.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::database::Arg::{Int, Text};
use super::sqlite::{at, beside};
use super::{Durability, Error, Ownership, Result, Store, postgres, sqlite, tokens};

/// A database as of one moment, whatever its servers go on to do. Nothing is written to it.
pub struct BackupSource {
    pub store: Store,
    _copy: Option<TempDir>,
}

/// An empty database, which `finish` puts in place.
pub struct BackupTarget {
    pub store: Store,
    /// On SQLite: the folder that it is made in, where it belongs, and the lock that keeps servers from there.
    file: Option<(TempDir, PathBuf, Option<File>)>,
}

/// It is on the same disk as `path`, and only its owner may read it.
fn scratch_folder(path: &Path) -> Result<TempDir> {
    TempDir::with_prefix_in(".callboard-", path.parent().unwrap_or(path)).map_err(at(path))
}

fn scratch_file(folder: &TempDir) -> PathBuf {
    folder.path().join("callboard.db")
}

impl BackupSource {
    /// An earlier release's SQLite file is first copied, to the disk that the target is on, so that it can be upgraded.
    pub async fn open(location: &str, target: &BackupTarget) -> Result<Self> {
        let source = |db, _copy| Self { store: Store::new(db, Ownership::None), _copy };
        if postgres::is_url(location) {
            let (options, advice) = (postgres::options(location)?, "back it up with that release, or with pg_dump");
            postgres::migrate(&options, |tables| tables.refuse_earlier(advice)?.or_new(false)).await?;
            let db = postgres::open_transaction(&options, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
            return Ok(source(db, None));
        }
        let path = sqlite::path(location, false)?;
        if let Some(db) = sqlite::open_transaction(&path).await? {
            return Ok(source(db, None));
        }
        let near = target.file.as_ref().map_or(std::env::temp_dir().join("callboard"), |(_, path, _)| path.clone());
        let folder = scratch_folder(&near)?;
        sqlite::copy(&path, &scratch_file(&folder)).await?;
        Ok(source(sqlite::open(&scratch_file(&folder), None, false).await?, Some(folder)))
    }

    /// Copies all but the worlds. A target that asks for tokens keeps its own, or one that it has revoked would be back.
    pub async fn copy_tokens_and_receipts(&self, target: &BackupTarget) -> Result<()> {
        let (from, to) = (&self.store, &target.store);
        if !to.requires_tokens().await? {
            if from.requires_tokens().await? {
                to.set_flag(tokens::REQUIRED).await?;
            }
            for token in from.tokens().await? {
                to.add_token(&token).await?;
            }
        }
        let receipts =
            from.db.rows::<(String, String, i64, String)>("SELECT world, key, request, reply FROM receipts", &[]);
        for (world, key, request, reply) in receipts.await? {
            let row = [Text(&world), Text(&key), Int(request), Text(&reply)];
            to.db.change("INSERT INTO receipts (world, key, request, reply) VALUES ($1, $2, $3, $4)", &row).await?;
        }
        Ok(())
    }
}

impl BackupTarget {
    /// A file that is not there yet.
    pub async fn new_file(location: &str) -> Result<Self> {
        if postgres::is_url(location) {
            return Err(Error::Setup("name the file to make; the database goes under --db".into()));
        }
        let path = sqlite::path(location, true)?;
        if path.exists() || is_taken(&path) {
            return Err(Error::Setup(format!("{} exists; choose another name", path.display())));
        }
        Self::for_file(path, None).await
    }

    /// A database that no server is using. Unless it may `replace` what is there, it must hold nothing. Its tokens
    /// stay.
    pub async fn database(location: &str, replace: bool) -> Result<Self> {
        let taken = || Error::Setup("it is not empty; give --replace to put the backup in its place".into());
        if !postgres::is_url(location) {
            let path = sqlite::path(location, true)?;
            let lock = sqlite::lock(&path)?;
            if is_taken(&path) && !replace {
                return Err(taken());
            }
            let (own, target) = (sqlite::required_tokens(&path).await, Self::for_file(path, Some(lock)).await?);
            if let Some(own) = own {
                target.store.set_flag(tokens::REQUIRED).await?;
                for token in &own {
                    target.store.add_token(token).await?;
                }
            }
            return Ok(target);
        }
        let options = postgres::options(location)?;
        let advice = "restore to a new database, or first upgrade it by starting a server";
        postgres::migrate(&options, |tables| tables.refuse_earlier(advice)).await?;
        let store = Store::new(postgres::open_transaction(&options, "BEGIN").await?, Ownership::None);
        // A node that starts meanwhile waits for the end.
        store.db.change("LOCK TABLE nodes IN EXCLUSIVE MODE", &[]).await?;
        // Even one whose lease has run out may wake with a world in memory.
        const RUNNING: &str = "SELECT url FROM nodes WHERE NOT pg_try_advisory_xact_lock_shared(id)";
        if let Some((url,)) = store.db.rows::<(String,)>(RUNNING, &[]).await?.pop() {
            return Err(Error::Setup(format!("it is in use by the server at {url}; stop every node first")));
        }
        if !replace && (store.count().await? > 0 || !store.tokens().await?.is_empty()) {
            return Err(taken());
        }
        for sql in ["DELETE FROM worlds", "DELETE FROM receipts"] {
            store.db.change(sql, &[]).await?;
        }
        Ok(Self { store, file: None })
    }

    async fn for_file(path: PathBuf, lock: Option<File>) -> Result<Self> {
        let folder = scratch_folder(&path)?;
        let store =
            Store::new(sqlite::open(&scratch_file(&folder), Some(Durability::Relaxed), true).await?, Ownership::None);
        Ok(Self { store, file: Some((folder, path, lock)) })
    }

    /// Gives the name under which a file that it has replaced is kept.
    pub async fn finish(self) -> Result<Option<PathBuf>> {
        let Some((folder, path, _lock)) = self.file else {
            return self.store.db.change("COMMIT", &[]).await.map(|_| None);
        };
        sqlite::drop_log(&self.store.db).await?;
        self.store.close().await;
        let whole = scratch_file(&folder);
        let file = File::options().write(true).open(&whole).map_err(at(&path))?;
        #[cfg(unix)]
        take_over_access(&file, &path).map_err(at(&path))?;
        file.sync_all().map_err(at(&path))?;
        drop(file);
        let kept =
            is_taken(&path).then(|| (1..).map(|n| beside(&path, &format!(".replaced-{n}"))).find(|p| !is_taken(p)));
        let kept = kept.flatten();
        for (kept, ending) in kept.iter().flat_map(|kept| ["", "-wal", "-shm"].map(|ending| (kept, ending))) {
            if beside(&path, ending).exists() {
                fs::rename(beside(&path, ending), beside(kept, ending)).map_err(at(&path))?;
            }
        }
        fs::rename(whole, &path).map_err(at(&path))?;
        #[cfg(unix)]
        File::open(path.parent().unwrap_or(&path)).and_then(|folder| folder.sync_all()).map_err(at(&path))?;
        Ok(kept)
    }
}

/// Whether the file or its log holds anything.
fn is_taken(path: &Path) -> bool {
    ["", "-wal"].iter().any(|ending| fs::metadata(beside(path, ending)).is_ok_and(|file| file.len() > 0))
}

/// Gives a file the owner and mode of the one that it replaces. A new one is for its owner alone.
#[cfg(unix)]
fn take_over_access(file: &File, replaced: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let Ok(replaced) = fs::metadata(replaced) else { return file.set_permissions(fs::Permissions::from_mode(0o600)) };
    fchown(file, Some(replaced.uid()), Some(replaced.gid()))?;
    file.set_permissions(replaced.permissions())
}
