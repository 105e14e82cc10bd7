//! Long ways across a town of blocks, beside the pathfinding crate's A* on the same grid.

use anyhow::{Result, ensure};
use pathfinding::prelude::astar;
use serde_json::json;
use stage::Time;
use world_model::{Pos, Rng};

use crate::local::Local;
use crate::options::Options;
use crate::report::{Report, Table, figure, speed, time};
use crate::timing::{Samples, timed};

/// The side of a plot of land, with its share of the streets.
const PLOT: usize = 16;
const STRAIGHT: i64 = 1_000;
const DIAGONAL: i64 = 1_414;

type Cell = (i64, i64);

/// Most plots have a house of some size, which is hollow and has a door. Some have a fence that closes a street.
fn draw_walls(side: usize, rng: &mut Rng) -> Vec<Vec<bool>> {
    let mut walls = vec![vec![false; side]; side];
    for (left, top) in (0..side).step_by(PLOT).flat_map(|left| (0..side).step_by(PLOT).map(move |top| (left, top))) {
        let (wide, high) = (6 + rng.below(8), 6 + rng.below(8));
        let (x, y) = (left + 1 + rng.below(PLOT - 1 - wide), top + 1 + rng.below(PLOT - 1 - high));
        if rng.chance(0.85) {
            for (dx, dy) in (0..wide).flat_map(|dx| (0..high).map(move |dy| (dx, dy))) {
                walls[y + dy][x + dx] = dx == 0 || dy == 0 || dx == wide - 1 || dy == high - 1;
            }
            walls[y][x + wide / 2] = false;
        }
        if rng.chance(0.25) {
            walls[top][left..left + PLOT].fill(true);
        }
    }
    walls
}

fn plain_search(walls: &[Vec<bool>], from: Cell, to: Cell) -> Option<f64> {
    let is_open = |x: i64, y: i64| walls.get(y as usize).and_then(|row| row.get(x as usize)) == Some(&false);
    let moves = |&(x, y): &Cell| {
        let steps = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)].into_iter();
        let open = steps.filter(move |(dx, dy)| is_open(x + dx, y + dy) && is_open(x + dx, y) && is_open(x, y + dy));
        open.map(move |(dx, dy)| ((x + dx, y + dy), if dx * dy == 0 { STRAIGHT } else { DIAGONAL }))
    };
    let left = |&(x, y): &Cell| {
        let (dx, dy) = ((x - to.0).abs(), (y - to.1).abs());
        DIAGONAL * dx.min(dy) + STRAIGHT * (dx - dy).abs()
    };
    astar(&from, moves, left, |cell| *cell == to).map(|(_, length)| length as f64 / STRAIGHT as f64)
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (side, mut rng) = (options.either(512, 96), Rng::new(options.seed));
    let walls = draw_walls(side, &mut rng);
    let rows: Vec<String> =
        walls.iter().map(|row| row.iter().map(|wall| if *wall { '#' } else { '.' }).collect()).collect();
    let (world, posting) = Local::new(options, "ways", Time::ZERO, json!({"ground": {"town": {"grid": rows}}}))?;
    let ground = &world.0.world().schema().ground;
    let [mut ours, mut theirs, mut ratios] = [(); 3].map(|()| Samples::default());
    while ours.0.len() < options.either(300, 20) {
        let ends = [(); 2].map(|()| (rng.below(side) as i64, rng.below(side) as i64));
        let [from, to] = ends.map(|(x, y)| Pos([x as f64 + 0.5, y as f64 + 0.5, 0.0]));
        if ends.iter().any(|(x, y)| walls[*y as usize][*x as usize]) || from.dist(to) < side as f64 / 2.0 {
            continue;
        }
        let (way, seconds) = timed(|| Ok(ground.way(from, to, &mut 0)))?;
        let (shortest, peer_seconds) = timed(|| Ok(plain_search(&walls, ends[0], ends[1])))?;
        ensure!(way.is_some() == shortest.is_some(), "only one of the two finds a way for {ends:?}");
        let Some((way, shortest)) = way.zip(shortest) else { continue };
        let legs = || [from].into_iter().chain(way.iter().copied()).zip(way.iter().copied());
        let mut points = legs().flat_map(|(a, b)| (0..=5_000).map(move |step| a.towards(b, f64::from(step) / 5e3)));
        ensure!(points.all(|Pos([x, y, _])| !walls[y as usize][x as usize]), "the way for {ends:?} crosses a wall");
        ratios.0.push(legs().map(|(a, b)| a.dist(b)).sum::<f64>() / shortest);
        ours.0.push(seconds);
        theirs.0.push(peer_seconds);
    }
    ensure!(ratios.percentile(100) <= 1.05, "a way is {} times the shortest", ratios.percentile(100));
    let mut table = Table::new(&["", "mean", "worst", "length", "posting the ground"]);
    table.row([
        "Callboard".into(),
        time(ours.mean()),
        time(ours.percentile(100)),
        figure(ratios.mean()),
        time(posting),
    ]);
    table.row(["A*".into(), time(theirs.mean()), time(theirs.percentile(100)), figure(1.0), String::new()]);
    table.print(&format!("Ways on {side} by {side} cells"));
    let ratio = theirs.mean() / ours.mean();
    report.aim(
        &format!("a long way on {side} by {side} cells"),
        "A* on the grid",
        "10× faster",
        &speed(ratio),
        ratio >= 10.0,
    );
    Ok(())
}
