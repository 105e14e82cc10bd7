//! Points filed by the cube of space that they lie in.

use super::tile::Tile;
use crate::base::{Column, EntityId, EntitySet, Pos, Shared, SharedMap};

/// The size of the cubes that have a tile each, and that can be watched for movement.
pub(super) const REGION: f64 = 64.0;

pub(super) type Region = [i64; 3];

/// The tiles of four regions by four, at one height. Neighbours are mostly wanted together, and few patches make a small map.
type Patch = [Option<Tile>; 16];

/// A tile's first so many seats are quicker to look through than to keep a note of.
const SEARCHED_SEATS: usize = 128;

#[derive(Clone, Default)]
pub(super) struct Grid {
    patches: SharedMap<Region, Shared<Patch>>,
    /// How many tiles they have.
    regions: usize,
    /// Each entity's seat in its tile, unless that is one of those that are searched.
    seats: Column<u32>,
    /// The corners of a box around every region ever used. It spares a flat world the lookups above and below it.
    bounds: Option<(Region, Region)>,
}

/// The key of a region's patch, and its place there.
#[inline]
fn in_patch([x, y, z]: Region) -> (Region, usize) {
    ([x >> 2, y >> 2, z], (((x & 3) << 2) | (y & 3)) as usize)
}

fn seat_of(tile: &Tile, seats: &Column<u32>, entity: EntityId) -> usize {
    tile.seat_of(entity, SEARCHED_SEATS).unwrap_or_else(|| *seats.get(entity) as usize)
}

fn note_seat(seats: &mut Column<u32>, entity: EntityId, seat: usize) {
    if seat >= SEARCHED_SEATS {
        seats.set(entity, seat as u32);
    }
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
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.seats.forget(departed, known);
    }

    /// How many regions have anyone in them.
    pub fn regions(&self) -> usize {
        self.regions
    }

    #[inline]
    fn tile(&self, region: Region) -> Option<&Tile> {
        let (key, place) = in_patch(region);
        self.patches.get(&key)?[place].as_ref()
    }

    pub fn has_anyone_in(&self, region: Region) -> bool {
        self.tile(region).is_some()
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
        let (key, place) = in_patch(region);
        let tile = Shared::make_mut(self.patches.or_default(key))[place].get_or_insert_default();
        if tile.len() == 0 {
            self.regions += 1;
            let (low, high) = self.bounds.unwrap_or((region, region));
            self.bounds = Some(([0, 1, 2].map(|i| low[i].min(region[i])), [0, 1, 2].map(|i| high[i].max(region[i]))));
        }
        let seat = if stays { seat_of(tile, &self.seats, entity) } else { tile.len() };
        if !stays {
            note_seat(&mut self.seats, entity, seat);
        }
        tile.put(seat, entity, from_middle(pos, region).0.map(|axis| axis as f32));
    }

    fn leave(&mut self, region: Region, entity: EntityId) {
        let (key, place) = in_patch(region);
        let patch = Shared::make_mut(self.patches.or_default(key));
        if let Some(tile) = patch[place].as_mut().filter(|tile| tile.len() > 1) {
            let seat = seat_of(tile, &self.seats, entity);
            return note_seat(&mut self.seats, tile.vacate(seat), seat);
        }
        (patch[place], self.regions) = (None, self.regions - 1);
        if patch.iter().all(Option::is_none) {
            self.patches.remove(&key);
        }
    }

    /// As `Tile::each_near`, over all tiles and in an order on which nothing may depend.
    #[inline]
    pub fn each_near(&self, centre: Pos, radius: f64, mut visit: impl FnMut(EntityId, bool)) {
        let Some((least, most)) = self.bounds.filter(|_| self.regions > 0) else { return };
        let (low, high) = cover(centre, radius, REGION);
        let (low, high) = ([0, 1, 2].map(|i| low[i].max(least[i])), [0, 1, 2].map(|i| high[i].min(most[i])));
        let mut search = |region: Region, tile: &Tile| tile.each_near(from_middle(centre, region), radius, &mut visit);
        let lookups = volume((low, high));
        if lookups > self.regions as f64 {
            for ([x, y, z], patch) in self.patches.iter() {
                let tiles = (0..).zip(patch.iter()).filter_map(|(place, tile)| Some((place, tile.as_ref()?)));
                tiles.for_each(|(place, tile)| search([4 * x + place / 4, 4 * y + place % 4, *z], tile));
            }
            return;
        }
        for x in low[0]..if lookups > 0.0 { high[0] + 1 } else { low[0] } {
            for y in low[1]..high[1] + 1 {
                for z in low[2]..high[2] + 1 {
                    self.tile([x, y, z]).into_iter().for_each(|tile| search([x, y, z], tile));
                }
            }
        }
    }
}
