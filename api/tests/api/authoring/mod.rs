//! The designer's commands, run as a designer runs them.

mod commands;
mod diagnostics;
mod schema;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::BINARY;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A scratch folder in which `callboard new town` has been run.
struct Studio(TempDir);

struct Ran {
    code: i32,
    /// Standard output, and then standard error.
    said: String,
    stdout: String,
}

impl Studio {
    fn new() -> Self {
        let studio = Self(TempDir::new().unwrap());
        studio.run("new town").says(0, &[]);
        studio
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "{name} has no {from}");
        self.write(name, self.read(name).replace(from, to));
    }

    fn run(&self, line: &str) -> Ran {
        run(self.0.path(), line)
    }
}

fn run(folder: &Path, line: &str) -> Ran {
    let output = Command::new(BINARY).args(line.split(' ')).current_dir(folder).env("NO_PROXY", "*").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), said: format!("{stdout}{stderr}"), stdout }
}

impl Ran {
    #[track_caller]
    fn says(&self, code: i32, phrases: &[&str]) {
        let missing: Vec<_> = phrases.iter().filter(|phrase| !self.said.contains(**phrase)).collect();
        assert!(self.code == code && missing.is_empty(), "exit {}, missing {missing:?}:\n{}", self.code, self.said);
    }

    #[track_caller]
    fn json(&self, code: i32) -> Value {
        self.says(code, &[]);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The fenced blocks of a page under `docs/` in this language, each with the text before it.
fn examples(page: &str, language: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    let parts: Vec<_> = text.split("```").collect();
    let example =
        |pair: &[&str]| Some((pair[0].into(), pair.get(1)?.strip_prefix(language)?.strip_prefix('\n')?.into()));
    parts.chunks(2).filter_map(example).collect()
}
