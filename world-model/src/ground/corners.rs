//! The shortest way between two cells, by a graph of the cells at the outer corners of walls (a subgoal graph).
//!
//! A way turns only at such corners, so a search visits a few of them where plain A* would visit every cell between.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cells::{Cell, Cells};
use crate::base::job;

const NONE: u32 = u32::MAX;
const STRAIGHT: [Cell; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const DIAGONAL: [Cell; 4] = [[1, 1], [1, -1], [-1, 1], [-1, -1]];

fn moved([x, y]: Cell, [dx, dy]: Cell, steps: i32) -> Cell {
    [x + dx * steps, y + dy * steps]
}

/// In thousandths of a cell, by straight and diagonal steps.
fn distance(a: Cell, b: Cell) -> u64 {
    let (x, y) = (u64::from(a[0].abs_diff(b[0])), u64::from(a[1].abs_diff(b[1])));
    1000 * x.max(y) + 414 * x.min(y)
}

#[derive(Debug)]
pub(super) struct CornerGraph {
    corners: Vec<Cell>,
    edges: Vec<Vec<u32>>,
    /// For each cell: its number among the corners, and that of the connected area which it lies in.
    numbers: Vec<u32>,
    areas: Vec<u32>,
    /// For each cell and straight direction, the steps to the last open cell or the first corner.
    reaches: Vec<[u16; 4]>,
}

impl CornerGraph {
    pub fn new(cells: &Cells) -> Self {
        let all = || (0..cells.height).flat_map(|y| (0..cells.width).map(move |x| [x, y]));
        let turns = |[x, y]: Cell, [dx, dy]: Cell| {
            !cells.is_open([x + dx, y + dy]) && cells.is_open([x + dx, y]) && cells.is_open([x, y + dy])
        };
        let corners: Vec<_> =
            all().filter(|cell| cells.is_open(*cell) && DIAGONAL.iter().any(|way| turns(*cell, *way))).collect();
        let size = (cells.width * cells.height) as usize;
        let (mut numbers, mut reaches) = (vec![NONE; size], vec![[0; 4]; size]);
        let at = |cell| cells.index(cell).unwrap_or_default();
        (0..).zip(&corners).for_each(|(number, corner)| numbers[at(*corner)] = number);
        for (side, way) in STRAIGHT.into_iter().enumerate() {
            for count in 0..size {
                let index = if way[0] + way[1] > 0 { size - 1 - count } else { count };
                let next = moved([index as i32 % cells.width, index as i32 / cells.width], way, 1);
                if cells.is_open(next) {
                    reaches[index][side] = 1 + if numbers[at(next)] == NONE { reaches[at(next)][side] } else { 0 };
                }
            }
        }
        let mut graph = Self { corners, edges: Vec::new(), numbers, areas: areas(cells, all()), reaches };
        graph.edges =
            graph.corners.iter().inspect(|_| job::checkpoint()).map(|corner| graph.in_reach(cells, *corner)).collect();
        graph
    }

    /// The corners that a cell reaches with nothing in the way, and no other corner on the way.
    fn in_reach(&self, cells: &Cells, from: Cell) -> Vec<u32> {
        let mut found = Vec::new();
        let number = |cell| cells.index(cell).map_or(NONE, |index| self.numbers[index]);
        // Takes a corner that is no further than `most`, and gives how far the next row may be searched.
        let look = |cell: Cell, side: usize, most: i32, found: &mut Vec<u32>| {
            let reach = cells.index(cell).map_or(0, |index| i32::from(self.reaches[index][side]));
            let corner = number(moved(cell, STRAIGHT[side], reach));
            let takes = reach > 0 && reach <= most && corner != NONE;
            found.extend(takes.then_some(corner));
            most.min(reach - i32::from(takes))
        };
        let first = [0, 1, 2, 3].map(|side| look(from, side, i32::MAX, &mut found));
        for way in DIAGONAL {
            let sides = [usize::from(way[0] < 0), 2 + usize::from(way[1] < 0)];
            let (mut most, mut cell) = (sides.map(|side| first[side]), from);
            while [[way[0], 0], [0, way[1]], way].iter().all(|step| cells.is_open(moved(cell, *step, 1))) {
                cell = moved(cell, way, 1);
                if number(cell) != NONE {
                    found.push(number(cell));
                    break;
                }
                most = [0, 1].map(|axis| look(cell, sides[axis], most[axis], &mut found));
            }
        }
        found
    }

    pub fn connects(&self, cells: &Cells, a: Cell, b: Cell) -> bool {
        cells.index(a).zip(cells.index(b)).is_some_and(|(a, b)| self.areas[a] == self.areas[b])
    }

    /// The corners on the shortest way between two open cells, if it has any. `work` counts those that were visited.
    pub fn way(&self, cells: &Cells, from: Cell, to: Cell, work: &mut usize) -> Option<Vec<Cell>> {
        let ends = |cell| match cells.index(cell).map(|index| self.numbers[index]) {
            Some(NONE) | None => self.in_reach(cells, cell),
            Some(corner) => vec![corner],
        };
        let mut last = ends(to);
        last.sort_unstable();
        // The length of the best way so far to each corner, and the corner before it.
        let (mut best, mut open) = (vec![(u64::MAX, NONE); self.corners.len()], BinaryHeap::new());
        for corner in ends(from) {
            let (cell, length) = (self.corners[corner as usize], distance(from, self.corners[corner as usize]));
            best[corner as usize].0 = length;
            open.push((Reverse(length + distance(cell, to)), length, corner));
        }
        while let Some((_, length, corner)) = open.pop() {
            if length > best[corner as usize].0 {
                continue;
            }
            *work += 1;
            if last.binary_search(&corner).is_ok() {
                let back =
                    std::iter::successors(Some(corner), |at| Some(best[*at as usize].1).filter(|at| *at != NONE));
                let mut way: Vec<_> = back.map(|corner| self.corners[corner as usize]).collect();
                way.reverse();
                return Some(way);
            }
            let here = self.corners[corner as usize];
            for &next in &self.edges[corner as usize] {
                let there = self.corners[next as usize];
                let further = length + distance(here, there);
                if further < best[next as usize].0 {
                    best[next as usize] = (further, corner);
                    open.push((Reverse(further + distance(there, to)), further, next));
                }
            }
        }
        None
    }
}

/// Numbers the connected areas, so that a way which does not exist costs no search.
fn areas(cells: &Cells, all: impl Iterator<Item = Cell>) -> Vec<u32> {
    let (mut areas, mut waiting) = (vec![NONE; (cells.width * cells.height) as usize], Vec::new());
    for (number, seed) in (0..).zip(all) {
        waiting.push(seed);
        while let Some(cell) = waiting.pop() {
            if let Some(index) = cells.index(cell).filter(|index| areas[*index] == NONE && cells.is_open(cell)) {
                areas[index] = number;
                waiting.extend(STRAIGHT.map(|way| moved(cell, way, 1)));
            }
        }
    }
    areas
}
