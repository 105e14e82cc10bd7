//! A contest between two given sides, as flat code over a few numbers. The world is read once, as that is made.

use std::collections::BTreeMap;

use world_model::base::mix;
use world_model::expr::{Flat, FlatContext, FlatStatement, Flattener};
use world_model::{EntityId, Eval, Formula, Name, Value, World};

use super::spec::{MOVE_NAMES, MOVER, TIMES_LEFT, VARIABLES};
use super::{Contest, Move, Position};

/// The most moves that a side is given in one position, and the most in all.
const MOST_MOVES: usize = 10_000;
const MOST_KNOWN: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Over,
    /// This side chooses a move.
    Choose(usize),
    /// This side's move ends.
    Resolve(usize),
}

struct FlatOutcome {
    weight: Flat,
    effects: Vec<FlatStatement>,
}

/// One side's move with its arguments filled in.
struct FlatMove {
    spec: usize,
    args: Vec<Value>,
    name: f64,
    condition: Flat,
    duration: Flat,
    begins: Vec<FlatStatement>,
    effects: Vec<FlatStatement>,
    outcomes: Vec<FlatOutcome>,
}

/// The places in a state. The mover is first, and the variables are last. Without durations only the first two are there.
const UNDER_WAY: usize = 1;
const LEFT: usize = 3;
const NAMES: usize = 5;
const FREE: f64 = -1.0;
/// Of a side that has no move until the other's ends.
const WAITING: f64 = -2.0;

pub struct Game<'w> {
    pub(super) contest: &'w Contest,
    pub(super) context: FlatContext<'w>,
    sides: [EntityId; 2],
    places: Vec<Option<usize>>,
    /// How many numbers a state has, and where its variables begin.
    pub(super) size: usize,
    first_variable: usize,
    no_name: f64,
    over: Flat,
    score: Flat,
    estimate: Flat,
    moves: Vec<FlatMove>,
    numbers: BTreeMap<(usize, usize, String), u32>,
    /// For each side: the moves whose arguments do not depend on the state, and the specs of the others.
    fixed: [Vec<u32>; 2],
    varying: [Vec<usize>; 2],
    /// Whether some moves were left out for being too many, so that nothing is proved.
    pub(super) is_cut: bool,
}

impl<'w> Game<'w> {
    pub fn new(contest: &'w Contest, world: &'w World, sides: [EntityId; 2]) -> Self {
        let (context, first_variable) =
            (FlatContext::new(world), if contest.is_timed { NAMES + 2 } else { UNDER_WAY + 1 });
        let most_args = contest.moves.iter().map(|one| one.by_side[0].lists.len()).max().unwrap_or(0);
        let mut places = vec![None; VARIABLES + contest.variables.len() + most_args];
        (0..contest.variables.len()).for_each(|at| places[VARIABLES + at] = Some(first_variable + at));
        for side in (0..2).filter(|_| contest.is_timed) {
            (places[MOVE_NAMES + side], places[TIMES_LEFT + side]) = (Some(NAMES + side), Some(LEFT + side));
        }
        // A move knows whose it is, so only these read the mover from the state.
        let mut with_mover = places.clone();
        with_mover[MOVER] = Some(0);
        let mut frame = Contest::frame(sides, 0, &[]);
        frame.resize(places.len(), Value::default());
        let flat = |formula: Option<&Formula>| {
            formula.map_or(Flat::Const(0.0), |formula| {
                Flattener { context: &context, frame: &frame, places: &with_mover }.expr(formula)
            })
        };
        let (over, score, estimate) =
            (flat(contest.over.as_ref()), flat(Some(&contest.score)), flat(contest.estimate.as_ref()));
        let (no_name, size) = (context.number(&Value::Text(Name::default())), first_variable + contest.variables.len());
        let (moves, numbers, fixed, varying) = Default::default();
        let mut game = Self {
            contest,
            context,
            sides,
            places,
            size,
            first_variable,
            no_name,
            over,
            score,
            estimate,
            moves,
            numbers,
            fixed,
            varying,
            is_cut: false,
        };
        for (side, spec) in (0..2).flat_map(|side| (0..contest.moves.len()).map(move |spec| (side, spec))) {
            let flattener = Flattener { context: &game.context, frame: &frame, places: &game.places };
            if contest.moves[spec].by_side[side].lists.iter().any(|list| flattener.reads_state(list)) {
                game.varying[side].push(spec);
            } else {
                let all = game.expand(side, spec, &[]);
                game.fixed[side].extend(all);
            }
        }
        game
    }

