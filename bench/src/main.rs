//! Callboard beside its peers, on the same work. `docs/performance.md` describes the method.
//!
//! Callboard is given content and requests, as a game would give them. A wrong answer on either side stops the run; a
//! slow one never does.

mod game;
mod heap;
mod library;
mod local;
mod machine;
mod options;
mod pattern;
mod peers;
mod report;
mod rows;
mod server;
mod timing;
mod town;

use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use options::{Options, Row};
use report::Report;

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(database) = &options.bare_server {
        return peers::bare::serve(database);
    }
    if options.cpu_time {
        timing::use_cpu_time();
    }
    println!("{}; seed {}", machine::describe(), options.seed);
    if options.quick || cfg!(debug_assertions) {
        println!("This run checks answers. Its times mean nothing.");
    }
    let mut report = Report::default();
    for row in if options.rows.is_empty() { Row::value_variants() } else { &options.rows } {
        let began = Instant::now();
        let run = match row {
            Row::Casts => rows::casts::run,
            Row::Joint => rows::joint::run,
            Row::Trees => rows::trees::run,
            Row::Idle => rows::idle::run,
            Row::Frames => rows::frames::run,
            Row::Day => rows::day::run,
            Row::Skip => rows::skip::run,
            Row::Month => rows::month::run,
            Row::Ways => rows::ways::run,
            Row::Steering => rows::steering::run,
            Row::Senses => rows::senses::run,
            Row::Duels => rows::duels::run,
            Row::Search => rows::search::run,
            Row::Durable => rows::durable::run,
            Row::Served => rows::served::run,
        };
        run(&options, &mut report).with_context(|| format!("in the row {row:?}"))?;
        eprintln!("({row:?} took {:.0} s)", began.elapsed().as_secs_f64());
    }
    report.print();
    Ok(())
}
