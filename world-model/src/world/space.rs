//! Positions, and the grids that answer "who is near this point" and "which places hold it".

use super::store::Part;
use super::tile::Tile;
use super::undo::Undo;
use super::{Aspect, Reads, Topic, World};
use crate::base::{Column, EntityId, EntitySet, Pos, Shared, SharedMap};

/// The size of the cubes that have a tile each, and that can be watched for movement.
const REGION: f64 = 64.0;
/// A watcher of more regions than this hears of every move instead.
const MOST_REGIONS: f64 = 64.0;

#[derive(Clone, Default)]
pub(super) struct Space {
    positions: Column<Option<Pos>>,
    placed: EntitySet,
    tiles: SharedMap<[i64; 3], Shared<Tile>>,
    /// Each entity's seat in its tile.
    seats: Column<u32>,
    /// The corners of a box around every region ever used. It spares a flat world the lookups above and below it.
    bounds: Option<([i64; 3], [i64; 3])>,
    /// Entities with a radius, each in the few cells that it touches at the level that suits its size.
    areas: SharedMap<(i32, [i64; 3]), Vec<EntityId>>,
    levels: i32,
}

/// A point as seen from the middle of a region.
#[inline]
fn from_middle(Pos(point): Pos, region: [i64; 3]) -> Pos {
    Pos([0, 1, 2].map(|axis| point[axis] - region[axis] as f64 * REGION))
}

impl Space {
    /// `stays` says that the entity is in this region already.
    fn enter(&mut self, region: [i64; 3], entity: EntityId, pos: Pos, stays: bool) {
        let tile = Shared::make_mut(self.tiles.entry(region).or_default());
        if !stays {
            self.seats.set(entity, tile.len() as u32);
            let (low, high) = self.bounds.unwrap_or((region, region));
            self.bounds = Some(([0, 1, 2].map(|i| low[i].min(region[i])), [0, 1, 2].map(|i| high[i].max(region[i]))));
        }
        tile.put(*self.seats.get(entity) as usize, entity, from_middle(pos, region).0.map(|axis| axis as f32));
    }

    fn leave(&mut self, region: [i64; 3], entity: EntityId) {
        let (tile, seat) = (Shared::make_mut(self.tiles.entry(region).or_default()), *self.seats.get(entity));
        if let Some(moved) = tile.vacate(seat as usize) {
            self.seats.set(moved, seat);
        } else if tile.len() == 0 {
            self.tiles.remove(&region);
        }
    }
}

/// The corners of the cells of `size` that a ball touches, with a margin for rounding.
#[inline]
fn cover(centre: Pos, radius: f64, size: f64) -> ([i64; 3], [i64; 3]) {
    let reach = radius * (1.0 + 1e-9) + 1e-3;
    (centre.cell(size, -reach), centre.cell(size, reach))
}

#[inline]
fn volume((low, high): ([i64; 3], [i64; 3])) -> f64 {
    (0..3).map(|axis| (high[axis] - low[axis] + 1).max(0) as f64).product()
}

fn cells((low, high): ([i64; 3], [i64; 3])) -> impl Iterator<Item = [i64; 3]> {
    (low[0]..=high[0])
        .flat_map(move |x| (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z])))
}

fn area_cell_size(level: i32) -> f64 {
    libm::ldexp(REGION / 2.0, 2 * level)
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
        let [left, entered] = [before, pos].map(|pos| pos.map(|pos| pos.cell(REGION, 0.0)));
        if let Some(region) = left.filter(|_| left != entered) {
            self.space.leave(region, entity);
            self.journal.topics.push(Topic::region(region));
        }
        if let Some((region, pos)) = entered.zip(pos) {
            self.space.enter(region, entity, pos, left == entered);
            self.journal.topics.push(Topic::region(region));
        }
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
        let (low, high) = cover(centre, radius, REGION);
        let (low, high) = ([0, 1, 2].map(|i| low[i].max(least[i])), [0, 1, 2].map(|i| high[i].min(most[i])));
        let mut search = |region: [i64; 3], tile: &Tile| {
            tile.each_near(from_middle(centre, region), radius, |entity, sure| {
                if sure || self.pos(entity).is_some_and(|pos| pos.dist(centre) <= radius) {
                    visit(entity);
                }
            });
        };
        let (tiles, lookups) = (&self.space.tiles, volume((low, high)));
        if lookups > tiles.len() as f64 {
            return tiles.iter().for_each(|(region, tile)| search(*region, tile));
        }
        for x in low[0]..if lookups > 0.0 { high[0] + 1 } else { low[0] } {
            for y in low[1]..high[1] + 1 {
                for z in low[2]..high[2] + 1 {
                    tiles.get(&[x, y, z]).into_iter().for_each(|tile| search([x, y, z], tile));
                }
            }
        }
    }

    /// About how many entities are within `radius` of one, were they evenly spread over the ground that they use.
    pub fn crowding(&self, radius: f64) -> f64 {
        let (placed, ground) = (self.space.placed.len() as f64, REGION * REGION);
        (placed * std::f64::consts::PI * radius * radius / (ground * self.space.tiles.len().max(1) as f64)).min(placed)
    }

    /// In creation order, every entity within `radius` of `centre`.
    pub fn within(&self, centre: Pos, radius: f64) -> Vec<EntityId> {
        let mut found = Vec::new();
        self.each_within(centre, radius, |entity| found.push(entity));
        found.sort_unstable();
        found
    }

    /// Offers `visit` every entity with a radius above 0 that holds this point, in an order on which nothing may depend.
    pub fn each_enclosing(&self, point: Pos, mut visit: impl FnMut(EntityId)) {
        for level in 0..self.space.levels {
            for &area in self.space.areas.get(&(level, point.cell(area_cell_size(level), 0.0))).into_iter().flatten() {
                if self.pos(area).is_some_and(|pos| pos.dist(point) <= self.profile(area).radius) {
                    visit(area);
                }
            }
        }
    }

    /// The same, in creation order.
    pub fn enclosing(&self, point: Pos) -> Vec<EntityId> {
        let mut found = Vec::new();
        self.each_enclosing(point, |area| found.push(area));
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