    fn frame(&self, side: usize, variables: &[Value], args: &[Value]) -> Vec<Value> {
        let mut frame = Contest::frame(self.sides, side, variables);
        frame.resize(VARIABLES + self.contest.variables.len(), Value::default());
        frame.extend_from_slice(args);
        frame.resize(self.places.len(), Value::default());
        frame
    }

    /// A move with each choice of its arguments.
    fn expand(&mut self, side: usize, spec: usize, state: &[f64]) -> Vec<u32> {
        let (mut all, contest) = (vec![Vec::new()], self.contest);
        for list in &contest.moves[spec].by_side[side].lists {
            let mut longer = Vec::new();
            for args in &all {
                let frame = self.frame(side, &[], args);
                let flattener = Flattener { context: &self.context, frame: &frame, places: &self.places };
                let items = if state.is_empty() {
                    Eval::new(self.context.world, &frame).value_or_nobody(list)
                } else {
                    flattener.plain(list).value(state, &self.context)
                };
                let room = MOST_MOVES - longer.len();
                self.is_cut |= items.items().len() > room;
                longer.extend(
                    items.items().iter().take(room).map(|item| [&args[..], std::slice::from_ref(item)].concat()),
                );
            }
            all = longer;
        }
        all.into_iter().filter_map(|args| self.number(side, spec, args)).collect()
    }

    fn number(&mut self, side: usize, spec: usize, args: Vec<Value>) -> Option<u32> {
        let key = (side, spec, if args.is_empty() { String::new() } else { format!("{args:?}") });
        if let Some(number) = self.numbers.get(&key) {
            return Some(*number);
        }
        if self.moves.len() == MOST_KNOWN {
            self.is_cut = true;
            return None;
        }
        let (frame, written) = (self.frame(side, &[], &args), &self.contest.moves[spec].by_side[side]);
        let flattener = Flattener { context: &self.context, frame: &frame, places: &self.places };
        let or = |formula: &Option<Formula>, usual: f64| {
            formula.as_ref().map_or(Flat::Const(usual), |formula| flattener.expr(formula))
        };
        let outcome = |outcome: &super::spec::OutcomeSpec| {
            let weight = match or(&outcome.condition, 1.0) {
                Flat::Const(1.0) => or(&outcome.weight, 1.0),
                condition => Flat::If(Box::new([condition, or(&outcome.weight, 1.0), Flat::Const(0.0)])),
            };
            FlatOutcome { weight, effects: flattener.statements(&outcome.effects) }
        };
        self.moves.push(FlatMove {
            spec,
            args,
            name: self.context.number(&Value::Text(self.contest.moves[spec].name.clone())),
            condition: or(&written.condition, 1.0),
            duration: or(&written.duration, self.contest.pace.seconds()),
            begins: flattener.statements(&written.begins),
            effects: flattener.statements(&written.effects),
            outcomes: written.outcomes.iter().map(outcome).collect(),
        });
        self.numbers.insert(key, self.moves.len() as u32 - 1);
        Some(self.moves.len() as u32 - 1)
    }

    pub(crate) fn named(&self, number: u32) -> Move {
        let one = &self.moves[number as usize];
        Move { name: self.contest.moves[one.spec].name.clone(), args: one.args.clone() }
    }

    /// `None` if the position is of a contest with other variables or moves.
    pub fn load(&mut self, position: &Position) -> Option<Vec<f64>> {
        let types = self.contest.variables.iter().map(|(_, start)| start.ty.clone());
        (position.mover < 2 && types.eq(position.variables.iter().map(Value::ty))).then_some(())?;
        let mut state =
            [position.mover as f64, FREE, FREE, 0.0, 0.0, self.no_name, self.no_name][..self.first_variable].to_vec();
        state.extend(position.variables.iter().map(|value| self.context.number(value)));
        for (side, (one, left)) in
            position.under_way.iter().enumerate().filter_map(|(side, one)| Some((side, one.as_ref()?)))
        {
            let spec = self
                .contest
                .moves
                .iter()
                .position(|spec| spec.name == one.name && spec.params.len() == one.args.len())?;
            let number = self.number(side, spec, one.args.clone())?;
            state[self.under_way(side)] = number.into();
            if self.contest.is_timed {
                (state[LEFT + side], state[NAMES + side]) = (*left, self.moves[number as usize].name);
            }
        }
        Some(state)
    }

