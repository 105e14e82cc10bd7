//! The search for one move. It can stop after any slice of work, be stored, and go on later.

use serde::{Deserialize, Serialize};
use world_model::Rng;

use super::alpha_beta::AlphaBeta;
use super::mcts::Mcts;
use super::{Game, Method, Move};

const DEEPEST: u32 = 200;
/// With more moves than this to choose from, alpha-beta would not get deep.
const WIDE: usize = 30;
const LONGEST_LINE: usize = 8;

/// A move, and its worth to side 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveValue {
    pub one: Move,
    pub value: f64,
}

/// What a search has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The chosen move is first, and the others follow from the best down.
    pub moves: Vec<MoveValue>,
    /// The play that it expects, each move with its side.
    pub line: Vec<(usize, Move)>,
    pub is_exact: bool,
    /// Whether a lack of skill made it choose at random.
    pub is_slip: bool,
    pub method: Method,
    pub work: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thought {
    side: usize,
    seed: u64,
    budget: u64,
    spent: u64,
    is_slip: bool,
    /// `None` until it has seen the moves, unless it was told.
    method: Option<Method>,
    /// Whether alpha-beta gives way to the other method, unless it soon finds a proof.
    seeks_proof: bool,
    /// For each move, what it is worth and how many playouts say so.
    values: Vec<(f64, u64)>,
    best: usize,
    line: Vec<(usize, Move)>,
    is_exact: bool,
    /// For alpha-beta: the depth that it is at, the values that it has there, and whether any of those is a guess.
    depth: u32,
    deeper: Vec<f64>,
    has_guessed: bool,
}

