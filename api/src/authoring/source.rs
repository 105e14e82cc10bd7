//! The world that a command works on: from files, from a save, or a copy of a server's.

use std::path::PathBuf;
use std::time::Duration;

use stage::{Diagnostic, Json, MAX_SAVE, Problem, Stage};

use super::files::Project;
use super::terminal;

#[derive(clap::Args)]
pub(crate) struct ContentFiles {
    /// Content files or folders. With --url or --save, they are put on top of that world
    #[arg(value_name = "PATH", required_unless_present_any = ["url", "save"])]
    paths: Vec<PathBuf>,
    /// Use a copy of a live world, such as http://127.0.0.1:7878/v1/worlds/village
    #[arg(long, conflicts_with = "save")]
    url: Option<String>,
    /// The token for --url
    #[arg(long, env = "CALLBOARD_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Use a saved world
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl ContentFiles {
    /// The world, or none once the mistakes in its content have been printed.
    pub(super) fn stage(&self, seed: u64) -> Result<Option<Stage>, String> {
        let mut stage = Stage::new("rehearsal", seed, 0);
        let save = match (&self.url, &self.save) {
            (Some(url), _) => {
                Some(self.fetch(url).map_err(|cause| format!("cannot copy the world at {url}: {cause}"))?)
            }
            (_, Some(path)) => {
                Some(std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?)
            }
            _ => None,
        };
        if let Some(save) = save {
            stage.load(&save, 0).map_err(|problem| problem.detail)?;
        }
        if self.paths.is_empty() {
            return Ok(Some(stage));
        }
        let project = Project::read(&self.paths);
        match post(&project, &mut stage) {
            Ok(warnings) => terminal::warn(&project.render(&warnings, &std::io::stderr())),
            Err(mistakes) => return Ok(self.refuse(&project, &mistakes)),
        }
        Ok(Some(stage))
    }

    /// The reply to a request that was made from flags, or none once its mistakes have been printed.
    pub(super) fn reply<T>(&self, outcome: Result<T, Problem>) -> Result<Option<T>, String> {
        let at_flag = |diagnostic: Diagnostic| {
            if diagnostic.file.is_some() {
                return diagnostic;
            }
            let key = diagnostic.path.trim_start_matches("/thresholds").split('/').nth(1).unwrap_or_default();
            Diagnostic { path: format!("--{}", key.replace('_', "-")), ..diagnostic }
        };
        match outcome {
            Ok(reply) => Ok(Some(reply)),
            Err(problem) if problem.diagnostics.is_empty() => Err(problem.detail),
            Err(problem) => {
                Ok(self.refuse(&Project::default(), &problem.diagnostics.into_iter().map(at_flag).collect::<Vec<_>>()))
            }
        }
    }

    fn refuse<T>(&self, project: &Project, mistakes: &[Diagnostic]) -> Option<T> {
        if self.json {
            terminal::print_diagnostics_json(mistakes)
        } else {
            terminal::warn(&project.render(mistakes, &std::io::stderr()))
        }
        None
    }

    /// What to call the world in a report.
    pub(super) fn title(&self) -> String {
        let files = self.save.iter().chain(&self.paths).map(|path| {
            let whole = path.canonicalize().unwrap_or(path.clone());
            whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
        });
        let world = self.url.iter().filter_map(|url| url.trim_end_matches('/').rsplit('/').next()).map(str::to_owned);
        world.chain(files).collect::<Vec<_>>().join(", ")
    }

    fn fetch(&self, url: &str) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        if !url.starts_with("http://") || !url.contains("/v1/worlds/") {
            return Err(
                "the address must be like http://HOST/v1/worlds/ID; for https, download the save and use --save".into(),
            );
        }
        let mut url = format!("{}/save", url.trim_end_matches('/'));
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
        let agent: ureq::Agent = config.timeout_global(Some(Duration::from_secs(300))).build().into();
        // A node of a fleet sends us on to the world's owner, which wants the token too.
        for _ in 0..4 {
            let request = self
                .token
                .iter()
                .fold(agent.get(&url), |request, token| request.header("Authorization", format!("Bearer {token}")));
            let mut reply = request.call()?;
            let body = reply.body_mut().with_config().limit(MAX_SAVE).read_to_vec()?;
            match (reply.status().as_u16(), reply.headers().get("Location")) {
                (200, _) => return Ok(body),
                (307, Some(owner)) => url = owner.to_str()?.into(),
                (status, _) => {
                    let problem = serde_json::from_slice::<Json>(&body).unwrap_or_default();
                    return Err(
                        format!("{status}: {}", problem["detail"].as_str().unwrap_or("this is not Callboard")).into()
                    );
                }
            }
        }
        Err("the nodes keep sending us to one another".into())
    }
}

/// Posts a project's content. It gives the warnings, or all the diagnostics.
pub(super) fn post(project: &Project, stage: &mut Stage) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    // With a file missing, all that it declares would be reported as unknown too.
    if !project.unread.is_empty() {
        return Err(project.unread.clone());
    }
    let with_accents = |found: Vec<Diagnostic>| [project.loose_accents(), found].concat();
    let outcome = stage.content(&project.content, false);
    outcome.map(|reply| with_accents(reply.diagnostics)).map_err(|problem| with_accents(problem.diagnostics))
}
