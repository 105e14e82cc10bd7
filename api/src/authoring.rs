//! Content from files.

use std::path::PathBuf;

use stage::document::{self, Format};
use stage::{Node, Stage};

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> std::process::ExitCode {
        match self {}
    }
}

pub(crate) fn routes() -> Vec<crate::http::Route> {
    Vec::new()
}

pub(crate) fn list(paths: &[PathBuf]) -> Vec<PathBuf> {
    let entries = paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()).flatten();
    let is_content = |path: &PathBuf| path.extension().is_some_and(|it| it == "yaml" || it == "csv");
    let is_scenario = |path: &PathBuf| path.iter().any(|part| part == "scenarios");
    entries.map(|entry| entry.into_path()).filter(|path| is_content(path) && !is_scenario(path)).collect()
}

pub(crate) fn load(paths: &[PathBuf], stage: &mut Stage, earlier: &[Node]) -> Result<(Vec<Node>, String), String> {
    let read = |path: PathBuf| {
        let format = if path.extension().is_some_and(|it| it == "csv") { Format::Csv } else { Format::Yaml };
        let bytes = std::fs::read(&path).map_err(|error| format!("{error}\n"))?;
        document::parse(&bytes, format, path.to_str()).map_err(|mistake| format!("{mistake}\n"))
    };
    let documents = list(paths).into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    match stage.content_replacing(&documents, earlier) {
        Ok(_) => Ok((documents, String::new())),
        Err(problem) => Err(problem.diagnostics.iter().map(|mistake| format!("{mistake}\n")).collect()),
    }
}
