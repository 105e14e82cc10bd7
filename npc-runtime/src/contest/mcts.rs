//! Monte Carlo tree search with upper confidence bounds. A node all of whose children are proved is proved too.

use world_model::Rng;
use world_model::base::job;

use super::{Game, Next};

const EXPLORATION: f64 = 1.0;
/// How many random moves are played before the estimate is taken, and how many if there is none.
const PLAYOUT: [usize; 2] = [6, 200];
/// A larger tree stops growing, and goes on with playouts from its leaves.
const MOST_NODES: usize = 1_000_000;

#[derive(Clone, Default)]
pub(super) struct SearchNode {
    /// The move or the outcome that leads here, and an outcome's chance.
    edge: u32,
    chance: f64,
    children: std::ops::Range<usize>,
    /// Who chooses here. `None` where luck does.
    side: Option<usize>,
    pub visits: u64,
    pub sum: f64,
    pub proved: Option<f64>,
}

impl SearchNode {
    fn value(&self) -> f64 {
        self.proved.unwrap_or(self.sum / self.visits.max(1) as f64)
    }
}

pub(super) struct Mcts<'g, 'w> {
    pub game: &'g mut Game<'w>,
    /// The root is first, and its children come next.
    pub nodes: Vec<SearchNode>,
    rng: Rng,
    /// The least and the greatest value seen, by which values are scaled.
    range: [f64; 2],
    moves: Vec<u32>,
    chances: Vec<(u32, f64)>,
    pub work: u64,
}

impl<'g, 'w> Mcts<'g, 'w> {
    pub fn new(game: &'g mut Game<'w>, side: usize, moves: &[u32], rng: Rng) -> Self {
        let root = SearchNode { children: 1..1 + moves.len(), side: Some(side), visits: 1, ..SearchNode::default() };
        let nodes = [root]
            .into_iter()
            .chain(moves.iter().map(|edge| SearchNode { edge: *edge, ..SearchNode::default() }))
            .collect();
        Self { game, nodes, rng, range: [f64::MAX, f64::MIN], moves: Vec::new(), chances: Vec::new(), work: 0 }
    }

    pub fn search(&mut self, root: &[f64], limit: u64) {
        let (mut state, mut path) = (Vec::new(), Vec::new());
        while self.work < limit && self.nodes[0].proved.is_none() {
            job::checkpoint();
            root.clone_into(&mut state);
            path.clear();
            path.push(0);
            let value = self.descend(&mut state, &mut path);
            self.range = [self.range[0].min(value), self.range[1].max(value)];
            for &at in path.iter().rev() {
                let proved = self.nodes[at].proved.or_else(|| self.proof(at));
                let node = &mut self.nodes[at];
                (node.visits, node.sum, node.proved) = (node.visits + 1, node.sum + value, proved);
            }
            self.work += self.game.context.work.take() / 4;
        }
    }

    fn proof(&self, at: usize) -> Option<f64> {
        let (node, children) = (&self.nodes[at], &self.nodes[self.nodes[at].children.clone()]);
        let values =
            children.iter().all(|child| child.proved.is_some()).then(|| children.iter().map(SearchNode::value))?;
        match node.side {
            Some(side) => values.reduce(if side == 0 { f64::max } else { f64::min }),
            None => values.zip(children).map(|(value, child)| value * child.chance).reduce(|a, b| a + b),
        }
    }

    /// Goes down to a node that is new or proved, and gives its value.
    fn descend(&mut self, state: &mut [f64], path: &mut Vec<usize>) -> f64 {
        let mut at = 0;
        loop {
            self.work += 1;
            if let Some(value) = self.nodes[at].proved {
                return value;
            }
            let Some(next) = self.settle(state) else {
                return *self.nodes[at].proved.insert(self.game.score(state));
            };
            if self.nodes[at].children.is_empty() {
                if self.nodes[at].visits == 0 || self.nodes.len() > MOST_NODES {
                    return self.play_out(state);
                }
                self.expand(at, next);
            }
            at = self.select(at);
            path.push(at);
            match next {
                Next::Choose(side) => _ = self.game.begin(state, side, self.nodes[at].edge),
                Next::Resolve(side) => self.game.resolve(state, side, Some(self.nodes[at].edge)),
                Next::Over => {}
            }
        }
    }

