//! The example village, read from its files.

use std::path::Path;

use world_model::Node;
use world_model::document::{Format, parse};

fn read(path: &Path, documents: &mut Vec<Node>) {
    if path.is_dir() {
        let mut entries: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        entries.sort();
        return entries.iter().for_each(|entry| read(entry, documents));
    }
    let format = match path.extension().and_then(|ending| ending.to_str()) {
        Some("yaml") => Format::Yaml,
        Some("csv") => Format::Csv,
        _ => return,
    };
    let document = parse(&std::fs::read(path).unwrap(), format, path.to_str()).unwrap();
    documents.extend(document.get("scenarios").is_none().then_some(document));
}

/// Its content, without its scenarios.
pub fn documents() -> Vec<Node> {
    let mut documents = Vec::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/village"), &mut documents);
    documents
}

pub fn stage(seed: u64) -> super::Stage {
    let mut stage = super::Stage::new("village", seed, seed);
    stage.content(&documents(), false).unwrap_or_else(|problem| panic!("{problem}"));
    stage
}
