//! `callboard test`: runs scenarios.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use authoring::scenario::Suite;
use serde::Serialize;
use serde_json::json;
use stage::{Diagnostic, Diagnostics, Node};

use super::CommandResult;
use super::files::Project;
use super::terminal::{self, printable};

#[derive(clap::Args)]
pub(crate) struct TestCommand {
    /// Scenario and content files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Run only the scenarios with this text in their title or file name
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ScenarioResult<'a> {
    file: &'a str,
    title: &'a str,
    passed: bool,
    diagnostics: Vec<Diagnostic>,
}

/// A scenario file, and its own content if it names any.
struct Loaded {
    file: String,
    suite: Suite,
    content: Option<Vec<Node>>,
}

impl TestCommand {
    pub(super) fn run(self) -> CommandResult {
        let mut project = Project::read(&self.paths);
        let suites = load_suites(&mut project);
        if !project.unread.is_empty() {
            if self.json {
                terminal::print_diagnostics_json(&project.unread)
            } else {
                terminal::print(&project.render(&project.unread, &std::io::stdout()))
            }
            return Ok(false);
        }
        let wanted = self.only.as_deref().unwrap_or_default().to_lowercase();
        let mut verdicts = Vec::<ScenarioResult>::new();
        for Loaded { file, suite, content } in &suites {
            for scenario in suite
                .scenarios
                .iter()
                .filter(|scenario| format!("{file}: {}", scenario.title).to_lowercase().contains(&wanted))
            {
                let outcome = scenario.run(content.as_ref().unwrap_or(&project.content));
                let (passed, diagnostics) = (outcome.is_ok(), outcome.err().unwrap_or_default());
                if !self.json {
                    terminal::print(&printable(&format!(
                        "{}  {file}: {}\n",
                        if passed { "ok  " } else { "FAIL" },
                        scenario.title
                    )));
                    // A mistake in the content fails every scenario in the same way.
                    if !passed && verdicts.iter().all(|earlier| earlier.diagnostics != diagnostics) {
                        terminal::print(&format!("\n{}", project.render(&diagnostics, &std::io::stdout())));
                    }
                }
                verdicts.push(ScenarioResult { file, title: &scenario.title, passed, diagnostics });
            }
        }
        if verdicts.is_empty() {
            return Err(self
                .only
                .map_or("there are no scenarios: their files have the key `scenarios`".into(), |only| {
                    format!("no scenario has `{only}` in its title or file name")
                }));
        }
        let failed = verdicts.iter().filter(|verdict| !verdict.passed).count();
        if self.json {
            terminal::print_json(&json!({"ok": failed == 0, "scenarios": verdicts}));
        } else {
            terminal::print(&format!("\n{} passed, {failed} failed\n", verdicts.len() - failed));
        }
        Ok(failed == 0)
    }
}

/// Reads the project's scenario files and the content that they name. Mistakes go to its `unread`.
fn load_suites(project: &mut Project) -> Vec<Loaded> {
    let (mut diags, mut named, mut suites) = (Diagnostics::default(), BTreeMap::new(), Vec::new());
    for node in &project.scenarios {
        let (file, suite) = (node.file().unwrap_or_default().to_owned(), Suite::read(node, &mut diags));
        let paths: Vec<_> = suite.content.iter().map(|path| beside(Path::new(&file), path)).collect();
        let content = (!paths.is_empty())
            .then(|| named.entry(paths).or_insert_with_key(|paths| Project::read(paths)).content.clone());
        suites.push(Loaded { file, suite, content });
    }
    for other in named.into_values() {
        project.texts.extend(other.texts);
        project.unread.extend(other.unread);
    }
    project.unread.drain(..).for_each(|diagnostic| _ = diags.push(diagnostic));
    project.unread = diags.into_vec();
    suites
}

/// `relative`, from the folder of `file`. A leading `..` is resolved, so that a file has one name in messages.
fn beside(file: &Path, relative: &str) -> PathBuf {
    let (mut folder, mut rest) = (file.parent().unwrap_or(file), Path::new(relative));
    while let (Ok(inner), Some(outer)) =
        (rest.strip_prefix(".."), folder.parent().filter(|_| folder.file_name().is_some()))
    {
        (folder, rest) = (outer, inner);
    }
    Path::new(".").join(folder).join(rest)
}
