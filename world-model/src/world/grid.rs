//! Points filed by the cube of space that they lie in.

use super::tile::Tile;
use crate::base::{Column, EntityId, EntitySet, Pos, Shared, SharedMap};

/// The size of the cubes that have a tile each, and that can be watched for movement.
pub(super) const REGION: f64 = 64.0;

pub(super) type Region = [i64; 3];

#[derive(Clone, Default)]
pub(super) struct Grid {
    tiles: SharedMap<Region, Shared<Tile>>,
    /// Each entity's seat in its tile.
    seats: Column<u32>,
    /// The corners of a box around every region ever used. It spares a flat world the lookups above and below it.
    bounds: Option<(Region, Region)>,
}

/// A point as seen from the middle of a region.
#[inline]
fn from_middle(Pos(point): Pos, region: Region) -> Pos {
    Pos([0, 1, 2].map(|axis| point[axis] - region[axis] as f64 * REGION))
}

/// The corners of the cells of `size` that a ball touches, with a margin for rounding.
#[inline]
pub(super) fn cover(centre: Pos, radius: f64, size: f64) -> (Region, Region) {
    let reach = radius * (1.0 + 1e-9) + 1e-3;
    (centre.cell(size, -reach), centre.cell(size, reach))
}

#[inline]
pub(super) fn volume((low, high): (Region, Region)) -> f64 {
    (0..3).map(|axis| (high[axis] - low[axis] + 1).max(0) as f64).product()
}

pub(super) fn cells((low, high): (Region, Region)) -> impl Iterator<Item = Region> {
    (low[0]..=high[0])
        .flat_map(move |x| (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z])))
}

impl Grid {
    pub(super) fn forget(&mut self, entity: EntityId, known: &EntitySet) {
        self.seats.forget(entity, known);
    }

    /// How many regions have anyone in them.
    pub fn regions(&self) -> usize {
        self.tiles.len()
    }

    pub fn has_anyone_in(&self, region: Region) -> bool {
        self.tiles.contains_key(&region)
    }

    /// Moves an entity's point. `None` stands for not being in this grid.
    pub fn shift(&mut self, entity: EntityId, from: Option<Pos>, to: Option<Pos>) {
        let [left, entered] = [from, to].map(|pos| pos.map(|pos| pos.cell(REGION, 0.0)));
        if let Some(region) = left.filter(|_| left != entered) {
            self.leave(region, entity);
        }
        if let Some((region, pos)) = entered.zip(to) {
            self.enter(region, entity, pos, left == entered);
        }
    }

    /// `stays` says that the entity is in this region already.
    fn enter(&mut self, region: Region, entity: EntityId, pos: Pos, stays: bool) {
        let tile = Shared::make_mut(self.tiles.or_default(region));
        if !stays {
            self.seats.set(entity, tile.len() as u32);
            let (low, high) = self.bounds.unwrap_or((region, region));
            self.bounds = Some(([0, 1, 2].map(|i| low[i].min(region[i])), [0, 1, 2].map(|i| high[i].max(region[i]))));
        }
        tile.put(*self.seats.get(entity) as usize, entity, from_middle(pos, region).0.map(|axis| axis as f32));
    }

    fn leave(&mut self, region: Region, entity: EntityId) {
        let (tile, seat) = (Shared::make_mut(self.tiles.or_default(region)), *self.seats.get(entity));
        if let Some(moved) = tile.vacate(seat as usize) {
            self.seats.set(moved, seat);
        } else if tile.len() == 0 {
            self.tiles.remove(&region);
        }
    }

    /// As `Tile::each_near`, over all tiles and in an order on which nothing may depend.
    #[inline]
    pub fn each_near(&self, centre: Pos, radius: f64, mut visit: impl FnMut(EntityId, bool)) {
        let Some((least, most)) = self.bounds.filter(|_| !self.tiles.is_empty()) else { return };
        let (low, high) = cover(centre, radius, REGION);
        let (low, high) = ([0, 1, 2].map(|i| low[i].max(least[i])), [0, 1, 2].map(|i| high[i].min(most[i])));
        let mut search = |region: Region, tile: &Tile| tile.each_near(from_middle(centre, region), radius, &mut visit);
        let lookups = volume((low, high));
        if lookups > self.tiles.len() as f64 {
            return self.tiles.iter().for_each(|(region, tile)| search(*region, tile));
        }
        for x in low[0]..if lookups > 0.0 { high[0] + 1 } else { low[0] } {
            for y in low[1]..high[1] + 1 {
                for z in low[2]..high[2] + 1 {
                    self.tiles.get(&[x, y, z]).into_iter().for_each(|tile| search([x, y, z], tile));
                }
            }
        }
    }
}
