//! `callboard check`: every mistake in a project, without playing it.

use std::path::PathBuf;

use authoring::scenario::Suite;
use stage::{Diagnostics, Severity, Stage};

use super::files::Project;
use super::source;
use super::terminal::{self, counted, errors};

#[derive(clap::Args)]
pub(crate) struct Check {
    /// Content and scenario files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

impl Check {
    pub(super) fn run(self) -> bool {
        let project = Project::read(&self.paths);
        let (Ok(mut found) | Err(mut found)) = source::post(&project, &mut Stage::new("check", 1, 0));
        let mut diags = Diagnostics::default();
        project.scenarios.iter().for_each(|suite| _ = Suite::read(suite, &mut diags));
        found.extend(diags.into_vec());
        if self.deny_warnings {
            found.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        }
        if self.json {
            terminal::print_diagnostics_json(&found);
        } else {
            let (files, warnings) = (counted(project.texts.len(), "file"), found.len() - errors(&found));
            let verdict = format!("{files}: {}, {}\n", counted(errors(&found), "error"), counted(warnings, "warning"));
            terminal::print(&(project.render(&found, &std::io::stdout()) + &verdict));
        }
        errors(&found) == 0
    }
}
