use std::iter::Sum;
use std::ops::{Add, AddAssign, SubAssign};

/// What starting some scenes is worth. Whole numbers, so that sums are exact and ties are real ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Worth {
    /// Scaled so that any weight at one priority is more than all of it at the next. A multiple of `GRAIN`.
    pub weight: i128,
    /// What decides among equal weights.
    pub taste: i128,
}

impl Worth {
    /// Divisible by every usual size of cast, so that a weight is shared among members without rounding.
    pub const GRAIN: i128 = 840;

    /// One of `parts` equal shares, rounded up.
    pub fn share(self, parts: usize) -> Self {
        let parts = parts.max(1) as i128;
        let up = |whole: i128| -(-whole).div_euclid(parts);
        Self { weight: up(self.weight), taste: up(self.taste) }
    }
}

impl AddAssign for Worth {
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.taste += other.taste;
    }
}

impl SubAssign for Worth {
    fn sub_assign(&mut self, other: Self) {
        self.weight -= other.weight;
        self.taste -= other.taste;
    }
}

impl Add for Worth {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Worth {
    fn sum<I: Iterator<Item = Self>>(worths: I) -> Self {
        worths.fold(Self::default(), Add::add)
    }
}
