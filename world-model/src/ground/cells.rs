//! A grid of open and blocked cells, and straight lines across it. Coordinates count cells.

use crate::base::floor;

pub(super) type Point = [f64; 2];
pub(super) type Cell = [i32; 2];

/// A margin that only keeps a line from slipping between two walls that touch at a corner.
pub(super) const TOUCH: f64 = 1e-9;

/// The row or column that a coordinate lies in.
fn index_of(coordinate: f64) -> i32 {
    floor(coordinate).clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

pub(super) fn cell_of(point: Point) -> Cell {
    point.map(index_of)
}

pub(super) fn centre(cell: Cell) -> Point {
    cell.map(|coordinate| f64::from(coordinate) + 0.5)
}

#[derive(Debug, Default)]
pub(super) struct Cells {
    pub width: i32,
    pub height: i32,
    /// For each cell, how many open ones lie in a row from it towards greater x. A line is tested a row at a time.
    runs: Vec<u16>,
}

impl Cells {
    pub fn new(width: i32, height: i32, is_open: impl Fn(Cell) -> bool) -> Self {
        let mut runs = vec![0; (width * height) as usize];
        for y in 0..height {
            let mut run = 0;
            for x in (0..width).rev() {
                run = if is_open([x, y]) { run + 1 } else { 0 };
                runs[(y * width + x) as usize] = run;
            }
        }
        Self { width, height, runs }
    }

    #[inline]
    pub fn index(&self, [x, y]: Cell) -> Option<usize> {
        ((0..self.width).contains(&x) && (0..self.height).contains(&y)).then(|| (y * self.width + x) as usize)
    }

    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| self.runs[index] > 0)
    }

    pub fn is_wall(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| self.runs[index] == 0)
    }

    /// Whether no wall comes within `margin` of a line. What lies outside the grid is open.
    pub fn is_clear(&self, a: Point, b: Point, margin: f64) -> bool {
        self.spans(a, b, margin)
            .all(|(y, first, last)| i32::from(self.runs[(y * self.width + first) as usize]) > last - first)
    }

    /// For each row that a line comes within `margin` of: the row, and the first and the last such cell in it.
    pub fn spans(&self, a: Point, b: Point, margin: f64) -> impl Iterator<Item = (i32, i32, i32)> + use<> {
        let ([low, high], width) = (if a[1] <= b[1] { [a, b] } else { [b, a] }, self.width);
        let rows = index_of(low[1] - margin).max(0)..=index_of(high[1] + margin).min(self.height - 1);
        let slope = (high[0] - low[0]) / (high[1] - low[1]);
        rows.filter_map(move |row| {
            let x_at = |y: f64| low[0] + slope * (y.clamp(low[1], high[1]) - low[1]);
            let [one, other] = match slope.is_finite() {
                true => [x_at(f64::from(row) - margin), x_at(f64::from(row) + 1.0 + margin)],
                false => [low[0], high[0]],
            };
            let first = index_of(one.min(other) - margin).max(0);
            let last = index_of(one.max(other) + margin).min(width - 1);
            (first <= last).then_some((row, first, last))
        })
    }

    /// The point moved a hair into an open cell that it lies in or touches, if there is one.
    pub fn settled(&self, point: Point) -> Option<Point> {
        const HAIR: f64 = 1e-6;
        let touched =
            [[0.0, 0.0], [HAIR, 0.0], [0.0, HAIR], [HAIR, HAIR]].map(|[x, y]| cell_of([point[0] - x, point[1] - y]));
        let cell = touched.into_iter().find(|cell| self.is_open(*cell))?;
        Some([0, 1].map(|axis| point[axis].clamp(f64::from(cell[axis]) + HAIR, f64::from(cell[axis]) + 1.0 - HAIR)))
    }

    /// The nearest open cell that `fits`, at most `reach` cells away along each axis.
    pub fn nearest_open(&self, point: Point, reach: i32, fits: impl Fn(Point) -> bool) -> Option<Point> {
        let [x, y] = cell_of(point);
        let around = (-reach..=reach)
            .flat_map(|dy| (-reach..=reach).map(move |dx| [x.saturating_add(dx), y.saturating_add(dy)]));
        let gap = |other: &Point| (other[0] - point[0]).powi(2) + (other[1] - point[1]).powi(2);
        let open = around.filter(|cell| self.is_open(*cell)).map(centre).filter(|other| fits(*other));
        open.min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// The walls as rectangles, each from its least corner to its greatest.
    pub fn rectangles(&self) -> Vec<[Cell; 2]> {
        let (mut all, mut above) = (Vec::<[Cell; 2]>::new(), std::collections::BTreeMap::new());
        for y in 0..self.height {
            let (mut here, mut x) = (std::collections::BTreeMap::new(), 0);
            while x < self.width {
                let end = (x..self.width).find(|x| self.is_open([*x, y])).unwrap_or(self.width);
                if end > x {
                    let index = above.get(&(x, end)).copied().unwrap_or_else(|| {
                        all.push([[x, y], [end, y]]);
                        all.len() - 1
                    });
                    all[index][1][1] = y + 1;
                    here.insert((x, end), index);
                }
                x = end + 1;
            }
            above = here;
        }
        all
    }
}
