//! Ways on seeded grids, against a flood fill and Dijkstra's search over the cells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use world_model::testing::world;
use world_model::{Pos, Rng};

struct Grid(Vec<Vec<bool>>);

impl Grid {
    fn draw(rng: &mut Rng) -> Self {
        let (width, height, share) = (4 + rng.below(40), 4 + rng.below(40), rng.unit() * 0.35);
        let mut walls: Vec<Vec<_>> = (0..height).map(|_| (0..width).map(|_| rng.chance(share)).collect()).collect();
        for _ in 0..rng.below(6) {
            let (x, y, wide, high) = (rng.below(width), rng.below(height), 1 + rng.below(12), 1 + rng.below(12));
            walls
                .iter_mut()
                .skip(y)
                .take(high)
                .flat_map(|row| row.iter_mut().skip(x).take(wide))
                .for_each(|wall| *wall = true);
        }
        Self(walls)
    }

    fn is_open(&self, x: i64, y: i64) -> bool {
        self.0.get(y as usize).and_then(|row| row.get(x as usize)) == Some(&false)
    }

    /// In millionths of a cell, by straight and diagonal moves that cut no corner.
    fn shortest(&self, from: [i64; 2], to: [i64; 2]) -> Option<f64> {
        let (mut open, mut seen) = (BinaryHeap::from([(Reverse(0), from)]), std::collections::HashSet::new());
        while let Some((Reverse(length), [x, y])) = open.pop() {
            if [x, y] == to {
                return Some(length as f64 / 1e6);
            }
            for (dx, dy) in (0..if seen.insert([x, y]) { 9 } else { 0 }).map(|n| (n % 3 - 1, n / 3 - 1)) {
                if self.is_open(x + dx, y + dy) && self.is_open(x + dx, y) && self.is_open(x, y + dy) {
                    open.push((
                        Reverse(length + if dx * dy == 0 { 1_000_000_i64 } else { 1_414_214 }),
                        [x + dx, y + dy],
                    ));
                }
            }
        }
        None
    }

    /// Every point has open ground all round it, so that the line does not even touch a wall.
    fn is_clear(&self, a: Pos, b: Pos) -> bool {
        let steps = (a.dist(b) * 200.0) as u32 + 1;
        (0..=steps).map(|step| a.towards(b, f64::from(step) / f64::from(steps))).all(|Pos([x, y, _])| {
            [[-1e-6, -1e-6], [-1e-6, 1e-6], [1e-6, -1e-6], [1e-6, 1e-6]]
                .iter()
                .all(|[dx, dy]| self.is_open((x + dx).floor() as i64, (y + dy).floor() as i64))
        })
    }
}

#[test]
fn a_way_exists_when_a_flood_fill_says_so_crosses_no_wall_and_is_short() {
    let (mut found, mut refused) = (0, 0);
    for seed in 0..150 {
        let rng = &mut Rng::new(seed);
        let grid = Grid::draw(rng);
        let rows: Vec<String> =
            grid.0.iter().map(|row| row.iter().map(|wall| if *wall { '#' } else { '.' }).collect()).collect();
        let world = world(&format!("ground: {{g: {{grid: {rows:?}}}}}"));
        let cells: Vec<_> = (0..44 * 44).map(|n| [n % 44, n / 44]).filter(|[x, y]| grid.is_open(*x, *y)).collect();
        for pair in 0..cells.len().min(10) {
            let ends = [*rng.pick(&cells), *rng.pick(&cells)];
            let mut within = || if pair % 2 == 0 { 0.5 } else { 0.05 + 0.9 * rng.unit() };
            let [from, to] = ends.map(|[x, y]| Pos([x as f64 + within(), y as f64 + within(), 0.0]));
            let (way, shortest) = (world.schema().ground.way(from, to, &mut 0), grid.shortest(ends[0], ends[1]));
            let case = format!("seed {seed}, {from:?} to {to:?}: {way:?}");
            assert_eq!(way.is_some(), shortest.is_some(), "{case}");
            let Some((way, shortest)) = way.zip(shortest) else {
                refused += 1;
                continue;
            };
            let legs = || [from].into_iter().chain(way.iter().copied()).zip(way.iter().copied());
            assert!(way.last() == Some(&to) && legs().all(|(a, b)| grid.is_clear(a, b)), "{case}");
            let off_centre = if pair % 2 == 0 { 0.0 } else { 1.3 };
            assert!(legs().map(|(a, b)| a.dist(b)).sum::<f64>() <= 1.05 * shortest + off_centre, "{case}");
            found += 1;
        }
    }
    assert!(found > 500 && refused > 50, "{found} found, {refused} refused");
}