    /// Plays what leaves no choice and no doubt. It leaves the moves or the outcomes that come next in its lists.
    fn settle(&mut self, state: &mut [f64]) -> Option<Next> {
        loop {
            let next = self.game.next(state);
            self.moves.clear();
            self.chances.clear();
            match next {
                Next::Over => return None,
                Next::Choose(side) => self.game.list(state, side, &mut self.moves),
                Next::Resolve(side) => self.game.chances(state, side, &mut self.chances),
            }
            match next {
                Next::Choose(side) if self.moves.is_empty() => self.game.pass(state, side).then_some(())?,
                Next::Resolve(side) if self.chances.len() < 2 => {
                    self.game.resolve(state, side, self.chances.first().map(|(outcome, _)| *outcome))
                }
                _ => return Some(next),
            }
        }
    }

    fn expand(&mut self, at: usize, next: Next) {
        let first = self.nodes.len();
        self.rng.shuffle(&mut self.moves);
        let edges = self.moves.iter().map(|number| (*number, 0.0)).chain(self.chances.iter().copied());
        self.nodes.extend(edges.map(|(edge, chance)| SearchNode { edge, chance, ..SearchNode::default() }));
        (self.nodes[at].children, self.nodes[at].side) =
            (first..self.nodes.len(), if let Next::Choose(side) = next { Some(side) } else { None });
    }

    fn select(&self, at: usize) -> usize {
        let node = &self.nodes[at];
        let (spread, lead) = ((self.range[1] - self.range[0]).max(1e-9), libm::log(node.visits.max(1) as f64));
        let urge = |child: &SearchNode| match node.side {
            // Each outcome gets its share of the visits, which is steadier than drawing.
            None => child.chance * (node.visits + 1) as f64 - child.visits as f64,
            Some(_) if child.visits == 0 => f64::INFINITY,
            Some(side) => {
                let doubt =
                    if child.proved.is_some() { 0.0 } else { EXPLORATION * (lead / child.visits as f64).sqrt() };
                child.value() / spread * if side == 0 { 1.0 } else { -1.0 } + doubt
            }
        };
        node.children.clone().rev().max_by(|a, b| urge(&self.nodes[*a]).total_cmp(&urge(&self.nodes[*b]))).unwrap_or(at)
    }

    fn play_out(&mut self, state: &mut [f64]) -> f64 {
        for _ in 0..PLAYOUT[usize::from(self.game.contest.estimate.is_none())] {
            self.work += 1;
            let Some(side) = self.game.advance(state, &mut self.rng, &mut self.moves, &mut self.chances) else {
                return self.game.score(state);
            };
            self.game.begin(state, side, *self.rng.pick(&self.moves));
        }
        self.game
            .advance(state, &mut self.rng, &mut self.moves, &mut self.chances)
            .map_or_else(|| self.game.score(state), |_| self.game.estimate(state))
    }

    /// The most visited moves from the root's child at `place` on.
    pub fn line(&self, place: usize, most: usize) -> Vec<(usize, u32)> {
        let busiest = |at: &usize| {
            self.nodes[*at]
                .children
                .clone()
                .filter(|child| self.nodes[*child].visits > 0)
                .max_by_key(|child| self.nodes[*child].visits)
        };
        let path: Vec<_> = [0].into_iter().chain(std::iter::successors(Some(1 + place), busiest)).collect();
        path.windows(2)
            .filter_map(|pair| Some((self.nodes[pair[0]].side?, self.nodes[pair[1]].edge)))
            .take(most)
            .collect()
    }
}
