use serde::{Deserialize, Serialize};

/// A point in space. Two coordinates mean a third of 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Coordinates")]
pub struct Pos(pub [f64; 3]);

impl Serialize for Pos {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.coordinates().serialize(serializer)
    }
}

type Coordinates = smallvec::SmallVec<[f64; 3]>;

impl TryFrom<Coordinates> for Pos {
    type Error = &'static str;

    fn try_from(coordinates: Coordinates) -> Result<Self, Self::Error> {
        match coordinates[..] {
            _ if !coordinates.iter().all(|coordinate| coordinate.is_finite()) => Err("a position is not finite"),
            [x, y] => Ok(Self([x, y, 0.0])),
            [x, y, z] => Ok(Self([x, y, z])),
            _ => Err("a position has 2 or 3 coordinates"),
        }
    }
}

impl utoipa::PartialSchema for Pos {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        utoipa::openapi::ArrayBuilder::new().items(f64::schema()).min_items(Some(2)).max_items(Some(3)).into()
    }
}

impl utoipa::ToSchema for Pos {}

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

    /// The direction to another point, in radians from the x axis towards the y axis.
    pub fn bearing(self, other: Self) -> f64 {
        libm::atan2(other.0[1] - self.0[1], other.0[0] - self.0[0])
    }

    /// The point at the same height that lies `distance` away in a direction.
    #[must_use]
    pub fn moved(self, bearing: f64, distance: f64) -> Self {
        let (sin, cos) = libm::sincos(bearing);
        let moved = [self.0[0] + cos * distance, self.0[1] + sin * distance, self.0[2]];
        Self(
            moved.map(|coordinate| if coordinate.is_nan() { 0.0 } else { coordinate.clamp(-Self::LIMIT, Self::LIMIT) }),
        )
    }

    /// As content writes it: two coordinates if the third is 0.
    pub fn coordinates(&self) -> &[f64] {
        &self.0[..if self.0[2] == 0.0 { 2 } else { 3 }]
    }

    /// The cube of a grid that holds this point, once moved by `shift` along every axis.
    #[inline]
    pub(crate) fn cell(self, size: f64, shift: f64) -> [i64; 3] {
        self.0.map(|coordinate| super::floor((coordinate + shift).clamp(-Self::LIMIT, Self::LIMIT) / size + 0.5))
    }
}
