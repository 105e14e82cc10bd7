use std::path::{Path, PathBuf};

use stage::document::{Format, parse};
use stage::{SECTIONS, Stage};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths =
        docs.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each example stands alone, or builds on those above it on its page, or on the village.
#[test]
fn the_content_in_the_docs_is_sound() {
    let (village, mut checked, mut mistakes) = (crate::village::stage(1), 0, Vec::new());
    // The page of diagnostics is all mistakes, and has a test of its own.
    for (path, text) in pages().into_iter().filter(|(path, _)| !path.ends_with("diagnostics.md")) {
        let mut so_far = Stage::new("page", 1, 1);
        for block in text.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let first_key =
                block.lines().find(|line| !line.starts_with('#')).and_then(|line| line.split(':').next()).unwrap();
            if SECTIONS.contains(&first_key) || ["format", "entities", "links"].contains(&first_key) {
                let documents = [parse(block.as_bytes(), Format::Yaml, path.to_str()).unwrap()];
                let outcome = so_far.content(&documents, false).or_else(|problem| {
                    let mut others = [Stage::new("alone", 1, 1), village.clone()].into_iter();
                    others.find_map(|mut stage| stage.content(&documents, false).ok()).ok_or(problem)
                });
                mistakes.extend(outcome.err().map(|problem| problem.to_string()));
                checked += 1;
            }
        }
    }
    assert!(mistakes.is_empty() && checked > 2, "{mistakes:#?}");
}

#[test]
fn links_in_the_docs_lead_to_files() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let missing =
            |target: &&str| !target.is_empty() && !target.contains("://") && !path.with_file_name(target).exists();
        broken.extend(targets.filter(missing).map(|target| format!("{}: {target}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
