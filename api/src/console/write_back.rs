//! Writing a world's edits to the files of `--watch`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use axum::response::Response;
use serde::Serialize;
use stage::document::{self, Format};
use stage::operations::Workload;
use stage::{Difference, LINKS, Stage};
use tempfile::NamedTempFile;
use utoipa::ToSchema;

use crate::authoring::{Project, Texts, list, name_of, read};
use crate::http::Call;
use crate::refusal::{Refusal, Result};

/// In the first watched folder, for what no file has yet.
const HOME: &str = "console.yaml";
const MOST_LISTED: usize = 1000;

#[derive(Default, Serialize, ToSchema)]
pub(super) struct WatchedFiles {
    /// Whether this server watches files for this world.
    watched: bool,
    /// The first 1,000.
    changes: Vec<UnwrittenChange>,
    /// How many there are.
    count: usize,
    /// Why the files cannot be compared with the world now.
    obstacle: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct UnwrittenChange {
    section: &'static str,
    /// A definition's name, an entity's id, or a link's type.
    name: String,
    /// For a link, its two ends.
    ends: Vec<String>,
    /// `added`, `changed` or `removed`.
    change: &'static str,
}

#[derive(Serialize, ToSchema)]
pub(super) struct WrittenFiles {
    /// The names of those that have changed, without their folders.
    files: Vec<String>,
}

impl From<&Difference> for UnwrittenChange {
    fn from(Difference { section, name, in_files, in_world, .. }: &Difference) -> Self {
        let link = in_world.as_ref().or(in_files.as_ref()).filter(|_| *section == LINKS);
        let ends = ["from", "to"].into_iter().filter_map(|end| Some(link?[end].as_str()?.to_owned())).collect();
        let change = match (in_files, in_world) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        Self { section, name: name.to_string(), ends, change }
    }
}

fn paths<'c>(call: &'c Call, stage: &Stage) -> Option<&'c [PathBuf]> {
    call.server.watched.as_ref().filter(|watched| watched.world == stage.id()).map(|watched| &watched.paths[..])
}

/// The files, if the world has all that they say. Otherwise a change in them would be taken for an edit of the world's,
/// and undone.
fn merged_files(paths: &[PathBuf], stage: &Stage) -> std::result::Result<Texts, String> {
    let is_merged = |texts: &Texts| {
        let project = Project::parse(texts);
        project.unread.is_empty() && stage.has_merged(project.version())
    };
    let why =
        "the files have changes that the world has not taken yet; if they have a mistake, the server's log shows it";
    read(paths).ok().filter(is_merged).ok_or_else(|| why.into())
}

pub(super) async fn get(call: Call) -> Result<Response> {
    call.read(Workload::Bulk, |stage, call| {
        let Some(paths) = paths(call, stage) else { return call.json(&WatchedFiles::default()) };
        let (found, obstacle) = match merged_files(paths, stage).and_then(|texts| authoring::unwritten(stage, &texts)) {
            Ok(found) => (found, None),
            Err(why) => (Vec::new(), Some(why)),
        };
        let changes = found.iter().take(MOST_LISTED).map(Into::into).collect();
        call.json(&WatchedFiles { watched: true, changes, count: found.len(), obstacle })
    })
    .await
}

/// It changes nothing in the world. As a write it keeps edits and merges out until the files are in place.
pub(super) async fn write(call: Call) -> Result<Response> {
    call.write(|stage, call| {
        let refuse = |why: String| Refusal::new(409, "cannot_write", format!("no file was changed: {why}"));
        let paths =
            paths(call, stage).ok_or_else(|| refuse("this server does not `--watch` files for this world".into()))?;
        let texts = merged_files(paths, stage).map_err(refuse)?;
        let is_yaml = |path: &&PathBuf| Format::of_file(&path.to_string_lossy()) == Some(Format::Yaml);
        let home = paths.iter().find(|path| path.is_dir()).map(|folder| folder.join(HOME));
        let home = home.or_else(|| paths.iter().find(is_yaml).cloned());
        let home = home.ok_or_else(|| refuse("`--load` names no folder and no YAML file".into()))?;
        let (known, mut ready) = (list(paths), Vec::new());
        for (name, text) in authoring::rewrite(stage, &texts, &name_of(&home)).map_err(refuse)? {
            let path = known.iter().find(|path| name_of(path) == name).unwrap_or(&home);
            let old = texts.iter().find(|(other, _)| *other == name).map(|(_, old)| old.as_str());
            ready.push(prepare(path, old, &text).map_err(|error| refuse(format!("cannot write {name}: {error}")))?);
        }
        let mut files = Vec::new();
        for (temporary, path) in ready {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            temporary.persist(&path).map_err(|error| {
                Refusal::new(
                    409,
                    "cannot_write",
                    format!("cannot replace {name}: {error}; written before it: {files:?}"),
                )
            })?;
            files.push(name);
        }
        Ok(WrittenFiles { files })
    })
    .await
}

/// A hidden file with the new text, beside the file that it is to replace. `old` is what that was read as.
fn prepare(path: &Path, old: Option<&str>, text: &str) -> io::Result<(NamedTempFile, PathBuf)> {
    let (path, bytes) = if old.is_some() { (path.canonicalize()?, fs::read(path)?) } else { (path.into(), Vec::new()) };
    if old.map_or(path.exists(), |old| document::text(&bytes).as_deref() != Some(old)) {
        return Err(io::Error::other("it has just been changed"));
    }
    let permissions = path.metadata().ok().map(|data| data.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    // `tempfile` would make one that only its owner can read.
    let mut temporary =
        tempfile::Builder::new().prefix(".callboard").make_in(folder, |path| fs::File::create_new(path))?;
    temporary.write_all(&encoded_like(&bytes, text))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    temporary.as_file().sync_all()?;
    Ok((temporary, path))
}

/// With the line endings, the byte-order mark and the encoding that a file had.
fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let text = if old.contains(&b'\r') { text.replace('\n', "\r\n") } else { text.into() };
    let marked = format!("\u{feff}{text}");
    match old {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into(),
        _ => text.into(),
    }
}
