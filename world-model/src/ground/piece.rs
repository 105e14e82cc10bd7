//! One entry of `ground`: its walls, and the ways across it.

use std::sync::OnceLock;

use super::cells::{Cells, Point, TOUCH, cell_of, centre};
use super::corners::CornerGraph;
use crate::base::{Name, Pos};

/// How far, in cells, a straightened way keeps from a wall.
const MARGIN: f64 = 0.25;

#[derive(Debug, Default)]
pub(super) struct GroundPiece {
    pub name: Name,
    /// A digest of its definition.
    pub source: u64,
    pub walls: Cells,
    pub origin: Point,
    pub cell: f64,
    /// The heights from which, and below which, it counts.
    pub levels: (f64, f64),
    pub enclosed: bool,
    /// How many cells beside each wall are too near it to walk on.
    pub border: i32,
    /// For ways within it, and for those that come from outside or lead there. Each is made when it is first needed.
    pub walkable: [OnceLock<Walkable>; 2],
}

#[derive(Debug)]
pub(super) struct Walkable {
    cells: Cells,
    graph: CornerGraph,
    /// How many open cells have been added on each side.
    ring: f64,
}

/// Leaves out each point that the one before it can see past.
pub(super) fn straightened<P: Copy>(points: &[P], is_clear: impl Fn(P, P) -> bool) -> Vec<P> {
    let mut kept = vec![points[0]];
    for pair in points[1..].windows(2) {
        if !is_clear(kept[kept.len() - 1], pair[1]) {
            kept.push(pair[0]);
        }
    }
    kept.push(points[points.len() - 1]);
    kept
}

impl Walkable {
    /// A line keeps its margin unless one of its ends is already nearer a wall.
    fn is_clear(&self, a: Point, b: Point) -> bool {
        let is_close = |end| !self.cells.is_clear(end, end, MARGIN);
        self.cells.is_clear(a, b, MARGIN) || ((is_close(a) || is_close(b)) && self.cells.is_clear(a, b, TOUCH))
    }
}

impl GroundPiece {
    pub fn local(&self, pos: Pos) -> Point {
        [0, 1].map(|axis| (pos.0[axis] - self.origin[axis]) / self.cell)
    }

    pub fn global(&self, point: Point, z: f64) -> Pos {
        Pos([self.origin[0] + point[0] * self.cell, self.origin[1] + point[1] * self.cell, z])
    }

    pub fn is_level_with(&self, pos: Pos) -> bool {
        (self.levels.0..self.levels.1).contains(&pos.0[2])
    }

    pub fn holds(&self, pos: Pos) -> bool {
        let [x, y] = self.local(pos);
        self.is_level_with(pos)
            && (0.0..=f64::from(self.walls.width)).contains(&x)
            && (0.0..=f64::from(self.walls.height)).contains(&y)
    }

    /// Its least and its greatest corner, with the ring of cells on which a way may lead round it.
    pub fn extent(&self) -> [Point; 2] {
        let ring = f64::from(self.border) + 0.5;
        let corners = [[-ring, -ring], [f64::from(self.walls.width) + ring, f64::from(self.walls.height) + ring]];
        corners.map(|corner| self.global(corner, 0.0)).map(|pos| [pos.0[0], pos.0[1]])
    }

    pub fn sees(&self, a: Pos, b: Pos) -> bool {
        let [a, b] = [a, b].map(|pos| self.local(pos)).map(|point| self.walls.settled(point).unwrap_or(point));
        self.walls.is_clear(a, b, TOUCH)
    }

    pub(super) fn walkable(&self, with_ring: bool) -> &Walkable {
        self.walkable[usize::from(with_ring)].get_or_init(|| {
            let (ring, border) = (if with_ring { self.border + 1 } else { 0 }, f64::from(self.border));
            let is_solid = |cell| with_ring && self.enclosed && self.walls.index(cell).is_some();
            let cells = Cells::new(self.walls.width + 2 * ring, self.walls.height + 2 * ring, |[x, y]| {
                let cell = [x - ring, y - ring];
                !is_solid(cell) && self.walls.is_clear(centre(cell), centre(cell), border)
            });
            Walkable { graph: CornerGraph::new(&cells), cells, ring: f64::from(ring) }
        })
    }

    /// Whether a walker who comes from outside can take this line.
    pub fn lets_through(&self, a: Pos, b: Pos) -> bool {
        let walkable = self.walkable(true);
        let [a, b] = [a, b].map(|pos| self.local(pos).map(|coordinate| coordinate + walkable.ring));
        walkable.is_clear(a, b)
    }

    /// The points of a way after its first. `with_ring` lets it go round the outside.
    pub fn way(&self, from: Pos, to: Pos, with_ring: bool, work: &mut usize) -> Option<Vec<Pos>> {
        let walkable = self.walkable(with_ring);
        let Walkable { cells, graph, ring } = walkable;
        let unshifted = |point: Point| point.map(|coordinate| coordinate - ring);
        // One who has been pushed into a wall steps out of it, but nobody walks into one.
        let entry = |pos: Pos, is_start: bool| {
            let local = self.local(pos);
            let point = local.map(|coordinate| coordinate + ring);
            cells.settled(point).map(|point| (point, false)).or_else(|| {
                let outside = self.walls.settled(local);
                let fits = |other| outside.map_or(is_start, |own| self.walls.is_clear(own, unshifted(other), TOUCH));
                cells.nearest_open(point, self.border + 2, fits).map(|point| (point, true))
            })
        };
        let ((start, steps_on), (end, steps_off)) = (entry(from, true)?, entry(to, false)?);
        let (first, last) = (cell_of(start), cell_of(end));
        if !graph.connects(cells, first, last) {
            return None;
        }
        let mut points = vec![start];
        if !walkable.is_clear(start, end) {
            let corners = match cells.is_clear(centre(first), centre(last), TOUCH) {
                true => Vec::new(),
                false => graph.way(cells, first, last, work)?,
            };
            points.extend([first].into_iter().chain(corners).chain([last]).map(centre));
        }
        points.push(end);
        let points = straightened(&points, |a, b| walkable.is_clear(a, b));
        let between = &points[usize::from(!steps_on)..points.len() - usize::from(!steps_off)];
        Some(between.iter().map(|point| self.global(unshifted(*point), from.0[2])).chain([to]).collect())
    }
}
