//! `docs/diagnostics.md` has every code, and each example gives its code.

use std::collections::BTreeSet;
use std::path::Path;

use authoring::scenario::{Suite, is_suite};
use serde_json::Value;
use stage::document::{Format, parse};
use stage::{Diagnostic, Diagnostics, Node, Severity, Stage};

use super::{ROOT, Studio, examples, run};
use crate::support::Server;

struct Row {
    section: String,
    code: String,
    /// The word before the example, which says where it goes.
    door: String,
    example: String,
}

fn rows() -> Vec<Row> {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/diagnostics.md")).unwrap();
    let row = |section: &str, line: &str| {
        let cells: Vec<_> = line.trim_end_matches(" |").split(" | ").collect();
        let pieces: Vec<_> = cells[2].split('`').collect();
        let times = |before: &str| before.trim().strip_suffix(" ×").map_or(1, |times| times.parse().unwrap());
        let example: String = pieces.chunks_exact(2).map(|pair| pair[1].repeat(times(pair[0]))).collect();
        Row {
            section: section.lines().next().unwrap().into(),
            code: cells[0].trim_matches(['|', ' ', '`']).into(),
            door: if pieces[0].contains('×') { "" } else { pieces[0].trim() }.into(),
            example: example.replace('↵', "\n").replace('⇥', "\t").replace('␀', "\0"),
        }
    };
    let sections = page.split("\n## ").skip(1);
    sections
        .flat_map(|section| section.lines().filter(|line| line.starts_with("| `")).map(move |line| row(section, line)))
        .collect()
}

fn diagnose(Row { door, example, .. }: &Row, content: &[Node]) -> Vec<Diagnostic> {
    let listed = |reply: Value| serde_json::from_value(reply["diagnostics"].clone()).unwrap();
    let node = match door.as_str() {
        "callboard" => return listed(run(Path::new(ROOT), &format!("{example} --json")).json(1)),
        "file" => {
            let studio = Studio::new();
            studio.write("example.yaml", example);
            return listed(studio.run("check example.yaml --json").json(0));
        }
        "POST" => return listed(Server::start(&[]).send("POST", "/v1/worlds", example.as_bytes()).json()),
        _ => match parse(example.as_bytes(), if door == "CSV" { Format::Csv } else { Format::Yaml }, None) {
            Ok(node) => node,
            Err(diagnostic) => return vec![*diagnostic],
        },
    };
    if is_suite(&node) {
        let mut diags = Diagnostics::default();
        let suite = Suite::read(&node, &mut diags);
        return if diags.has_errors() {
            diags.into_vec()
        } else {
            suite.scenarios[0].run(content).err().unwrap_or_default()
        };
    }
    let mut stage = Stage::new("page", 1, 1);
    stage.content(content, false).unwrap();
    match door.as_str() {
        "" | "CSV" => stage.content(&[node], false).map(|reply| reply.diagnostics),
        call => {
            stage.call(call, &node).map(|reply| reply.get("diagnostics").map_or(Vec::new(), |_| listed(reply.clone())))
        }
    }
    .unwrap_or_else(|problem| problem.diagnostics)
}

#[test]
fn each_example_gives_its_code_with_a_place_and_a_hint() {
    let content = [parse(examples("diagnostics.md", "yaml")[0].1.as_bytes(), Format::Yaml, None).unwrap()];
    let mut faults = Vec::new();
    for row in rows() {
        let found = diagnose(&row, &content);
        let severity = if row.section == "Warnings" { Severity::Warning } else { Severity::Error };
        let is_it = |found: &Diagnostic| {
            found.code == row.code
                && found.severity == severity
                && found.hint.is_some()
                && (found.line.is_some() || found.file.is_some())
        };
        if !found.iter().any(is_it) {
            faults.push(format!(
                "{}: {:?}",
                row.code,
                found.iter().map(|found| format!("{} {found}", found.code)).collect::<Vec<_>>()
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The first text in the arguments of each call of `function`, if that is a few words in lower case.
fn literals<'s>(source: &'s str, function: &'s str) -> impl Iterator<Item = &'s str> {
    source.split(function).skip(1).filter_map(|call| {
        let (before, rest) = call.split_once('"')?;
        let is_an_argument = before.matches('(').count() == before.matches(')').count() && !before.contains(';');
        let is_words =
            |text: &&str| !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase() || " _".contains(c));
        rest.split('"').next().filter(is_words).filter(|_| is_an_argument)
    })
}

#[test]
fn every_code_that_the_source_spells_out_is_on_the_page() {
    let crates = ["world-model", "solver", "npc-runtime", "scenes", "director", "stage", "api"];
    let files = crates
        .iter()
        .flat_map(|name| walkdir::WalkDir::new(format!("{ROOT}/{name}/src")))
        .map(|entry| entry.unwrap().into_path());
    let mut codes = BTreeSet::new();
    for path in
        files.filter(|path| path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs"))
    {
        let source = std::fs::read_to_string(path).unwrap();
        for function in [".error(", ".key_error(", ".warning(", "Diagnostic::at(", "Diagnostic::refusal("] {
            codes.extend(literals(&source, function).map(str::to_owned));
        }
        for function in [".unknown(", ".choice("] {
            codes.extend(literals(&source, function).map(|what| format!("unknown_{}", what.replace(' ', "_"))));
        }
    }
    let documented: BTreeSet<_> = rows().into_iter().map(|row| row.code).collect();
    let missing: Vec<_> = codes.difference(&documented).collect();
    assert!(missing.is_empty() && codes.len() > 50, "of {}: {missing:?}", codes.len());
}