impl Thought {
    /// Less skill looks at fewer positions, and now and then does not look at all.
    pub fn new(side: usize, method: Option<Method>, budget: u64, skill: f64, seed: u64) -> Self {
        let budget = if skill >= 1.0 { budget } else { libm::pow(budget as f64, 0.3 + 0.7 * skill) as u64 };
        let is_slip = Rng::new(seed).and(1).chance((1.0 - skill).powi(2) * 0.6);
        let (values, line, deeper) = Default::default();
        Self {
            side,
            seed,
            budget,
            spent: 0,
            is_slip,
            method,
            seeks_proof: false,
            values,
            best: 0,
            line,
            is_exact: false,
            depth: 0,
            deeper,
            has_guessed: false,
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Does up to `slice` units of work. It has a decision once it is done, unless the side has no move.
    pub fn think(&mut self, game: &mut Game, state: &[f64], slice: u64) -> Option<Decision> {
        let mut moves = Vec::new();
        game.list(state, self.side, &mut moves);
        // Equal moves are then chosen at random.
        Rng::new(self.seed).shuffle(&mut moves);
        if moves.len() != self.values.len() {
            (self.values, self.best, self.deeper) = (vec![(game.estimate(state), 0); moves.len()], 0, Vec::new());
        }
        if moves.is_empty() {
            return None;
        }
        let has_estimate = game.contest.estimate.is_some();
        self.seeks_proof |= self.method.is_none() && !has_estimate;
        self.method.get_or_insert(if has_estimate && moves.len() > WIDE { Method::Mcts } else { Method::AlphaBeta });
        let (end, mut is_done) = (self.spent.saturating_add(slice).min(self.budget), false);
        if self.method == Some(Method::AlphaBeta) {
            let last = if self.seeks_proof { self.budget / 2 } else { self.budget };
            is_done = self.deepen(game, state, &moves, end.min(last).saturating_sub(self.spent)) || self.spent >= last;
            if is_done && self.seeks_proof && !self.is_exact {
                (self.method, is_done) = (Some(Method::Mcts), false);
            }
        }
        if self.method == Some(Method::Mcts) && self.spent < end {
            self.sample(game, state, &moves, end - self.spent);
        }
        (is_done || self.is_exact || self.spent >= self.budget).then(|| self.decision(game, &moves))
    }

    fn prefers(&self, value: f64, other: f64) -> bool {
        if self.side == 0 { value > other } else { value < other }
    }

    /// Searches one move after another, and one level deeper when it has them all. Returns whether it can get no further.
    fn deepen(&mut self, game: &mut Game, state: &[f64], moves: &[u32], work: u64) -> bool {
        let (mut search, mut has_got_on) = (AlphaBeta::new(game, work), false);
        while !self.is_exact && self.depth <= DEEPEST {
            search.has_guessed = self.has_guessed;
            let Some(value) = search.value_of(state, self.side, moves[self.deeper.len()], self.depth) else { break };
            self.deeper.push(value);
            (self.has_guessed, has_got_on) = (search.has_guessed, true);
            if self.deeper.len() == moves.len() {
                self.values = self.deeper.drain(..).map(|value| (value, 0)).collect();
                // Among equals the earlier choice stands: the quicker win, and the slower loss.
                self.best = (0..moves.len()).fold(self.best, |best, at| {
                    if self.prefers(self.values[at].0, self.values[best].0) { at } else { best }
                });
                let line = search.line(state, self.side, moves[self.best], LONGEST_LINE);
                self.line = line.into_iter().map(|(side, number)| (side, search.game.named(number))).collect();
                (self.is_exact, self.has_guessed, self.depth) =
                    (!self.has_guessed && !search.game.is_cut, false, self.depth + 1);
            }
        }
        self.spent += search.work.min(work);
        !has_got_on || self.is_exact || self.depth > DEEPEST
    }

    /// Each slice grows a tree of its own, and their counts at the root add up.
    fn sample(&mut self, game: &mut Game, state: &[f64], moves: &[u32], work: u64) {
        let mut search = Mcts::new(game, self.side, moves, Rng::new(self.seed).and(self.spent));
        search.search(state, work);
        for ((value, visits), node) in
            self.values.iter_mut().zip(&search.nodes[1..]).filter(|(_, node)| node.visits > 0)
        {
            let mean = (*value * *visits as f64 + node.sum) / (*visits + node.visits) as f64;
            (*value, *visits) = (node.proved.unwrap_or(mean), *visits + node.visits);
        }
        (self.is_exact, self.spent) =
            (search.nodes[0].proved.is_some() && !search.game.is_cut, self.spent + search.work);
        // A mean of few playouts says little.
        let most = self.values.iter().map(|(_, visits)| *visits).max().unwrap_or(0);
        let trusted =
            (0..moves.len()).filter(|at| search.nodes[1 + at].proved.is_some() || 4 * self.values[*at].1 >= most);
        self.best = trusted
            .reduce(|best, at| if self.prefers(self.values[at].0, self.values[best].0) { at } else { best })
            .unwrap_or(0);
        self.line = search
            .line(self.best, LONGEST_LINE)
            .into_iter()
            .map(|(side, number)| (side, search.game.named(number)))
            .collect();
        if search.nodes[0].proved.is_some() {
            self.budget = self.spent;
        }
    }

    fn decision(&self, game: &Game, moves: &[u32]) -> Decision {
        let (chosen, sign) = (
            if self.is_slip { Rng::new(self.seed).and(2).below(moves.len()) } else { self.best },
            if self.side == 0 { -1.0 } else { 1.0 },
        );
        let mut order: Vec<_> = (0..moves.len()).collect();
        order.sort_by(|a, b| {
            (*a != chosen).cmp(&(*b != chosen)).then((sign * self.values[*a].0).total_cmp(&(sign * self.values[*b].0)))
        });
        Decision {
            moves: order
                .into_iter()
                .map(|at| MoveValue { one: game.named(moves[at]), value: self.values[at].0 })
                .collect(),
            line: if chosen == self.best { self.line.clone() } else { Vec::new() },
            is_exact: self.is_exact,
            is_slip: chosen != self.best,
            method: self.method.unwrap_or(Method::AlphaBeta),
            work: self.spent,
        }
    }
}
