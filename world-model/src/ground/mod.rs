//! Walls: what can be seen, and the ways round them. All that lies outside every ground is open.

mod cells;
mod corners;
mod piece;
pub(crate) mod polygon;
mod read;

use std::sync::Arc;

pub use read::GroundKeys;
pub(crate) use read::read_polygon;

use crate::base::{Name, Pos, mix};
use crate::document::{Diagnostics, Node};
use piece::{GroundPiece, straightened};

const MOST_PIECES: usize = 1_000;

/// The `ground` section.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    pieces: Vec<Arc<GroundPiece>>,
    /// It differs whenever a wall does, and is 0 with no ground.
    pub digest: u64,
}

impl Ground {
    /// A piece that has not changed keeps what has been worked out for it.
    pub(crate) fn read<'n>(
        nodes: impl Iterator<Item = (&'n Name, &'n Node)>,
        previous: &Self,
        diags: &mut Diagnostics,
    ) -> Self {
        let mut ground = Self::default();
        for (name, node) in nodes {
            if ground.pieces.len() == MOST_PIECES {
                diags
                    .key_error(node, "too_large", format!("a world has at most {MOST_PIECES} grounds"))
                    .hint("join some");
                break;
            }
            let source = Name::digest_of(&node.to_json().to_string());
            let same = previous.pieces.iter().find(|piece| piece.name == *name && piece.source == source);
            let piece = same.cloned().unwrap_or_else(|| Arc::new(read::read(name, node, source, diags)));
            if let Some(other) = ground.pieces.iter().find(|other| overlap(other, &piece)) {
                let hint = "join them, leave two cells between them, or give each its own `origin` and `height`";
                diags
                    .key_error(node, "contradiction", format!("this overlaps or touches the ground `{}`", other.name))
                    .hint(hint);
            }
            // Now, so that no step has to.
            [false, true]
                .into_iter()
                .filter(|_| !diags.has_errors())
                .for_each(|with_ring| _ = piece.walkable(with_ring));
            ground.digest = mix(ground.digest, source);
            ground.pieces.push(piece);
        }
        ground
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn has_spaces(&self) -> bool {
        self.pieces.iter().any(|piece| piece.enclosed)
    }

    fn piece_at(&self, pos: Pos) -> Option<&GroundPiece> {
        self.pieces.iter().find(|piece| piece.holds(pos)).map(Arc::as_ref)
    }

    /// The enclosed ground that holds a point.
    pub fn space(&self, pos: Pos) -> Option<&Name> {
        self.piece_at(pos).filter(|piece| piece.enclosed).map(|piece| &piece.name)
    }

    /// Whether a line comes near any ground.
    pub fn is_along(&self, a: Pos, b: Pos) -> bool {
        self.pieces.iter().any(|piece| within(a, b, piece.extent()).is_some())
    }

    /// Whether no wall lies between two points.
    pub fn sees(&self, a: Pos, b: Pos) -> bool {
        let mut level = self.pieces.iter().filter(|piece| piece.is_level_with(a) || piece.is_level_with(b));
        self.space(a) == self.space(b) && level.all(|piece| piece.sees(a, b))
    }

    /// The point itself if it is open, or else the middle of an open cell nearby.
    pub fn nearest_open(&self, pos: Pos) -> Option<Pos> {
        let Some(piece) = self.piece_at(pos).filter(|piece| piece.walls.settled(piece.local(pos)).is_none()) else {
            return Some(pos);
        };
        piece.walls.nearest_open(piece.local(pos), 4, |_| true).map(|point| piece.global(point, pos.0[2]))
    }

    pub fn is_open(&self, pos: Pos) -> bool {
        self.piece_at(pos).is_none_or(|piece| !piece.walls.is_wall(cells::cell_of(piece.local(pos))))
    }

    /// The points of the way round the walls, the last of which is `to`. `work` counts the corners that were tried.
    pub fn way(&self, from: Pos, to: Pos, work: &mut usize) -> Option<Vec<Pos>> {
        if self.space(from) != self.space(to) {
            return None;
        }
        if let Some(piece) = self.piece_at(from).filter(|piece| piece.holds(to)) {
            return piece.way(from, to, false, work);
        }
        let level = || self.pieces.iter().filter(|piece| piece.is_level_with(from) || piece.is_level_with(to));
        let mut crossed: Vec<_> =
            level().filter_map(|piece| Some((within(from, to, piece.extent())?, piece))).collect();
        crossed.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let mut points = vec![from];
        for ((enters, leaves), piece) in &crossed {
            let [a, b] = [*enters, *leaves].map(|share| if share == 1.0 { to } else { from.towards(to, share) });
            points.push(a);
            points.extend(piece.way(a, b, true, work)?);
        }
        points.push(to);
        let is_near = |piece: &&Arc<GroundPiece>, a, b| within(a, b, piece.extent()).is_some();
        let is_clear = |a, b| a == b || level().all(|piece| !is_near(&piece, a, b) || piece.lets_through(a, b));
        let mut points = straightened(&points, is_clear);
        points.dedup();
        Some(if points.len() == 1 { points } else { points.split_off(1) })
    }

    /// Every wall as rectangles, each from its least corner to its greatest, with the name of its ground.
    pub fn rectangles(&self) -> impl Iterator<Item = (&Name, [Pos; 2])> {
        self.pieces.iter().flat_map(|piece| {
            let z = if piece.levels.0.is_finite() { piece.levels.0 } else { 0.0 };
            let placed = move |corners: [cells::Cell; 2]| corners.map(|cell| piece.global(cell.map(f64::from), z));
            piece.walls.rectangles().into_iter().map(move |corners| (&piece.name, placed(corners)))
        })
    }
}

/// The shares of the line from `a` to `b` at which it enters and leaves a rectangle.
fn within(a: Pos, b: Pos, [low, high]: [[f64; 2]; 2]) -> Option<(f64, f64)> {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let (start, run) = (a.0[axis], b.0[axis] - a.0[axis]);
        if run == 0.0 {
            (low[axis]..=high[axis]).contains(&start).then_some(())?;
            continue;
        }
        let [one, other] = [low, high].map(|corner| (corner[axis] - start) / run);
        (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
    }
    (enters <= leaves).then_some((enters, leaves))
}

fn overlap(one: &GroundPiece, other: &GroundPiece) -> bool {
    let ([a, b], [c, d]) = (one.extent(), other.extent());
    let is_level = one.levels.0 < other.levels.1 && other.levels.0 < one.levels.1;
    is_level && one.walls.width * other.walls.width > 0 && (0..2).all(|axis| a[axis] < d[axis] && c[axis] < b[axis])
}