    pub fn save(&self, state: &[f64]) -> Position {
        let variables = self
            .contest
            .variables
            .iter()
            .zip(&state[self.first_variable..])
            .map(|((_, start), number)| self.context.value(*number, &start.ty));
        let under_way = [0, 1].map(|side| {
            let number = Some(state[self.under_way(side)])
                .filter(|number| *number >= 0.0 && (self.contest.is_timed || side == state[0] as usize))?;
            Some((self.named(number as u32), if self.contest.is_timed { state[LEFT + side] } else { 0.0 }))
        });
        Position { variables: variables.collect(), mover: state[0] as usize, under_way }
    }

    #[inline]
    fn under_way(&self, side: usize) -> usize {
        UNDER_WAY + if self.contest.is_timed { side } else { 0 }
    }

    /// Moves that end at one instant all land before `over` is asked.
    #[inline]
    pub(crate) fn next(&self, state: &[f64]) -> Next {
        let mover = state[0] as usize;
        if !self.contest.is_timed {
            return if state[UNDER_WAY] >= 0.0 {
                Next::Resolve(mover)
            } else if self.over.holds(state, &self.context) {
                Next::Over
            } else {
                Next::Choose(mover)
            };
        }
        if let Some(side) =
            [mover, 1 - mover].into_iter().find(|side| state[UNDER_WAY + side] >= 0.0 && state[LEFT + side] <= 0.0)
        {
            return Next::Resolve(side);
        }
        let free = [mover, 1 - mover].into_iter().find(|side| state[UNDER_WAY + side] == FREE);
        free.filter(|_| !self.over.holds(state, &self.context)).map_or(Next::Over, Next::Choose)
    }

    /// Adds the moves that a side can make.
    #[inline]
    pub(crate) fn list(&mut self, state: &[f64], side: usize, into: &mut Vec<u32>) {
        into.extend(
            self.fixed[side]
                .iter()
                .filter(|number| self.moves[**number as usize].condition.holds(state, &self.context)),
        );
        for at in 0..self.varying[side].len() {
            let all = self.expand(side, self.varying[side][at], state);
            into.extend(
                all.into_iter().filter(|number| self.moves[*number as usize].condition.holds(state, &self.context)),
            );
        }
    }

    /// Returns how long the move takes, in seconds.
    #[inline]
    pub(crate) fn begin(&self, state: &mut [f64], side: usize, number: u32) -> f64 {
        let one = &self.moves[number as usize];
        let seconds = if self.contest.is_timed {
            (one.duration.number(state, &self.context).clamp(0.001, 1e9) * 1000.0).round() / 1000.0
        } else {
            self.contest.pace.seconds()
        };
        FlatStatement::run_all(&one.begins, state, &self.context);
        state[self.under_way(side)] = number.into();
        if self.contest.is_timed {
            (state[LEFT + side], state[NAMES + side]) = (seconds, one.name);
            Self::let_time_pass(state);
        }
        seconds
    }

    /// Once neither side is free, as far as the end of the first move.
    fn let_time_pass(state: &mut [f64]) {
        let moving = || (0..2).filter(|side| state[UNDER_WAY + side] >= 0.0);
        if let Some(span) =
            moving().map(|side| state[LEFT + side]).reduce(f64::min).filter(|_| !state[UNDER_WAY..LEFT].contains(&FREE))
        {
            state[LEFT..NAMES].iter_mut().for_each(|left| *left = ((*left - span).max(0.0) * 1000.0).round() / 1000.0);
        }
    }

    /// For a side that has no move. Returns false if the other has none either, which ends the contest.
    pub(crate) fn pass(&mut self, state: &mut [f64], side: usize) -> bool {
        if self.contest.is_timed {
            state[UNDER_WAY + side] = WAITING;
            Self::let_time_pass(state);
            return state[UNDER_WAY + 1 - side] != WAITING;
        }
        let mut theirs = Vec::new();
        self.list(state, 1 - side, &mut theirs);
        state[0] = if theirs.is_empty() { side } else { 1 - side } as f64;
        !theirs.is_empty()
    }

    /// Adds the outcomes that a side's move can have, each with its chance. There may be none.
    #[inline]
    pub(crate) fn chances(&self, state: &[f64], side: usize, into: &mut Vec<(u32, f64)>) {
        let (first, outcomes) = (into.len(), &self.moves[state[self.under_way(side)] as usize].outcomes);
        let weights =
            (0..).zip(outcomes).map(|(at, outcome)| (at, outcome.weight.number(state, &self.context).min(1e12)));
        into.extend(weights.filter(|(_, weight)| *weight > 0.0));
        let total: f64 = into[first..].iter().map(|(_, weight)| weight).sum();
        into[first..].iter_mut().for_each(|(_, weight)| *weight /= total);
    }

