use std::cmp::Ordering;
use std::ops::{Add, AddAssign};

use world_model::EntityId;

use crate::{Access, Cast, CastProblem};

/// What makes one cast better than another, the weightiest first. More is better in each, and each is a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CastRank {
    /// Less one for each member taken from a running scene.
    pub free: f64,
    pub score: f64,
    /// Less the time at which each member was last cast.
    pub rest: f64,
}

impl CastRank {
    pub fn of_score(score: f64) -> Self {
        Self { score, ..Self::default() }
    }

    /// All but the score.
    pub fn of_member(problem: &CastProblem, role: usize, entity: EntityId) -> Self {
        let taken = problem.may_take() && problem.access(role, entity) == Access::Taken;
        let rest = problem.rules.last_cast(entity).map_or(0.0, |time| -1.0 - time.millis() as f64);
        Self { free: if taken { -1.0 } else { 0.0 }, score: 0.0, rest }
    }

    pub fn of_cast(problem: &CastProblem, cast: &Cast) -> Self {
        cast.seats()
            .fold(Self::of_score(cast.score), |rank, (role, entity)| rank + Self::of_member(problem, role, entity))
    }

    /// A total order, in which a score that cannot be told is the highest.
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        let by = Self::compare_scores;
        by(self.free, other.free).then_with(|| by(self.score, other.score)).then_with(|| by(self.rest, other.rest))
    }

    #[inline]
    pub fn compare_scores(a: f64, b: f64) -> Ordering {
        a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        if other.compare(&self).is_gt() { other } else { self }
    }

    /// Whether it is better by more than the rounding that comes of adding scores in another order.
    #[inline]
    pub fn beats(self, other: Self) -> bool {
        let tied = other.score.is_finite() && (self.score - other.score).abs() <= 1e-13 * other.score.abs();
        Self { score: if tied { other.score } else { self.score }, ..self }.compare(&other).is_gt()
    }

    pub fn times(self, count: usize) -> Self {
        let count = count as f64;
        if count == 0.0 {
            Self::default()
        } else {
            Self { free: self.free * count, score: self.score * count, rest: self.rest * count }
        }
    }
}

impl Add for CastRank {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { free: self.free + other.free, score: self.score + other.score, rest: self.rest + other.rest }
    }
}

impl AddAssign for CastRank {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
