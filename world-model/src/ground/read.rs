//! The `ground` section: a grid, wall polygons or a navigation mesh, each read into cells.

use std::collections::BTreeMap;

use super::cells::{Cells, Point, TOUCH};
use super::piece::GroundPiece;
use super::polygon::{self, Polygon};
use crate::base::{Name, Pos};
use crate::document::forms::{At, Between, Flag, Many, Position, Text, Unread, Whole};
use crate::document::{Diagnostics, Keys, Node};

const MOST_CELLS: f64 = 4_194_304.0;
const LONGEST_SIDE: f64 = 16_384.0;
const WIDEST_BORDER: f64 = 16.0;

crate::keys! {
    pub struct GroundKeys {
        /// Rows of `#` for a wall and `.` for open ground. The first row has the least y.
        grid: Unread<Many<Text>>,
        /// Instead of `grid`: polygons that nobody can cross. One of two points is a thin wall.
        walls: Unread<Many<Many<Position>>>,
        /// Instead of `grid`: a navigation mesh, outside which nobody can walk.
        mesh: MeshKeys<'n>,
        /// The side of a cell. Default: 1, or 0.5 for `walls`, or 0.25 for `mesh`.
        cell: At<Between<0, 1_000_000>>,
        /// For a grid, its least corner. A third coordinate is the height from which the ground counts.
        origin: Position,
        /// How far above that it counts. Default: at every height.
        height: Between<0, { Pos::LIMIT as i64 }>,
        /// Whether it is a space of its own, such as a floor or an interior, which only a route's edge leads into.
        enclosed: Flag = false,
        /// How far ways keep from walls, if that is more than half a cell.
        clearance: Between<0, 1_000_000> = 0.0,
    }

    pub struct MeshKeys {
        /// Positions.
        vertices!: Unread<Many<Position>>,
        /// Each a list of places in `vertices`, counted from 0.
        polygons!: Unread<Many<Many<Whole>>>,
        /// The axis that points up in `vertices`. Default z.
        up: UpAxis = 2,
    }
}

crate::forms! {
    pub UpAxis -> usize: "axis" ["y" => 1, "z" => 2];
}

pub(super) fn read(name: &Name, node: &Node, source: u64, diags: &mut Diagnostics) -> GroundPiece {
    let keys = GroundKeys::of(node, diags);
    let origin = keys.origin.unwrap_or_default().0;
    let mut piece = GroundPiece {
        name: name.clone(),
        source,
        origin: [origin[0], origin[1]],
        cell: if keys.mesh.is_some() {
            0.25
        } else if keys.walls.is_some() {
            0.5
        } else {
            1.0
        },
        levels: keys.height.map_or((f64::NEG_INFINITY, f64::INFINITY), |height| (origin[2], origin[2] + height)),
        enclosed: keys.enclosed,
        ..GroundPiece::default()
    };
    match keys.cell {
        Some((written, ..0.001)) => _ = written.expected::<()>("a size of at least 0.001", "0.5", diags),
        Some((_, cell)) => piece.cell = cell,
        None => {}
    }
    let border = (keys.clearance / piece.cell - 0.5).ceil().max(0.0);
    if border > WIDEST_BORDER {
        diags
            .error(node, "out_of_range", format!("`clearance` is over {WIDEST_BORDER} cells"))
            .hint("use a larger `cell`");
    }
    piece.border = border.min(WIDEST_BORDER) as i32;
    let walls = match (keys.grid, keys.walls, &keys.mesh) {
        (Some(grid), None, None) => read_grid(grid, diags),
        (None, Some(walls), None) => read_walls(walls, &mut piece, diags),
        (None, None, Some(mesh)) => read_mesh(mesh, &mut piece, diags),
        _ => node.expected("one of `grid`, `walls` and `mesh`", "{grid: [\"..#..\"]}", diags),
    };
    GroundPiece { walls: walls.unwrap_or_default(), ..piece }
}

