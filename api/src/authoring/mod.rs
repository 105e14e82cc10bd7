//! The designer's commands, which work on files and need no server.

mod cast;
mod check;
mod files;
mod lines;
mod new;
mod report;
mod simulate;
mod snippet;
mod source;
mod terminal;
mod test;

use std::process::ExitCode;
pub(crate) use terminal::has_colour;

pub(crate) use files::{Project, Texts, list, name_of, read};
pub(crate) use new::STARTER;

#[derive(clap::Subcommand)]
pub(crate) enum AuthoringCommand {
    /// Write a small starter project
    New(new::New),
    /// Find the mistakes in content and scenario files
    Check(check::Check),
    /// Preview who could play a situation, or why nobody can
    Cast(cast::CastCommand),
    /// Play a world with no game attached, and report what happened
    Simulate(Box<simulate::Simulate>),
    /// Run scenario files
    Test(test::TestCommand),
    /// Export the lines for translators, or import their translations
    #[command(subcommand)]
    Lines(lines::Lines),
    /// Print the JSON Schema of content and scenario files, for editors
    Schema,
}

/// Whether all was well, or else why the command could not do its work.
type CommandResult = Result<bool, String>;

impl AuthoringCommand {
    pub(crate) fn run(self) -> ExitCode {
        let outcome = match self {
            Self::New(command) => command.run(),
            Self::Check(command) => Ok(command.run()),
            Self::Cast(command) => command.run(),
            Self::Simulate(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Lines(command) => command.run(),
            Self::Schema => {
                terminal::print_json(&authoring::content_schema());
                Ok(true)
            }
        };
        if let Err(message) = &outcome {
            terminal::warn(&format!("error: {}\n", terminal::printable(message)));
        }
        if outcome == Ok(true) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
