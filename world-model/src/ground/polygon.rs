//! Polygons in the plane.

pub(crate) type Polygon = Vec<[f64; 2]>;

pub(super) fn sides(polygon: &[[f64; 2]]) -> impl Iterator<Item = [[f64; 2]; 2]> {
    (0..polygon.len()).map(|at| [polygon[at], polygon[(at + 1) % polygon.len()]])
}

/// Where its sides cross the line at this y.
pub(super) fn crossings(polygon: &[[f64; 2]], y: f64) -> impl Iterator<Item = f64> {
    let crossing = sides(polygon).filter(move |[a, b]| (a[1] > y) != (b[1] > y));
    crossing.map(move |[a, b]| a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]))
}

/// Its sides are part of it.
pub(crate) fn contains(polygon: &[[f64; 2]], [x, y]: [f64; 2]) -> bool {
    let is_on = |[a, b]: [[f64; 2]; 2]| {
        (b[0] - a[0]) * (y - a[1]) == (b[1] - a[1]) * (x - a[0])
            && (x - a[0]) * (x - b[0]) + (y - a[1]) * (y - b[1]) <= 0.0
    };
    crossings(polygon, y).filter(|crossing| *crossing > x).count() % 2 == 1 || sides(polygon).any(is_on)
}
