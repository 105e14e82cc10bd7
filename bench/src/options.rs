//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use stage::Time;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Row {
    /// One cast, beside SQLite and CP-SAT
    Casts,
    /// Joint casting, beside CP-SAT
    Joint,
    /// One tree on many agents, beside bonsai-bt
    Trees,
    /// 100 NPCs among sleepers, beside the same 100 alone
    Idle,
    /// Sixty steps a second through the C library, beside the baseline's
    Frames,
    /// A living town at each size: steps, memory, saves and start-up
    Day,
    /// Eight hours in one step
    Skip,
    /// The heap of a town over thirty days
    Month,
    /// Long ways round walls, beside A* on the grid
    Ways,
    /// A steered crowd, beside dodgy_2d
    Steering,
    /// A living town with senses, beside the same without
    Senses,
    /// Duels against random moves and hand-written tactics
    Duels,
    /// Positions a second in one game, beside the minimax crate
    Search,
    /// A durable step over HTTP, beside a bare axum handler
    Durable,
    /// A living town over HTTP, alone and with 1,000 clients polling
    Served,
}

/// Runs Callboard and its peers on the same work, checks that the answers agree, and prints the times.
#[derive(Parser)]
#[command(name = "bench/run")]
pub struct Options {
    /// The rows to run [default: all]
    pub rows: Vec<Row>,
    /// Only check the answers, at small sizes
    #[arg(long)]
    pub quick: bool,
    /// Seeds the towns, the situations and the cases. The code was tuned on seed 1
    #[arg(long, default_value_t = 2)]
    pub seed: u64,
    /// The NPCs in each town; a row with one town takes the last [default: as each row is defined]
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u32).range(200..))]
    npcs: Vec<u32>,
    /// Play a whole day, and skip a working day, in towns of up to this many NPCs; larger ones play a morning
    #[arg(long, default_value_t = 10_000)]
    whole_day_up_to: usize,
    /// Time work in process by the thread's CPU clock, which a busy machine disturbs less
    #[arg(long)]
    pub cpu_time: bool,
    /// For a profiler: only the casting cases whose names have this text, for longer, and without CP-SAT
    #[arg(long)]
    pub case: Option<String>,
    /// Write each world's content into this folder too
    #[arg(long, value_name = "FOLDER")]
    pub write_content: Option<PathBuf>,
    /// A Python that has OR-Tools
    #[arg(long, env = "CALLBOARD_BENCH_PYTHON", default_value = "python3")]
    pub python: PathBuf,
    /// The `callboard` program [default: the one beside this program]
    #[arg(long)]
    pub server: Option<PathBuf>,
    /// A folder with another release's C library, for `frames` to compare with
    #[arg(long, value_name = "FOLDER")]
    pub baseline: Option<PathBuf>,
    /// The hour that `frames` plays across
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..24))]
    frames_hour: u32,
    /// Be the bare axum peer, on this database
    #[arg(long, hide = true)]
    pub bare_server: Option<PathBuf>,
}

impl Options {
    /// The first value in a full run, and the second in a quick one.
    pub fn either<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }

    /// The towns of a row that compares sizes.
    pub fn sizes(&self) -> Vec<usize> {
        match self.npcs[..] {
            [] => self.either(vec![1_000, 10_000, 100_000], vec![200, 400]),
            _ => self.npcs.iter().map(|&npcs| npcs as usize).collect(),
        }
    }

    /// The town of a row that is defined at one size.
    pub fn size(&self, full: usize) -> usize {
        self.npcs.last().map_or(self.either(full, 500), |&npcs| npcs as usize)
    }

    pub fn frames_at(&self) -> Time {
        Time::HOUR.times(self.frames_hour.into())
    }

    /// Where this program is, and so the server and the C library.
    pub fn own_folder(&self) -> Result<PathBuf> {
        Ok(std::env::current_exe()?.with_file_name(""))
    }

    pub fn plays_whole_day(&self, npcs: usize) -> bool {
        !self.quick && npcs <= self.whole_day_up_to
    }
}