fn checked_size(node: &Node, [width, height]: [f64; 2], diags: &mut Diagnostics) -> Option<(i32, i32)> {
    if width * height <= MOST_CELLS && width.max(height) <= LONGEST_SIDE {
        return Some((width as i32, height as i32));
    }
    let message =
        format!("this is {width} by {height} cells; a ground has at most {MOST_CELLS}, and {LONGEST_SIDE} to a side");
    diags.error(node, "too_large", message).hint("use a larger `cell`, or several grounds");
    None
}

fn read_grid(node: &Node, diags: &mut Diagnostics) -> Option<Cells> {
    let mut rows = Vec::new();
    for item in node.items() {
        // Unquoted, a row that starts with a wall is a comment to YAML.
        let text = item.spelling().or_else(|| item.expected("a row in quotes", "\"#..#\"", diags))?;
        rows.extend(text.lines().map(|row| (item, row.trim_end().as_bytes())));
    }
    let width = rows.first().map_or(0, |(_, row)| row.len());
    for (item, row) in &rows {
        if let Some(other) = String::from_utf8_lossy(row).chars().find(|mark| !matches!(mark, '#' | '.')) {
            diags
                .error(item, "wrong_type", format!("`{other}` is no cell"))
                .hint("write `#` for a wall and `.` for open ground");
            return None;
        }
        if row.len() != width {
            let message = format!("this row has {} cells, and the first has {width}", row.len());
            diags.error(item, "out_of_range", message).hint("make all rows as long");
            return None;
        }
    }
    if width == 0 {
        return node.expected("rows of cells", "[\"..#..\"]", diags);
    }
    let (width, height) = checked_size(node, [width as f64, rows.len() as f64], diags)?;
    Some(Cells::new(width, height, |[x, y]| rows[y as usize].1[x as usize] == b'.'))
}

pub(crate) fn read_polygon(node: &Node, least: usize, diags: &mut Diagnostics) -> Option<Polygon> {
    if node.items().len() < least || !node.items().iter().all(Node::is_list) {
        return node.expected(&format!("a list of {least} or more points"), "[[0, 0], [4, 0], [4, 3]]", diags);
    }
    node.items().iter().map(|point| point.pos(diags).map(|pos| [pos.0[0], pos.0[1]])).collect()
}

/// Cells that are being painted from polygons.
struct Canvas {
    size: Cells,
    open: Vec<bool>,
}

impl Canvas {
    /// Puts the piece round the polygons, with `spare` cells on each side, and brings them into its coordinates.
    fn around(
        polygons: &mut [Polygon],
        spare: f64,
        open: bool,
        (node, piece): (&Node, &mut GroundPiece),
        diags: &mut Diagnostics,
    ) -> Option<Self> {
        if polygons.is_empty() {
            return node.expected("one or more polygons", "[[[0, 0], [4, 0], [4, 3]]]", diags);
        }
        let along = |axis: usize| polygons.iter().flatten().map(move |point| point[axis]);
        let low = [0, 1].map(|axis| (along(axis).fold(f64::MAX, f64::min) / piece.cell).floor() - spare);
        let high = [0, 1].map(|axis| (along(axis).fold(f64::MIN, f64::max) / piece.cell).ceil() + spare);
        let (width, height) = checked_size(node, [high[0] - low[0], high[1] - low[1]], diags)?;
        piece.origin = low.map(|cells| cells * piece.cell);
        polygons.iter_mut().flatten().for_each(|point| *point = piece.local(Pos([point[0], point[1], 0.0])));
        Some(Self { size: Cells::new(width, height, |_| true), open: vec![open; (width * height) as usize] })
    }

    fn paint(&mut self, (y, first, last): (i32, i32, i32), open: bool) {
        (first..=last).filter_map(|x| self.size.index([x, y])).for_each(|index| self.open[index] = open);
    }

