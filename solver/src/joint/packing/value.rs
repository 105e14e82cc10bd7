use std::iter::Sum;
use std::ops::{Add, AddAssign, SubAssign};

/// What starting some scenes is worth. Whole numbers, so that sums are exact and ties are real ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PackValue {
    /// Scaled so that any weight at one priority is more than all of it at the next. A multiple of `GRAIN`.
    pub weight: i128,
    /// What decides among equal weights.
    pub tie_break: i128,
}

impl PackValue {
    /// Divisible by every usual size of cast, so that a weight is shared among members without rounding.
    pub const GRAIN: i128 = 840;

    /// One of `parts` equal shares, rounded up.
    pub fn share(self, parts: usize) -> Self {
        let parts = parts.max(1) as i128;
        let up = |whole: i128| -(-whole).div_euclid(parts);
        Self { weight: up(self.weight), tie_break: up(self.tie_break) }
    }
}

impl AddAssign for PackValue {
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.tie_break += other.tie_break;
    }
}

impl SubAssign for PackValue {
    fn sub_assign(&mut self, other: Self) {
        self.weight -= other.weight;
        self.tie_break -= other.tie_break;
    }
}

impl Add for PackValue {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for PackValue {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::default(), Add::add)
    }
}
