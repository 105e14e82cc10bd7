use crate::base::Pos;
use crate::document::forms::{Between, Many, Position, Unread};
use crate::document::{Diagnostics, Keys, Node};
use crate::ground::polygon::{self, Polygon};
use crate::ground::read_polygon;

crate::keys! {
    pub struct PlaceShapeKeys {
        /// Its size along x and y, with the entity's position in the middle.
        size as "box": Unread<Position>,
        /// Instead of `box`: its corners, measured from the entity's position.
        polygon: Unread<Many<Position>>,
        /// How far it reaches above and below the entity's position. Default 2.
        height: Between<0, { Pos::LIMIT as i64 }> = 2.0,
    }
}

/// The outline of a place that is not a circle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub corners: Polygon,
    height: f64,
}

impl Shape {
    pub(super) fn read(node: &Node, diags: &mut Diagnostics) -> Self {
        let PlaceShapeKeys { size, polygon, height, .. } = Keys::of(node, diags);
        let corners = match (size, polygon) {
            (Some(size), None) => size.pos(diags).map(|Pos([x, y, _])| {
                [[-x, -y], [x, -y], [x, y], [-x, y]].map(|corner| corner.map(|side| side / 2.0)).into()
            }),
            (None, Some(polygon)) => read_polygon(polygon, 3, diags),
            _ => node.expected("one of `box` and `polygon`", "{box: [10, 6]}", diags),
        };
        Self { corners: corners.unwrap_or_default(), height }
    }

    /// That of a ball which holds all of it, with room for rounding.
    pub fn radius(&self) -> f64 {
        let reach = |[x, y]: &[f64; 2]| Pos([*x, *y, self.height]).dist(Pos::default());
        (self.corners.iter().map(reach).fold(0.0, f64::max) * (1.0 + 1e-9)).min(Pos::LIMIT)
    }

    pub fn holds(&self, own: Pos, point: Pos) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| point.0[axis] - own.0[axis]);
        z.abs() <= self.height && polygon::contains(&self.corners, [x, y])
    }
}
