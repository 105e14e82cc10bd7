//! `callboard token`. It works on the database, so it needs no token itself, and a running server follows.

use clap::{Args, Subcommand};

use super::options::{DatabaseFlag, world_id};
use super::{CommandFailure, say};
use crate::access::{self, TokenScope};
use crate::store::{Error, Store};

#[derive(Args)]
pub(super) struct TokenCommand {
    #[command(flatten)]
    database: DatabaseFlag,
    #[command(subcommand)]
    action: TokenAction,
}

#[derive(Subcommand)]
enum TokenAction {
    /// Print a new token. It is shown only this once, and from now on every caller needs one
    Create {
        /// What to call it, such as `build-server`
        #[arg(value_parser = name)]
        name: String,
        /// What it may change; may be repeated
        #[arg(long, required = true, value_enum, value_delimiter = ',')]
        scope: Vec<TokenScope>,
        /// The one world that it is for [default: all]
        #[arg(long, value_name = "ID", value_parser = world_id)]
        world: Option<String>,
        /// Make the database if it is not there yet, as before a server's first start
        #[arg(long)]
        new_db: bool,
    },
    /// Print each token's name, scopes and world, separated by tabs
    List,
    /// Delete a token. Callers still need one, even if it was the last
    Revoke { name: String },
    /// Let callers on this machine in without a token again, from the next start; all must have been revoked
    Disable,
}

fn name(text: &str) -> Result<String, &'static str> {
    world_id(text).map_err(|_| "expected 1 to 128 characters, and no control characters")
}

impl TokenCommand {
    pub(super) async fn run(self) -> Result<(), CommandFailure> {
        let may_create = matches!(self.action, TokenAction::Create { new_db: true, .. });
        let store = Store::open_beside(&self.database.db, may_create).await.map_err(|error| match error {
            Error::NoDatabase => format!("{error}; check --db, or give `token create` the flag --new-db to make one"),
            _ => format!("cannot open the database: {error}"),
        })?;
        let outcome = self.action.run(&store).await;
        store.close().await;
        outcome
    }
}

impl TokenAction {
    async fn run(self, store: &Store) -> Result<(), CommandFailure> {
        match self {
            Self::Create { name, scope, world, .. } => {
                let (secret, row) = access::mint(name, &scope, world);
                match store.add_token(&row).await {
                    Err(Error::Exists) => Err(format!("a token called `{}` exists; revoke it first", row.name))?,
                    added => added?,
                }
                say(&secret);
            }
            Self::List => {
                for row in store.tokens().await? {
                    say(&format!("{}\t{}\t{}", row.name, row.scopes, row.world.as_deref().unwrap_or("(every world)")));
                }
            }
            Self::Disable if store.tokens().await?.is_empty() => store.stop_requiring_tokens().await?,
            Self::Disable => Err("there are tokens still; revoke each that `callboard token list` shows")?,
            Self::Revoke { name } => {
                if !store.remove_token(&name).await? {
                    Err(format!("there is no token called `{name}`; `callboard token list` shows them"))?;
                }
            }
        }
        Ok(())
    }
}