    #[inline]
    pub(super) fn has_outcomes(&self, state: &[f64], side: usize) -> bool {
        !self.moves[state[self.under_way(side)] as usize].outcomes.is_empty()
    }

    /// The number of an outcome of a side's move.
    pub(crate) fn outcome(&self, state: &[f64], side: usize, name: &str) -> Option<u32> {
        let spec = &self.contest.moves[self.moves[state[self.under_way(side)] as usize].spec];
        spec.by_side[side].outcomes.iter().position(|outcome| outcome.name == name).map(|at| at as u32)
    }

    /// Ends a side's move.
    #[inline]
    pub(crate) fn resolve(&self, state: &mut [f64], side: usize, outcome: Option<u32>) {
        let one = &self.moves[state[self.under_way(side)] as usize];
        FlatStatement::run_all(&one.effects, state, &self.context);
        if let Some(outcome) = outcome {
            FlatStatement::run_all(&one.outcomes[outcome as usize].effects, state, &self.context);
        }
        self.end_move(state, side);
    }

    /// Ends a side's move with nothing come of it.
    #[inline]
    pub(crate) fn end_move(&self, state: &mut [f64], side: usize) {
        state[self.under_way(side)] = FREE;
        state[0] = if self.contest.is_timed { side } else { 1 - side } as f64;
        if self.contest.is_timed {
            state[NAMES + side] = self.no_name;
            state[UNDER_WAY + 1 - side] = state[UNDER_WAY + 1 - side].max(FREE);
        }
    }

    #[inline]
    pub(crate) fn score(&self, state: &[f64]) -> f64 {
        self.score.number(state, &self.context).clamp(-1e15, 1e15)
    }

    #[inline]
    pub(crate) fn estimate(&self, state: &[f64]) -> f64 {
        self.estimate.number(state, &self.context).clamp(-1e15, 1e15)
    }

    #[inline]
    pub(super) fn digest(state: &[f64]) -> u64 {
        state.iter().fold(1, |hash, number| mix(hash, number.to_bits()))
    }

    /// Plays until a side has a choice, drawing the outcomes. Gives that side and its moves, or else the score.
    pub fn play_to_choice(&mut self, state: &mut [f64], rng: &mut world_model::Rng) -> Result<(usize, Vec<Move>), f64> {
        let mut moves = Vec::new();
        let side = self.advance(state, rng, &mut moves, &mut Vec::new()).ok_or_else(|| self.score(state))?;
        Ok((side, moves.into_iter().map(|number| self.named(number)).collect()))
    }

    pub(super) fn advance(
        &mut self,
        state: &mut [f64],
        rng: &mut world_model::Rng,
        moves: &mut Vec<u32>,
        chances: &mut Vec<(u32, f64)>,
    ) -> Option<usize> {
        loop {
            match self.next(state) {
                Next::Over => return None,
                Next::Resolve(side) => {
                    let outcome = self.draw(state, side, rng, chances);
                    self.resolve(state, side, outcome);
                }
                Next::Choose(side) => {
                    moves.clear();
                    self.list(state, side, moves);
                    if !moves.is_empty() {
                        return Some(side);
                    }
                    self.pass(state, side).then_some(())?;
                }
            }
        }
    }

    pub(crate) fn draw(
        &self,
        state: &[f64],
        side: usize,
        rng: &mut world_model::Rng,
        chances: &mut Vec<(u32, f64)>,
    ) -> Option<u32> {
        chances.clear();
        self.chances(state, side, chances);
        let mut left = rng.unit();
        let drawn = chances.iter().find(|(_, chance)| {
            left -= chance;
            left < 0.0
        });
        drawn.or(chances.last()).map(|(outcome, _)| *outcome)
    }

    /// Begins a move if the side can make it, and gives the seconds that it takes.
    pub fn make(&mut self, state: &mut [f64], side: usize, wanted: &Move) -> Option<f64> {
        let mut moves = Vec::new();
        self.list(state, side, &mut moves);
        moves.into_iter().find(|number| self.named(*number) == *wanted).map(|number| self.begin(state, side, number))
    }
}