    /// Paints the cells whose centres are inside.
    fn fill(&mut self, polygon: &[Point], open: bool) {
        let ys = || polygon.iter().map(|point| point[1] as i32);
        for y in ys().min().unwrap_or(0)..=ys().max().unwrap_or(0) {
            let mut crossings: Vec<_> = polygon::crossings(polygon, f64::from(y) + 0.5).collect();
            crossings.sort_by(f64::total_cmp);
            for pair in crossings.chunks_exact(2) {
                self.paint((y, (pair[0] - 0.5).ceil() as i32, (pair[1] - 0.5).floor() as i32), open);
            }
        }
    }

    /// Blocks the cells that a line passes through, and with a positive margin those that it touches.
    fn block(&mut self, [a, b]: [Point; 2], margin: f64) {
        self.size.spans(a, b, margin).for_each(|span| self.paint(span, false));
    }

    fn into_cells(self) -> Cells {
        Cells::new(self.size.width, self.size.height, |cell| {
            self.size.index(cell).is_some_and(|index| self.open[index])
        })
    }
}

/// A side that lies between two cells blocks neither, since the inside of its polygon blocks one.
const INSET: f64 = -1e-6;

fn read_walls(node: &Node, piece: &mut GroundPiece, diags: &mut Diagnostics) -> Option<Cells> {
    let mut polygons: Vec<_> = node.items().iter().filter_map(|wall| read_polygon(wall, 2, diags)).collect();
    let mut canvas = Canvas::around(&mut polygons, f64::from(piece.border) + 3.0, true, (node, piece), diags)?;
    for wall in &polygons {
        canvas.fill(wall, false);
        polygon::sides(wall).for_each(|side| canvas.block(side, if wall.len() == 2 { TOUCH } else { INSET }));
    }
    Some(canvas.into_cells())
}

fn read_mesh(keys: &MeshKeys, piece: &mut GroundPiece, diags: &mut Diagnostics) -> Option<Cells> {
    let flat = |vertex: &Node| vertex.pos(diags).map(|pos| [pos.0[0], pos.0[3 - keys.up]]);
    let vertices: Vec<_> = keys.vertices?.items().iter().map(flat).collect::<Option<_>>()?;
    let mut polygons = Vec::<Polygon>::new();
    for face in keys.polygons?.items() {
        if face.items().len() < 3 {
            return face.expected("the places of three or more vertices", "[0, 1, 2]", diags);
        }
        let corner = |place: &Node| Some(vertices[place.whole(0, vertices.len() as i64 - 1, diags)? as usize]);
        polygons.push(face.items().iter().map(corner).collect::<Option<_>>()?);
    }
    let mut canvas = Canvas::around(&mut polygons, 0.0, false, (keys.node, piece), diags)?;
    let mut uses = BTreeMap::<_, Vec<_>>::new();
    for face in &polygons {
        canvas.fill(face, true);
        for side in polygon::sides(face) {
            let [a, b] = side.map(|point| point.map(f64::to_bits));
            uses.entry((a.min(b), a.max(b))).or_default().push(side);
        }
    }
    // A gap narrower than a cell is a wall too. Where tiles meet, a side may be listed once and still be no edge.
    let filled = canvas.open.clone();
    for [a, b] in uses.into_values().filter(|uses| uses.len() == 1).flatten() {
        let length = libm::hypot(b[0] - a[0], b[1] - a[1]);
        let beside = |by: f64| {
            [(a[0] + b[0]) / 2.0 + (b[1] - a[1]) * by / length, (a[1] + b[1]) / 2.0 - (b[0] - a[0]) * by / length]
        };
        let is_filled = |by| canvas.size.index(super::cells::cell_of(beside(by))).is_some_and(|index| filled[index]);
        let is_covered = |by| polygons.iter().any(|face| polygon::contains(face, beside(by)));
        if !(is_filled(0.5) && is_filled(-0.5) && is_covered(0.01) && is_covered(-0.01)) {
            canvas.block([a, b], INSET);
        }
    }
    Some(canvas.into_cells())
}
