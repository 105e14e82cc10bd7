use serde::{Deserialize, Serialize};

/// A point in space. Two coordinates mean a third of 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pos(pub [f64; 3]);

impl Pos {
    /// The largest coordinate: far beyond any map, and small enough that no distance overflows.
    pub const LIMIT: f64 = 1e12;

    #[inline]
    pub fn dist(self, other: Self) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.0[axis] - other.0[axis]);
        (x * x + y * y + z * z).sqrt()
    }

    /// The point `share` of the way to `other`.
    #[must_use]
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + (other.0[axis] - self.0[axis]) * share))
    }

    /// As content writes it: two coordinates if the third is 0.
    pub fn coordinates(&self) -> &[f64] {
        &self.0[..if self.0[2] == 0.0 { 2 } else { 3 }]
    }

    /// The cube of a grid that holds this point, once moved by `shift` along every axis.
    pub(crate) fn cell(self, size: f64, shift: f64) -> [i64; 3] {
        self.0.map(|coordinate| ((coordinate + shift).clamp(-Self::LIMIT, Self::LIMIT) / size + 0.5).floor() as i64)
    }
}
