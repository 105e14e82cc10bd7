//! Passes over members with whom no cast could score more than the best so far.

use std::ops::ControlFlow::{self, Break, Continue};

use world_model::EntityId;
use world_model::base::ones;
use world_model::world::Band;

use super::CastJoin;
use super::level::{Level, LevelSource};
use crate::pattern::plan::{MOST_SLOTS, Slots};
use crate::problem::CastRank;

#[derive(Default)]
pub(super) struct ScoreBounds<'a> {
    /// Who can be in a better cast, going by the first level's score. `None` until it is asked for.
    first: Option<Band<'a>>,
    best: Option<f64>,
    /// For each level, the most that those after it can add. `None` until it is first asked for.
    ahead: Option<[f64; MOST_SLOTS]>,
    /// For each level, the slots up to it that have scores.
    scored: [Slots; MOST_SLOTS],
    /// What the budget will have spent when it is worth looking at every candidate's score.
    due: u64,
}

impl ScoreBounds<'_> {
    pub fn raise(&mut self, best: f64) {
        (self.best, self.first) = (Some(best), None);
    }
}

impl CastJoin<'_> {
    /// Those of word `n` who may have the first level's slot, less some whose scores are too low.
    #[inline]
    pub(super) fn open_with_score(&mut self, first: &Level, n: usize) -> u64 {
        let (Some(best), Some(ahead), Some((attr, _))) = (self.bounds.best, &self.bounds.ahead, first.score) else {
            return self.open(first.slot, n);
        };
        if !ahead[0].is_finite() {
            return self.open(first.slot, n);
        }
        // A little less than would do, since sums are rounded.
        let least = || best - ahead[0] - 1e-9 * (best.abs() + ahead[0].abs());
        match self
            .bounds
            .first
            .get_or_insert_with(|| self.problem.world.band(attr, least(), f64::INFINITY))
            .word(n, u64::MAX)
        {
            0 => 0,
            high => high & self.open(first.slot, n),
        }
    }

    /// Puts the candidates from `base` on in the order of trying. Returns whether that is from the highest score down,
    /// which is worth it for the few that an index gives. Equals are in seeded order.
    #[inline]
    pub(super) fn sort_by_score(&mut self, level: &Level, base: usize) -> bool {
        if self.scratch.candidates.len() <= base + 1 {
            return false;
        }
        self.rng.shuffle(&mut self.scratch.candidates[base..]);
        if matches!(level.draw, LevelSource::Everyone) || self.plan.roles[level.role].scores.is_empty() {
            return false;
        }
        self.scratch.scored.clear();
        for at in base..self.scratch.candidates.len() {
            let (entity, score) = (self.scratch.candidates[at], self.score(level, self.scratch.candidates[at]));
            self.scratch.scored.push((score, entity));
        }
        self.scratch.scored.sort_by(|a, b| CastRank::compare_scores(b.0, a.0));
        self.scratch.candidates.truncate(base);
        self.scratch.candidates.extend(self.scratch.scored.iter().map(|(_, entity)| *entity));
        true
    }

    /// If the members up to this level, who have this score, can be in no better cast: the slots that make it so.
    #[inline]
    pub(super) fn cannot_beat_best(
        &mut self,
        levels: &[Level],
        depth: usize,
        score: f64,
    ) -> ControlFlow<(), Option<Slots>> {
        if !score.is_finite() {
            return Break(());
        }
        let Some(best) = self.bounds.best else { return Continue(None) };
        if self.budget.spent() >= self.bounds.due {
            self.tighten_bounds(levels);
        }
        let most = score + self.bounds.ahead.as_ref().map_or(f64::INFINITY, |ahead| ahead[depth]);
        Continue((!CastRank::of_score(most).beats(CastRank::of_score(best))).then_some(self.bounds.scored[depth]))
    }

    #[inline]
    pub(super) fn score(&mut self, level: &Level, entity: EntityId) -> f64 {
        if let Some((_, number_reader)) = level.score {
            return number_reader.of(entity);
        }
        self.reader.member_score(level.role, entity)
    }

    /// The first time it goes by what attributes are clamped to, and the second by the candidates themselves.
    fn tighten_bounds(&mut self, levels: &[Level]) {
        let (measures, mut ahead, mut sum) = (self.bounds.ahead.is_some(), [0.0; MOST_SLOTS], 0.0);
        for (depth, level) in levels.iter().enumerate().rev() {
            ahead[depth] = sum;
            let scores = &self.plan.roles[level.role].scores;
            let declared = || scores.iter().map(|(_, term)| term.widest(self.problem.world.schema()).high).sum::<f64>();
            sum += if measures && depth > 0 && !scores.is_empty() { self.top(level) } else { declared() };
        }
        let has_score = |slot: &usize| !self.plan.roles[self.slot_plan.slots[*slot].role].scores.is_empty();
        let scored = (0..levels.len()).filter(has_score).fold(0, |scored, slot| scored | 1 << slot);
        levels.iter().enumerate().for_each(|(depth, level)| self.bounds.scored[depth] = scored & !level.later);
        self.bounds.first = None;
        let cost = (2 * 64 * levels.len() * self.scratch.width) as u64;
        (self.bounds.ahead, self.bounds.due) =
            (Some(ahead), if measures { u64::MAX } else { self.budget.spent() + cost });
    }

    /// The highest score of anyone who may have the slot.
    fn top(&mut self, level: &Level) -> f64 {
        let (first, mut top, world) = (self.scratch.numbers.len(), f64::NEG_INFINITY, self.problem.world);
        let above = |top: f64| level.score.map(|(attr, _)| world.band(attr, top.next_up(), f64::INFINITY));
        let mut band = above(top);
        self.list_words(level.slot);
        for at in first..self.scratch.numbers.len() {
            let n = self.scratch.numbers[at] as usize;
            let higher = band.as_ref().map_or(u64::MAX, |band| band.word(n, u64::MAX));
            let open = if higher == 0 { 0 } else { higher & self.open(level.slot, n) };
            let scores = ones(open).map(|place| self.score(level, EntityId::from_index(64 * n + place)));
            top = scores.fold(top, |top, score| if score.is_nan() { f64::INFINITY } else { top.max(score) });
            if open != 0 {
                band = above(top);
            }
        }
        self.scratch.numbers.truncate(first);
        top
    }
}
