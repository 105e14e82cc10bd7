//! Positions, and the grids that answer "who is near this point" and "which places hold it".

use std::sync::Arc;

use super::store::Part;
use super::undo::Undo;
use super::{Aspect, Reads, Topic, World};
use crate::base::{Column, EntityId, EntitySet, Pos, SharedMap};

const CELL: f64 = 16.0;
/// The size of the cubes that can be watched for movement.
const REGION: f64 = 64.0;
/// A watcher of more regions than this hears of every move instead.
const MOST_REGIONS: f64 = 64.0;

/// How many cells a tile has along x, and along y.
const SIDE: i64 = 4;

/// Who is where in each cell, in creation order.
type Tile = [Vec<(EntityId, Pos)>; (SIDE * SIDE) as usize];

#[derive(Clone, Default)]
pub(super) struct Space {
    positions: Column<Option<Pos>>,
    placed: EntitySet,
    /// Cells come in flat tiles, so that one lookup serves a neighbourhood.
    tiles: SharedMap<[i64; 3], Arc<Tile>>,
    /// The corners of a box around every cell ever used. It spares a flat world the lookups above and below it.
    bounds: Option<([i64; 3], [i64; 3])>,
    /// Entities with a radius, each in the few cells that it touches at the level that suits its size.
    areas: SharedMap<(i32, [i64; 3]), Vec<EntityId>>,
    levels: i32,
}

/// A cell's tile, and its place there.
fn tile_of([x, y, z]: [i64; 3]) -> ([i64; 3], usize) {
    ([x.div_euclid(SIDE), y.div_euclid(SIDE), z], (x.rem_euclid(SIDE) * SIDE + y.rem_euclid(SIDE)) as usize)
}

impl Space {
    /// Notes where in a cell an entity is, or that it is no longer there.
    fn enrol(&mut self, cell: [i64; 3], entity: EntityId, pos: Option<Pos>) {
        let (key, place) = tile_of(cell);
        let tile = Arc::make_mut(self.tiles.entry(key).or_default());
        match (tile[place].binary_search_by_key(&entity, |(member, _)| *member), pos) {
            (Ok(at), Some(pos)) => tile[place][at].1 = pos,
            (Err(at), Some(pos)) => tile[place].insert(at, (entity, pos)),
            (Ok(at), None) => _ = tile[place].remove(at),
            (Err(_), None) => {}
        }
        if pos.is_none() && tile.iter().all(Vec::is_empty) {
            self.tiles.remove(&key);
        }
    }
}

/// The corners of the cells of `size` that a ball touches, with a margin for rounding.
fn cover(centre: Pos, radius: f64, size: f64) -> ([i64; 3], [i64; 3]) {
    let reach = radius * (1.0 + 1e-9) + 1e-3;
    (centre.cell(size, -reach), centre.cell(size, reach))
}

fn volume((low, high): ([i64; 3], [i64; 3])) -> f64 {
    (0..3).map(|axis| (high[axis] - low[axis] + 1).max(0) as f64).product()
}

fn cells((low, high): ([i64; 3], [i64; 3])) -> impl Iterator<Item = [i64; 3]> {
    (low[0]..=high[0])
        .flat_map(move |x| (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z])))
}

fn area_cell_size(level: i32) -> f64 {
    libm::ldexp(2.0 * CELL, 2 * level)
}

impl World {
    #[inline]
    pub fn pos(&self, entity: EntityId) -> Option<Pos> {
        *self.space.positions.get(entity)
    }

    /// Infinite if either has no position.
    #[inline]
    pub fn dist(&self, a: EntityId, b: EntityId) -> f64 {
        self.pos(a).zip(self.pos(b)).map_or(f64::INFINITY, |(a, b)| a.dist(b))
    }

    #[inline]
    pub fn inside(&self, entity: EntityId, place: EntityId) -> bool {
        self.dist(entity, place) <= self.profile(place).radius
    }

    /// The entities that have a position.
    pub fn placed(&self) -> &EntitySet {
        &self.space.placed
    }

