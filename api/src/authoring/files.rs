//! Finds and parses the files of a project.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use stage::Files;
use stage::document::{self, Diagnostic, Format, Node, Severity};
use unicode_normalization::{UnicodeNormalization, is_nfc};
use walkdir::{DirEntry, WalkDir};

use super::{snippet, terminal};

/// Files' names and texts, in the order in which they are read.
pub(crate) type Texts = Vec<(String, String)>;

/// The content and scenarios under some paths.
#[derive(Default)]
pub(crate) struct Project {
    pub(crate) content: Vec<Node>,
    pub(super) scenarios: Vec<Node>,
    /// Why some files could not be read or parsed.
    pub(crate) unread: Vec<Diagnostic>,
    /// Each file's text, by the name that diagnostics give it.
    pub(super) texts: BTreeMap<String, String>,
}

impl Project {
    pub(super) fn read(paths: &[PathBuf]) -> Self {
        let mut project = Self::default();
        for found in find(paths) {
            match found.and_then(|path| open(&path)) {
                Ok((name, bytes)) => project.add(name, &bytes),
                Err(diagnostic) => project.unread.push(*diagnostic),
            }
        }
        project
    }

    pub(crate) fn parse(texts: &Texts) -> Self {
        let mut project = Self::default();
        texts.iter().for_each(|(name, text)| project.add(name.clone(), text.as_bytes()));
        project
    }

    /// A digest of the content's text, wherever the files are.
    pub(crate) fn version(&self) -> u64 {
        Files::version_of(self.content.iter().filter_map(|document| self.texts.get(document.file()?)))
    }

    /// A warning for each file that spells an accented letter as two characters, as text copied on macOS may. It is not
    /// respelt, since the game may send its ids that way too.
    pub(crate) fn loose_accents(&self) -> Vec<Diagnostic> {
        let warn = |(file, text): (&String, &String)| {
            let (number, line) = (1..).zip(text.lines()).find(|(_, line)| !is_nfc(line))?;
            let column =
                line.chars().zip(line.nfc()).take_while(|(written, usual)| written == usual).count() as u32 + 1;
            let message =
                "this accent is a character of its own, so the word will not equal one that is typed as usual";
            let mut diagnostic = Diagnostic::at("loose_accent", message, (number, column));
            diagnostic.hint("type the letter again, here and below, or convert the file to Unicode NFC");
            Some(Diagnostic { severity: Severity::Warning, file: Some(file.clone()), ..*diagnostic })
        };
        self.texts.iter().filter_map(warn).collect()
    }

    /// Diagnostics with their source lines, in colour if they are for a terminal.
    pub(crate) fn render(&self, diagnostics: &[Diagnostic], stream: &impl IsTerminal) -> String {
        snippet::render(diagnostics, &self.texts, terminal::has_colour(stream))
    }

    fn add(&mut self, name: String, bytes: &[u8]) {
        let parsed = document::parse(bytes, format(Path::new(&name)).unwrap_or(Format::Yaml), Some(&name));
        self.texts.extend(document::text(bytes).map(|text| (name, text)));
        match parsed {
            Ok(node) if authoring::scenario::is_suite(&node) => self.scenarios.push(node),
            Ok(node) => self.content.push(node),
            Err(diagnostic) => self.unread.push(*diagnostic),
        }
    }
}

/// A file's name in diagnostics, and its bytes.
fn open(path: &Path) -> Result<(String, Vec<u8>), Box<Diagnostic>> {
    Ok((name_of(path), fs::read(path).map_err(|error| unreadable(path, error))?))
}

pub(crate) fn name_of(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

/// The files under some paths, or else why not all are text that can be read, ready for standard error.
pub(crate) fn read(paths: &[PathBuf]) -> Result<Texts, String> {
    let text = |(name, bytes): (String, Vec<u8>)| Some((name, document::text(&bytes)?));
    let texts: Option<Texts> = find(paths).into_iter().map(|found| text(open(&found.ok()?).ok()?)).collect();
    texts.ok_or_else(|| {
        let project = Project::read(paths);
        project.render(&project.unread, &std::io::stderr())
    })
}

/// The files that `read` would read, for watching them.
pub(crate) fn list(paths: &[PathBuf]) -> Vec<PathBuf> {
    find(paths).into_iter().flatten().collect()
}

/// Each file once, in an order that is the same on every machine, since it numbers the entities.
fn find(paths: &[PathBuf]) -> Vec<Result<PathBuf, Box<Diagnostic>>> {
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => found.push(Ok(entry.into_path())),
                // An editor's lock file may be a link to nowhere.
                Err(error) if error.depth() > 0 && error.path().is_some_and(is_ignored) => {}
                Err(error) => {
                    let cause =
                        error.io_error().map_or("it links to a folder that holds it".into(), ToString::to_string);
                    found.push(Err(unreadable(error.path().unwrap_or(path), cause)));
                }
            }
        }
        if found.len() == before {
            found.push(Err(unreadable(path, "it holds no .yaml, .yml, .json, .csv or .tsv file")));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|found| found.as_ref().map_or(true, |path| seen.insert(path.canonicalize().unwrap_or(path.clone()))));
    found
}

fn is_wanted(entry: &DirEntry) -> bool {
    let is_content = entry.file_type().is_file() && format(entry.path()).is_some();
    entry.depth() == 0 || (!is_ignored(entry.path()) && (entry.file_type().is_dir() || is_content))
}

fn is_ignored(path: &Path) -> bool {
    Files::ignores(&path.file_name().unwrap_or_default().to_string_lossy())
}

fn format(path: &Path) -> Option<Format> {
    Format::of_file(&path.file_name()?.to_string_lossy())
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Box<Diagnostic> {
    let mut diagnostic = Diagnostic::at("unreadable", format!("cannot read {}: {cause}", path.display()), (0, 0));
    diagnostic.hint("a path is a content file or a folder of them").file = Some(path.display().to_string());
    diagnostic
}
