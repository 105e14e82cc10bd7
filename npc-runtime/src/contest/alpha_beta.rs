//! Alpha-beta to a given depth, with a transposition table and move ordering. Side 0 wants the highest value.
//!
//! A move with several outcomes is worth their mean. Each of those is searched with a full window.

use world_model::base::job;

use super::{Game, Next};

/// The depth of an entry that rests on no estimate.
const PROVED: u32 = u32::MAX;
const NO_MOVE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    /// The least and the most that the position is worth.
    bounds: [f64; 2],
    depth: u32,
    best: u32,
}

pub(super) struct AlphaBeta<'g, 'w> {
    pub game: &'g mut Game<'w>,
    /// The states on the way down, one after another, and likewise their moves and outcomes.
    states: Vec<f64>,
    moves: Vec<u32>,
    chances: Vec<(u32, f64)>,
    table: Vec<Entry>,
    /// For each move, how much it has cut off. Those that have cut off more are tried sooner.
    history: Vec<u32>,
    pub work: u64,
    limit: u64,
    /// Whether an estimate went into a value.
    pub has_guessed: bool,
}

impl<'g, 'w> AlphaBeta<'g, 'w> {
    pub fn new(game: &'g mut Game<'w>, limit: u64) -> Self {
        let table = vec![
            Entry { key: 0, bounds: [0.0; 2], depth: 0, best: NO_MOVE };
            (limit / 2).clamp(64, 1 << 18).next_power_of_two() as usize
        ];
        let (states, moves, chances, history) = Default::default();
        Self { game, states, moves, chances, table, history, work: 0, limit, has_guessed: false }
    }

    /// What a move is worth when `depth` more follow it. `None` if the work ran out.
    pub fn value_of(&mut self, state: &[f64], side: usize, number: u32, depth: u32) -> Option<f64> {
        self.states.clear();
        self.moves.clear();
        self.chances.clear();
        self.states.extend_from_slice(state);
        self.game.begin(&mut self.states, side, number);
        self.value(0, depth, f64::NEG_INFINITY, f64::INFINITY)
    }

    /// Of the last state, which begins at `at`.
    fn value(&mut self, at: usize, depth: u32, alpha: f64, beta: f64) -> Option<f64> {
        self.work += 1 + self.game.context.work.take() / 4;
        if self.work > self.limit {
            return None;
        }
        loop {
            let state = &mut self.states[at..];
            match self.game.next(state) {
                Next::Over => return Some(self.game.score(state)),
                Next::Choose(_) if depth == 0 => {
                    self.has_guessed = true;
                    return Some(self.game.estimate(state));
                }
                Next::Choose(side) => return self.best(at, side, depth, [alpha, beta]),
                Next::Resolve(side) if !self.game.has_outcomes(state, side) => self.game.resolve(state, side, None),
                Next::Resolve(side) => {
                    let first = self.chances.len();
                    self.game.chances(state, side, &mut self.chances);
                    if self.chances.len() > first + 1 {
                        return self.mean(at, side, depth, first);
                    }
                    self.game.resolve(state, side, self.chances.drain(first..).next().map(|(outcome, _)| outcome));
                }
            }
        }
    }

    /// Adds a copy of the state at `at` in place of any after it, and gives where that begins.
    #[inline]
    fn copy(&mut self, at: usize) -> usize {
        let end = at + self.game.size;
        self.states.truncate(end);
        self.states.extend_from_within(at..end);
        end
    }

    fn mean(&mut self, at: usize, side: usize, depth: u32, first: usize) -> Option<f64> {
        let mut mean = 0.0;
        for index in first..self.chances.len() {
            let ((outcome, chance), next) = (self.chances[index], self.copy(at));
            self.game.resolve(&mut self.states[next..], side, Some(outcome));
            mean += chance * self.value(next, depth, f64::NEG_INFINITY, f64::INFINITY)?;
        }
        self.chances.truncate(first);
        Some(mean)
    }

    fn best(&mut self, at: usize, side: usize, depth: u32, window: [f64; 2]) -> Option<f64> {
        let key = Game::digest(&self.states[at..]);
        let slot = key as usize & (self.table.len() - 1);
        let known = Some(self.table[slot]).filter(|entry| entry.key == key);
        if let Some(Entry { bounds: [least, most], depth: searched, .. }) = known.filter(|entry| entry.depth >= depth)
            && (least == most || least >= window[1] || most <= window[0])
        {
            self.has_guessed |= searched != PROVED;
            return Some(if most <= window[0] { most } else { least });
        }
        if depth > 2 {
            job::checkpoint();
        }
        let first = self.moves.len();
        self.game.list(&self.states[at..], side, &mut self.moves);
        if self.moves.len() == first {
            let goes_on = self.game.pass(&mut self.states[at..], side);
            return if goes_on {
                self.value(at, depth - 1, window[0], window[1])
            } else {
                Some(self.game.score(&self.states[at..]))
            };
        }
        let (hint, history) = (known.map_or(NO_MOVE, |entry| entry.best), &self.history);
        self.moves[first..].sort_by_key(|number| {
            (*number != hint, std::cmp::Reverse(history.get(*number as usize).copied().unwrap_or(0)))
        });
        let had_guessed = std::mem::take(&mut self.has_guessed);
        let ([mut alpha, mut beta], mut best) =
            (window, (if side == 0 { f64::NEG_INFINITY } else { f64::INFINITY }, NO_MOVE));
        for index in first..self.moves.len() {
            let (number, next) = (self.moves[index], self.copy(at));
            self.game.begin(&mut self.states[next..], side, number);
            let value = self.value(next, depth - 1, alpha, beta)?;
            if (side == 0 && value > best.0) || (side == 1 && value < best.0) {
                best = (value, number);
            }
            (alpha, beta) = if side == 0 { (alpha.max(value), beta) } else { (alpha, beta.min(value)) };
            if alpha >= beta {
                self.history.resize(self.history.len().max(number as usize + 1), 0);
                self.history[number as usize] = self.history[number as usize].saturating_add(depth);
                break;
            }
        }
        self.moves.truncate(first);
        let bounds = [
            if best.0 > window[0] { best.0 } else { f64::NEG_INFINITY },
            if best.0 < window[1] { best.0 } else { f64::INFINITY },
        ];
        self.table[slot] = Entry { key, bounds, depth: if self.has_guessed { depth } else { PROVED }, best: best.1 };
        self.has_guessed |= had_guessed;
        Some(best.0)
    }

    /// The moves that the table expects after one, taking the likeliest outcomes.
    pub fn line(&mut self, state: &[f64], side: usize, number: u32, most: usize) -> Vec<(usize, u32)> {
        let (mut state, mut line, mut chances) = (state.to_vec(), vec![(side, number)], Vec::new());
        self.game.begin(&mut state, side, number);
        while line.len() < most {
            match self.game.next(&state) {
                Next::Over => break,
                Next::Resolve(side) => {
                    self.game.chances(&state, side, &mut chances);
                    self.game.resolve(
                        &mut state,
                        side,
                        chances.drain(..).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(outcome, _)| outcome),
                    );
                }
                Next::Choose(side) => {
                    let key = Game::digest(&state);
                    let Some(entry) =
                        Some(self.table[key as usize & (self.table.len() - 1)]).filter(|entry| entry.key == key)
                    else {
                        break;
                    };
                    line.push((side, entry.best));
                    self.game.begin(&mut state, side, entry.best);
                }
            }
        }
        line
    }
}
