//! One merge of files into a world. What goes in and what comes out can both be sent to another node.

use std::io::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stage::{Files, Merge, Stage};

use crate::authoring::{Project, Texts};
use crate::refusal::{Refusal, Result};
use crate::routes::in_path;
use crate::worlds::Worlds;

/// Files as they were read. See `stage::Files`.
#[derive(Serialize, Deserialize)]
pub(super) struct Delivery {
    pub(super) texts: Texts,
    pub(super) roots: Vec<String>,
    pub(super) read_at: u64,
    pub(super) written_at: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct MergeReport {
    /// Diagnostics, ready for standard error.
    said: String,
    /// For the log.
    warnings: Vec<String>,
    /// Why nothing was applied.
    refusal: Option<String>,
}

const OUTDATED: &str =
    "these files are not applied, since later ones have replaced them; to go back to them, touch one";

impl Delivery {
    pub(super) async fn merge_into(self: Arc<Self>, worlds: &Worlds, id: &str) -> Result<MergeReport> {
        worlds.handle(id)?.write(move |stage| Ok(self.merge(stage))).await
    }

    pub(super) fn merge(&self, stage: &mut Stage) -> MergeReport {
        let (project, Self { roots, read_at, written_at, .. }) = (Project::parse(&self.texts), self);
        let files = Files {
            documents: &project.content,
            version: project.version(),
            roots,
            read_at: *read_at,
            written_at: *written_at,
        };
        let said = |found| project.render(&[project.loose_accents(), found].concat(), &std::io::stderr());
        if !project.unread.is_empty() {
            return MergeReport::mistakes(said(project.unread.clone()));
        }
        match stage.merge_files(&files) {
            Ok(Merge::Unchanged) => MergeReport::default(),
            Ok(Merge::Outdated) => MergeReport::warning(OUTDATED),
            Ok(Merge::Applied { warnings, conflicts }) => {
                let route = format!("/v1/worlds/{}/conflicts", in_path(stage.id()));
                let lines = conflicts.iter().map(|stage::Conflict { id, section, name, detail, .. }| {
                    format!("conflict {id}, in {section} `{name}`: {detail}. The other version is kept at {route}")
                });
                MergeReport { said: said(warnings), warnings: lines.collect(), refusal: None }
            }
            Err(problem) if problem.code == "files_clash" => {
                MergeReport { said: said(problem.diagnostics), ..MergeReport::refusal(problem.detail) }
            }
            Err(problem) => MergeReport::mistakes(said(problem.diagnostics)),
        }
    }
}

impl MergeReport {
    pub(super) fn warning(warning: &str) -> Self {
        Self { warnings: vec![warning.into()], ..Self::default() }
    }

    pub(super) fn refusal(why: String) -> Self {
        Self { refusal: Some(why), ..Self::default() }
    }

    pub(super) fn mistakes(said: String) -> Self {
        Self { said, ..Self::refusal("the content has mistakes".into()) }
    }

    pub(super) fn is_refusal(&self) -> bool {
        self.refusal.is_some()
    }

    pub(super) fn tell(&self, world: &str) -> Result<()> {
        let _ = std::io::stderr().write_all(self.said.as_bytes());
        self.warnings.iter().for_each(|warning| tracing::warn!(world, "{warning}"));
        self.refusal.as_ref().map_or(Ok(()), |why| Err(Refusal::new(422, "invalid", why)))
    }
}
