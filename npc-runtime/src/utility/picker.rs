//! Picking among weighed options: keep the top rank, cut off the weak, draw by weight.

use smallvec::SmallVec;
use world_model::Rng;

/// How much an option is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Score {
    pub rank: f64,
    pub weight: f64,
}

impl Score {
    /// That of an option whose `when` is false.
    pub const OUT: Self = Self { rank: 0.0, weight: 0.0 };

    pub fn is_out(self) -> bool {
        self.weight <= 0.0
    }

    pub fn beats(self, other: Self) -> bool {
        !self.is_out() && (other.is_out() || (self.rank, self.weight) > (other.rank, other.weight))
    }
}

/// The weight with which each option enters the draw. `cutoff` is a share of the best weight.
pub(crate) fn stakes(scores: &[Score], cutoff: f64) -> SmallVec<[f64; 8]> {
    let best = scores.iter().fold(Score::OUT, |best, score| if score.beats(best) { *score } else { best });
    let stays = |score: &Score| !score.is_out() && score.rank == best.rank && score.weight >= best.weight * cutoff;
    scores.iter().map(|score| if stays(score) { score.weight } else { 0.0 }).collect()
}

/// `rng` is called only if there is a choice.
pub(crate) fn pick(scores: &[Score], cutoff: f64, rng: impl FnOnce() -> Rng) -> Option<usize> {
    match scores {
        [only] => (!only.is_out()).then_some(0),
        _ => rng().weighted(&stakes(scores, cutoff)),
    }
}
