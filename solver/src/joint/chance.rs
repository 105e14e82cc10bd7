//! Drawing, for each scene that would start, whether it goes ahead.

use world_model::Rng;

/// The probability that each scene goes ahead, and the draws for one scene after another.
#[derive(Clone, Debug)]
pub struct Chance {
    pub probability: f64,
    pub draws: Rng,
}

impl Chance {
    pub(super) fn draw(&mut self) -> bool {
        self.draws.chance(self.probability)
    }

    /// Whether none of so many scenes would go ahead, so that there is no need to cast them.
    pub fn rules_out(&self, scenes: usize) -> bool {
        let mut chance = self.clone();
        self.probability == 0.0 || !(0..scenes).any(|_| chance.draw())
    }
}
