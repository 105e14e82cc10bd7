//! Positions, and the grids that answer "who is near this point" and "which places hold it".

use std::hash::Hash;

use super::store::Part;
use super::undo::Undo;
use super::{Aspect, Reads, Topic, World};
use crate::base::{Column, EntityId, EntitySet, Pos, SharedMap};

const CELL: f64 = 16.0;
/// The size of the cubes that can be watched for movement.
const REGION: f64 = 64.0;
/// A watcher of more regions than this hears of every move instead.
const MOST_REGIONS: f64 = 64.0;

#[derive(Clone, Default)]
pub(super) struct Space {
    positions: Column<Option<Pos>>,
    placed: EntitySet,
    cells: SharedMap<[i64; 3], Vec<EntityId>>,
    /// The corners of a box around every cell ever used. It spares a flat world the lookups above and below it.
    bounds: Option<([i64; 3], [i64; 3])>,
    /// Entities with a radius, each in the few cells that it touches at the level that suits its size.
    areas: SharedMap<(i32, [i64; 3]), Vec<EntityId>>,
    levels: i32,
}

fn enrol<K: Hash + Eq + Clone>(grid: &mut SharedMap<K, Vec<EntityId>>, key: K, entity: EntityId, present: bool) {
    let members = grid.entry(key.clone()).or_default();
    match (members.binary_search(&entity), present) {
        (Err(at), true) => members.insert(at, entity),
        (Ok(at), false) => drop(members.remove(at)),
        _ => {}
    }
    if members.is_empty() {
        grid.remove(&key);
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
            enrol(&mut self.space.cells, cell, entity, false);
        }
        if let Some(cell) = entered.filter(|_| left != entered) {
            enrol(&mut self.space.cells, cell, entity, true);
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
            enrol(&mut self.space.areas, (level, cell), entity, present);
        }
    }

    /// Offers `visit` every entity within `radius` of `centre`, in an order on which nothing may depend.
    pub fn each_within(&self, centre: Pos, radius: f64, mut visit: impl FnMut(EntityId)) {
        let Some((least, most)) = self.space.bounds.filter(|_| radius >= 0.0) else { return };
        let (low, high) = cover(centre, radius, CELL);
        let corners = ([0, 1, 2].map(|i| low[i].max(least[i])), [0, 1, 2].map(|i| high[i].min(most[i])));
        let mut offer = |entity| {
            if self.pos(entity).is_some_and(|pos| pos.dist(centre) <= radius) {
                visit(entity);
            }
        };
        match volume(corners) {
            0.0 => {}
            // A lookup costs about as much as four distances.
            lookups if lookups * 4.0 > self.space.placed.len() as f64 => self.space.placed.iter().for_each(offer),
            _ => {
                for members in cells(corners).filter_map(|cell| self.space.cells.get(&cell)) {
                    members.iter().for_each(|entity| offer(*entity));
                }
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