    pub fn set_pos(&mut self, entity: EntityId, pos: Option<Pos>) {
        let (before, pos) = (self.pos(entity), pos.map(|pos| Pos(pos.0.map(|coordinate| coordinate + 0.0))));
        if before == pos || !self.exists(entity) {
            return;
        }
        self.index_area(entity, false);
        self.space.positions.set(entity, pos);
        self.space.placed.set(entity, pos.is_some());
        self.index_area(entity, true);
        let [left, entered] = [before, pos].map(|pos| pos.map(|pos| pos.cell(CELL, 0.0)));
        if let Some(cell) = left.filter(|_| left != entered) {
            self.space.enrol(cell, entity, None);
        }
        if let Some(cell) = entered {
            self.space.enrol(cell, entity, pos);
            let (low, high) = self.space.bounds.unwrap_or((cell, cell));
            self.space.bounds = Some(([0, 1, 2].map(|i| low[i].min(cell[i])), [0, 1, 2].map(|i| high[i].max(cell[i]))));
        }
        let [left, entered] = [before, pos].map(|pos| pos.map(|pos| Topic::region(pos.cell(REGION, 0.0))));
        self.journal.topics.extend(left.filter(|_| left != entered).into_iter().chain(entered));
        self.dirty.mark(entity, Part::Pos);
        self.touch(entity, Aspect::POS);
        self.touch_global(Aspect::POS);
        self.remember(|| Undo::Pos(entity, before));
    }

    pub(super) fn index_area(&mut self, entity: EntityId, present: bool) {
        let radius = self.profile(entity).radius;
        let Some(pos) = self.pos(entity).filter(|_| radius > 0.0) else { return };
        let level = (0..32).find(|level| 2.0 * radius <= area_cell_size(*level)).unwrap_or(32);
        self.space.levels = self.space.levels.max(level + 1);
        for cell in cells(cover(pos, radius, area_cell_size(level))) {
            let areas = self.space.areas.entry((level, cell)).or_default();
            areas.retain(|area| *area != entity);
            areas.extend(present.then_some(entity));
            if areas.is_empty() {
                self.space.areas.remove(&(level, cell));
            }
        }
    }

    /// Offers `visit` every entity within `radius` of `centre`, in an order on which nothing may depend.
    pub fn each_within(&self, centre: Pos, radius: f64, mut visit: impl FnMut(EntityId)) {
        let Some((least, most)) = self.space.bounds.filter(|_| radius >= 0.0) else { return };
        let (low, high) = cover(centre, radius, CELL);
        let (low, high) = ([0, 1, 2].map(|i| low[i].max(least[i])), [0, 1, 2].map(|i| high[i].min(most[i])));
        let mut search = |key: [i64; 3], tile: &Tile| {
            let span =
                |axis: usize| (low[axis] - key[axis] * SIDE).max(0)..=(high[axis] - key[axis] * SIDE).min(SIDE - 1);
            for (x, y) in span(0).flat_map(|x| span(1).map(move |y| (x, y))) {
                let members = tile[(x * SIDE + y) as usize].iter();
                members.filter(|(_, pos)| pos.dist(centre) <= radius).for_each(|(entity, _)| visit(*entity));
            }
        };
        let (tiles, corners) = (&self.space.tiles, (tile_of(low).0, tile_of(high).0));
        match volume(corners) {
            0.0 => {}
            lookups if lookups > tiles.len() as f64 => tiles.iter().for_each(|(key, tile)| search(*key, tile)),
            _ => {
                cells(corners).filter_map(|key| Some((key, tiles.get(&key)?))).for_each(|(key, tile)| search(key, tile))
            }
        }
    }

    /// In creation order, every entity within `radius` of `centre`.
    pub fn within(&self, centre: Pos, radius: f64) -> Vec<EntityId> {
        let mut found = Vec::new();
        self.each_within(centre, radius, |entity| found.push(entity));
        found.sort_unstable();
        found
    }

    /// In creation order, every entity with a radius above 0 that holds this point.
    pub fn enclosing(&self, point: Pos) -> Vec<EntityId> {
        let lists = (0..self.space.levels)
            .filter_map(|level| self.space.areas.get(&(level, point.cell(area_cell_size(level), 0.0))));
        let holds = |area: &EntityId| self.pos(*area).is_some_and(|pos| pos.dist(point) <= self.profile(*area).radius);
        let mut found: Vec<_> = lists.flatten().copied().filter(holds).collect();
        found.sort_unstable();
        found
    }
}

impl Reads {
    /// Notes a dependence on who is within `radius` of `centre`.
    pub fn add_ball(&mut self, centre: Pos, radius: f64) {
        let corners = cover(centre, radius.max(0.0), REGION);
        if volume(corners) > MOST_REGIONS {
            self.add(Topic::global(Aspect::POS));
        } else {
            cells(corners).for_each(|cell| self.add(Topic::region(cell)));
        }
    }
}
