/// Straight lines between points of rising x, level beyond both ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Points(pub Vec<[f64; 2]>);

impl Points {
    pub fn at(&self, x: f64) -> f64 {
        let after = self.0.partition_point(|point| point[0] <= x);
        match (self.0[..after].last(), self.0.get(after)) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some([_, y]), None) | (None, Some([_, y])) => *y,
            (None, None) => 0.0,
        }
    }

    /// The first point beyond `x`.
    pub(crate) fn after(&self, x: f64) -> Option<[f64; 2]> {
        self.0.get(self.0.partition_point(|point| point[0] <= x)).copied()
    }
}
