use super::{Name, Time, mix};

/// A short run of random numbers. A world keeps no generator: each draw is keyed, so a skipped one consumes nothing.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(mix(0, seed))
    }

    pub fn keyed(seed: u64, purpose: &str, subject: u64, time: Time) -> Self {
        Self::new(seed).and(Name::digest_of(purpose)).and(subject).and(time.millis() as u64)
    }

    /// The same key with one more part, such as a counter within an instant.
    #[must_use]
    pub fn and(self, part: u64) -> Self {
        Self(mix(self.0, part))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(0, self.0)
    }

    /// From 0, inclusive, to 1, exclusive.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// From 0, inclusive, to `end`, exclusive.
    #[inline]
    pub fn below(&mut self, end: usize) -> usize {
        ((u128::from(self.bits()) * end as u128) >> 64) as usize
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// An index drawn in proportion to the positive weights, if there are any.
    pub fn weighted(&mut self, weights: &[f64]) -> Option<usize> {
        let positive = || weights.iter().enumerate().filter(|(_, w)| **w > 0.0).map(|(i, w)| (i, w.min(1e300)));
        let mut left = self.unit() * positive().map(|(_, weight)| weight).sum::<f64>();
        let mut last = None;
        for (index, weight) in positive() {
            last = Some(index);
            left -= weight;
            if left < 0.0 {
                break;
            }
        }
        last
    }
}
