//! The command line.

mod backup;
mod lifetime;
mod load;
mod logs;
mod options;
mod serve;
mod token;
#[cfg(windows)]
mod windows_parent;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};

use crate::worlds::STACK;

/// Casts designers' situations onto a game's NPCs.
#[derive(Parser)]
#[command(name = "callboard", version)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Run the server: the HTTP API and the console
    Serve(Box<options::ServeFlags>),
    #[command(flatten)]
    Authoring(crate::authoring::AuthoringCommand),
    /// Create, list and revoke the tokens that a server accepts
    Token(token::TokenCommand),
    /// Copy every world and token to one file, even while servers run
    Backup(backup::BackupCommand),
    /// Put a backup into a database that no server is using
    Restore(backup::RestoreCommand),
    /// Print the OpenAPI document
    Openapi,
}

/// What ends a command with status 1.
type CommandFailure = Box<dyn std::error::Error>;

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let thread = std::thread::Builder::new().name("main".into()).stack_size(STACK).spawn(|| run(command));
    thread.expect("a thread can be started").join().unwrap_or(ExitCode::from(101))
}

fn run(command: CliCommand) -> ExitCode {
    let outcome = match command {
        CliCommand::Authoring(command) => return command.run(),
        CliCommand::Serve(options) => block_on(serve::run(*options)),
        CliCommand::Token(token) => block_on(token.run()),
        CliCommand::Backup(command) => block_on(backup::until_stopped(command.run())),
        CliCommand::Restore(command) => block_on(backup::until_stopped(command.run())),
        CliCommand::Openapi => {
            serde_json::to_string_pretty(&crate::routes::openapi()).map(|text| say(&text)).map_err(CommandFailure::from)
        }
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|failure| {
        let _ = writeln!(std::io::stderr(), "error: {failure}");
        ExitCode::FAILURE
    })
}

fn block_on(work: impl Future<Output = Result<(), CommandFailure>>) -> Result<(), CommandFailure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK).build()?;
    let outcome = runtime.block_on(work);
    // A rehearsal that nobody waits for must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(200));
    outcome
}

/// Prints a line. Unlike `println!` it does not panic when the reader has gone.
fn say(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
