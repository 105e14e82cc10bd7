//! The flags of `callboard serve`.

use std::path::PathBuf;
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use clap::{Args, value_parser};
use stage::Time;

use super::logs::LogFormat;
use crate::store::Durability;
use crate::worlds::{self, MAX_RATE};

#[derive(Args)]
pub(super) struct DatabaseFlag {
    /// A SQLite file, or a postgres:// URL
    #[arg(long, global = true, env = "CALLBOARD_DB", hide_env_values = true)]
    #[arg(value_name = "PATH-OR-URL", default_value = "callboard.db")]
    pub(super) db: String,
}

#[derive(Args)]
pub(super) struct ServeFlags {
    /// Where to listen; port 0 takes any free one. An address beyond loopback needs a token
    #[arg(long, env = "CALLBOARD_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7878")]
    pub(super) listen: String,
    #[command(flatten)]
    pub(super) database: DatabaseFlag,
    /// Advance time by this many game seconds a second, in every world without a rate of its own
    #[arg(long, value_name = "RATE", default_value_t = 0.0, value_parser = rate)]
    pub(super) clock: f64,
    /// Stop when the process that started this one ends, or closes the pipe to its standard input
    #[arg(long)]
    pub(super) exit_with_parent: bool,
    /// How log lines are written to standard error; CALLBOARD_LOG sets the level
    #[arg(long, value_enum, default_value = "text")]
    pub(super) log_format: LogFormat,
    #[command(flatten, next_help_heading = "Content")]
    pub(super) content: LoadFlags,

    /// What a 2xx to a write promises
    #[arg(long, value_enum, default_value = "full", help_heading = "Storage and fleet")]
    pub(super) durability: Durability,
    /// Where other nodes reach this one [default: the address listened on]
    #[arg(long, env = "CALLBOARD_ADVERTISE", value_name = "URL", value_parser = base_url)]
    #[arg(help_heading = "Storage and fleet")]
    pub(super) advertise: Option<String>,
    /// How long this node may stall before others take its worlds
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration)]
    #[arg(help_heading = "Storage and fleet")]
    pub(super) lease: Duration,
    /// Drop a world from memory after this long without a request
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    #[arg(help_heading = "Storage and fleet")]
    pub(super) unload_after: Duration,

    /// Let web pages of this origin, such as https://tools.example.com, call the server; may be repeated
    #[arg(long, value_name = "ORIGIN", value_parser = origin, help_heading = "Safety")]
    pub(super) cors_origin: Vec<HeaderValue>,
    /// The largest request body, in MiB; a save may be larger
    #[arg(long, value_name = "MIB", default_value_t = 64, value_parser = value_parser!(u16).range(1..=2047))]
    #[arg(help_heading = "Safety")]
    pub(super) max_body: u16,
    /// The most worlds in the database
    #[arg(long, value_name = "N", default_value_t = 10_000, help_heading = "Safety")]
    pub(super) max_worlds: u32,
}

#[derive(Args, Clone)]
pub(super) struct LoadFlags {
    /// Merge this content file or folder into a world at the start; only what has changed in it applies; may be repeated
    #[arg(long, value_name = "PATH")]
    pub(super) load: Vec<PathBuf>,
    /// The world to load into, created if need be [default: the name of the first path]
    #[arg(long, value_name = "ID", requires = "load", value_parser = world_id)]
    pub(super) world: Option<String>,
    /// That world's seed, if it is created
    #[arg(long, requires = "load", default_value_t = 0)]
    pub(super) seed: u64,
    /// Merge the content again whenever it is saved; a version with mistakes is reported and left out
    #[arg(long, requires = "load")]
    pub(super) watch: bool,
}

fn rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|rate| (0.0..=MAX_RATE).contains(rate));
    rate.ok_or(format!("expected a number from 0 to {MAX_RATE}; 60 is a game minute a second"))
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = Time::parse_seconds(text).filter(|seconds| (0.1..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a duration of 0.1s or more, such as 10s, 5m or 2h")
}

pub(super) fn world_id(text: &str) -> Result<String, String> {
    if worlds::is_id(text) { Ok(text.into()) } else { Err(worlds::ID_RULE.into()) }
}

fn base_url(text: &str) -> Result<String, &'static str> {
    let is_base = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
    let url = text.parse().is_ok_and(is_base).then(|| text.trim_end_matches('/').into());
    url.ok_or("expected a URL such as https://host:7878")
}

/// As a browser would send it.
fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.trim_end_matches('/').to_ascii_lowercase();
    let is_origin = text.parse().is_ok_and(|uri: Uri| uri.scheme().is_some()) && text.matches('/').count() == 2;
    let origin = HeaderValue::from_str(&text).ok().filter(|_| is_origin && !text.contains(['*', '?', '#']));
    origin.ok_or("expected one origin, such as https://tools.example.com, with no path or wildcard")
}
