//! Alpha-beta on one game, as content and as compiled Rust under the minimax crate. Both deepen step by step, with a
//! transposition table. The game is Nim with four heaps, from which one takes up to three, and whoever takes the last wins.

use std::cell::Cell;

use anyhow::{Result, ensure};
use minimax::{Evaluation, Evaluator, IterativeOptions, IterativeSearch, Strategy, Winner};
use serde_json::json;
use stage::Time;
use world_model::Rng;
use world_model::base::mix;

use crate::local::{Door, Local};
use crate::options::Options;
use crate::report::{Report, Table, count, figure, time};
use crate::timing::timed;

const HEAPS: [&str; 4] = ["a", "b", "c", "d"];

thread_local!(static POSITIONS: Cell<usize> = const { Cell::new(0) });

struct Nim;

impl minimax::Game for Nim {
    /// The heaps, and the side to move.
    type S = [u8; 5];
    type M = (u8, u8);

    fn generate_moves(state: &Self::S, moves: &mut Vec<Self::M>) -> Option<Winner> {
        moves.extend((0..4).flat_map(|heap| (1..=state[usize::from(heap)].min(3)).map(move |taken| (heap, taken))));
        Self::get_winner(state)
    }

    fn apply(state: &mut Self::S, (heap, taken): Self::M) -> Option<Self::S> {
        POSITIONS.set(POSITIONS.get() + 1);
        let mut next = *state;
        (next[usize::from(heap)], next[4]) = (next[usize::from(heap)] - taken, 1 - next[4]);
        Some(next)
    }

    fn get_winner(state: &Self::S) -> Option<Winner> {
        (state[..4] == [0; 4]).then_some(Winner::PlayerJustMoved)
    }

    fn zobrist_hash(state: &Self::S) -> u64 {
        mix(1, state.iter().fold(0, |packed, part| packed << 8 | u64::from(*part)))
    }
}

impl Evaluator for Nim {
    type G = Self;

    fn evaluate(&self, _: &[u8; 5]) -> Evaluation {
        0
    }
}

/// Whether the side to move can force a win, by the game's theory.
fn is_won(heaps: &[u8]) -> bool {
    heaps.iter().fold(0, |sum, heap| sum ^ (heap % 4)) != 0
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let take = |heap: &str| json!({"for": {"n": "[1, 2, 3]"}, "if": format!("n <= {heap}"), "effects": format!("{heap} -= n")});
    let by_heap = |value: &dyn Fn(usize) -> stage::Json| {
        (0..4).map(|at| (HEAPS[at].to_owned(), value(at))).collect::<serde_json::Map<_, _>>()
    };
    let nim = json!({"variables": by_heap(&|_| 0.into()), "moves": by_heap(&|at| take(HEAPS[at])), "over": "a + b + c + d == 0", "score": "1 if mover == 1 else -1", "estimate": 0});
    let (mut world, _) = Local::new(options, "search", Time::ZERO, json!({"contests": {"nim": nim}}))?;
    let (mut rng, mut seconds, mut positions) = (Rng::new(options.seed), [0.0; 2], [0; 2]);
    for _ in 0..options.either(20, 2) {
        let mut state = [0; 5];
        state[..4].fill_with(|| options.either(6, 2) + rng.below(4) as u8);
        let request = json!({"name": "nim", "variables": by_heap(&|at| state[at].into()), "search": "alpha_beta", "budget": 20_000_000});
        let (found, ours) = timed(|| world.ask("find_move", &request))?;
        let (value, theirs) = timed(|| {
            let mut search = IterativeSearch::new(Nim, IterativeOptions::new());
            search.set_max_depth(state.iter().sum());
            search.choose_move(&state);
            Ok(search.root_value())
        })?;
        let wanted = if is_won(&state[..4]) { 1 } else { -1 };
        ensure!(
            found["exact"] == true && found["value"] == f64::from(wanted) && value.signum() == wanted,
            "{state:?}: {found}, and {value}"
        );
        seconds = [seconds[0] + ours, seconds[1] + theirs];
        positions = [positions[0] + found["work"].as_u64().unwrap_or(0) as usize, positions[1] + POSITIONS.take()];
    }
    let (mut table, rates) = (
        Table::new(&["", "in all", "positions", "positions a second"]),
        [0, 1].map(|at| positions[at] as f64 / seconds[at]),
    );
    for (at, name) in ["Callboard", "minimax"].into_iter().enumerate() {
        table.row([name.into(), time(seconds[at]), count(positions[at]), figure(rates[at])]);
    }
    table.print("Solving Nim");
    let ratio = rates[0] / rates[1];
    report.aim(
        "positions a second in Nim",
        "the minimax crate",
        "at least 0.2× its rate",
        &format!("{}×", figure(ratio)),
        ratio >= 0.2,
    );
    Ok(())
}
