//! The designer's commands, which work on files and need no server, and the rehearsal route.

mod cast;
mod check;
mod files;
mod new;
mod report;
mod schema;
mod simulate;
mod snippet;
mod source;
mod terminal;
mod test;

use std::process::ExitCode;

pub(crate) use files::{Project, Texts, list, read};
use stage::Stage;
use stage::rehearsal::RehearsalRequest;

use crate::http::{Lane, Route};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Write a small starter project
    New(new::New),
    /// Find the mistakes in content and scenario files
    Check(check::Check),
    /// Preview who could play a situation, or why nobody can
    Cast(cast::Cast),
    /// Play a world with no game attached, and report what happened
    Simulate(Box<simulate::Simulate>),
    /// Run scenario files
    Test(test::Test),
    /// Print the JSON Schema of content and scenario files, for editors
    Schema,
}

/// Whether all was well, or else why the command could not do its work.
type Outcome = Result<bool, String>;

impl Command {
    pub(crate) fn run(self) -> ExitCode {
        let outcome = match self {
            Self::New(command) => command.run(),
            Self::Check(command) => Ok(command.run()),
            Self::Cast(command) => command.run(),
            Self::Simulate(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Schema => {
                terminal::print_json(&schema::document());
                Ok(true)
            }
        };
        if let Err(message) = &outcome {
            terminal::warn(&format!("error: {}\n", terminal::printable(message)));
        }
        if outcome == Ok(true) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

pub(crate) fn routes() -> Vec<Route> {
    let about = "Plays forks of the world on one or more seeds, and reports what fired, what never did and why, and who \
                 was cast too often or never. The service plays embodied NPCs too. The world itself does not change.";
    let rehearse = Route::post("/v1/worlds/{w}/rehearsals", "rehearse", "Rehearse on a fork").about(about);
    vec![rehearse.body::<RehearsalRequest>().compute(Lane::Rehearsal, Stage::rehearse)]
}
