//! `callboard new`: a small project that runs as it is.

use std::fs;
use std::path::{Path, PathBuf};

use super::{CommandResult, terminal};

const SCHEMA_FILE: &str = "callboard.schema.json";
pub(crate) const STARTER: [(&str, &str); 5] = [
    ("town.yaml", include_str!("starter/town.yaml")),
    ("people.csv", include_str!("starter/people.csv")),
    ("friends.csv", include_str!("starter/friends.csv")),
    ("situations.yaml", include_str!("starter/situations.yaml")),
    ("scenarios/loan.yaml", include_str!("starter/scenarios/loan.yaml")),
];

#[derive(clap::Args)]
pub(crate) struct New {
    /// A folder that is empty or does not exist yet
    folder: PathBuf,
}

impl New {
    pub(super) fn run(self) -> CommandResult {
        let folder = self.folder.display();
        // Hidden entries such as `.git` are not content, and nothing here would overwrite them.
        let mut entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        if entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            return Err(format!("{folder} is not empty; name a new folder"));
        }
        write(&self.folder.join(SCHEMA_FILE), &format!("{:#}\n", authoring::content_schema()))?;
        for (name, text) in STARTER {
            let up = "../".repeat(name.matches('/').count());
            let modeline = format!("# yaml-language-server: $schema={up}{SCHEMA_FILE}\n");
            write(&self.folder.join(name), &if name.ends_with(".yaml") { modeline + text } else { text.into() })?;
        }
        terminal::print(&format!(
            "Wrote a small town to {folder}. Next:\n\n  \
             callboard simulate {folder} --for 1d\n  \
             callboard test {folder}\n  \
             callboard serve --load {folder} --watch --clock 60\n"
        ));
        Ok(true)
    }
}

fn write(path: &Path, text: &str) -> Result<(), String> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))
}
