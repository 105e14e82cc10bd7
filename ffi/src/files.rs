//! Content files that a game has read for the library.

use std::collections::BTreeSet;

use authoring::scenario::is_suite;
use serde_json::json;
use stage::document::{self, Format};
use stage::{Files, Json, Merge, Node, Problem, Result, Stage};

/// A name and the bytes.
pub(crate) type NamedFile<'f> = (&'f str, &'f [u8]);

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part))
}

fn is_content(name: &str) -> bool {
    Format::of_file(name).is_some() && !parts(name).any(Files::ignores)
}

/// The documents that are not scenarios, and a digest of their text.
pub(crate) fn parse(files: &[NamedFile]) -> Result<(Vec<Node>, u64)> {
    let (mut documents, mut unparsable, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for (name, bytes) in files {
        match document::parse(bytes, Format::of_file(name).unwrap_or(Format::Yaml), Some(name)) {
            Ok(document) if is_suite(&document) => {}
            Ok(document) => {
                texts.extend(document::text(bytes));
                documents.push(document);
            }
            Err(diagnostic) => unparsable.push(*diagnostic),
        }
    }
    if let Some(first) = unparsable.first() {
        let mut problem = Problem::unparsable(first.clone());
        problem.diagnostics = unparsable;
        return Err(problem);
    }
    Ok((documents, Files::version_of(texts)))
}

/// Merges all of a game's content, as `--load` does.
pub(crate) fn merge(stage: &mut Stage, files: &[NamedFile]) -> Result<Json> {
    let mut files: Vec<_> = files.iter().copied().filter(|(name, _)| is_content(name)).collect();
    // The order numbers the entities, so it must not depend on how a system lists a folder.
    files.sort_by(|(one, _), (other, _)| parts(one).cmp(parts(other)));
    let (documents, version) = parse(&files)?;
    if documents.is_empty() {
        let detail = "none of the files is content: a .yaml, .yml, .json, .csv or .tsv file that is not hidden";
        return Err(Problem::new(400, "bad_argument", detail));
    }
    let roots: BTreeSet<_> = files.iter().filter_map(|(name, _)| parts(name).next()).collect();
    let roots: Vec<_> = roots.into_iter().map(String::from).collect();
    Ok(
        match stage.merge_files(&Files {
            documents: &documents,
            version,
            roots: &roots,
            read_at: 0,
            written_at: None,
        })? {
            Merge::Applied { warnings, conflicts } => json!({"diagnostics": warnings, "conflicts": conflicts}),
            Merge::Unchanged | Merge::Outdated => json!({"diagnostics": [], "conflicts": []}),
        },
    )
}
