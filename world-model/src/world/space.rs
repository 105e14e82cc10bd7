//! Positions, and the indexes that answer "who is near this point" and "which places hold it".
//!
//! A walker's position is computed when it is read. The indexes have him at a point that is at most `STRAY` from it.

use super::dirty::RecordPart;
use super::grid::{Grid, REGION, Region, cells, cover, volume};
use super::undo::Undo;
use super::{Aspect, Reads, Topic, World};
use crate::base::{Column, DueTimes, EntityId, EntitySet, NarrowColumn, Pos, SharedMap, Stretch, Time};

/// A watcher of more regions than this hears of every move instead.
const MOST_REGIONS: f64 = 64.0;
/// A walker is indexed again after each piece of his stretch of this length.
const PIECE: f64 = 30.0;
/// Half a piece, and a margin for rounding.
const STRAY: f64 = PIECE / 2.0 + 1.0;
/// One whose stretch is shorter than this, as a steered NPC's is, strays no further. He has a grid of his own.
const SHORT_STRETCH: f64 = 0.75;

#[derive(Clone)]
struct Walker {
    stretch: Stretch,
    /// Where the indexes have him, and until when.
    indexed: (Pos, Time),
}

#[derive(Clone, Default)]
pub(super) struct Space {
    /// For a walker, where his stretch began.
    positions: Column<Option<Pos>>,
    placed: EntitySet,
    walkers: NarrowColumn<Option<Walker>>,
    /// When the piece ends for which each walker is indexed.
    pub(super) pieces: DueTimes,
    walking: EntitySet,
    standing_grid: Grid,
    walking_grid: Grid,
    stepping_grid: Grid,
    /// Entities with a radius, each in the few cells that it touches at the level that suits its size.
    areas: SharedMap<(i32, Region), Vec<EntityId>>,
    levels: i32,
}

impl Space {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.positions.forget(departed, known);
        self.walkers.forget(departed, known);
        self.standing_grid.forget(departed, known);
        self.walking_grid.forget(departed, known);
        self.stepping_grid.forget(departed, known);
    }
}

fn area_cell_size(level: i32) -> f64 {
    libm::ldexp(REGION / 2.0, 2 * level)
}

impl World {
    /// Where an entity is now. A walker is at the point that he has reached.
    #[inline]
    pub fn pos(&self, entity: EntityId) -> Option<Pos> {
        match self.stretch(entity) {
            Some(stretch) => Some(stretch.at(self.now)),
            None => *self.space.positions.get(entity),
        }
    }

    /// The stretch that an entity is walking.
    #[inline]
    pub fn stretch(&self, entity: EntityId) -> Option<&Stretch> {
        self.walker(entity).map(|walker| &walker.stretch)
    }

    #[inline]
    fn walker(&self, entity: EntityId) -> Option<&Walker> {
        if self.space.walking.contains(entity) { self.space.walkers.get(entity).as_ref() } else { None }
    }

    pub fn anyone_walks(&self) -> bool {
        !self.space.walking.is_empty()
    }

    /// What is stored: for a walker, where his stretch began.
    pub(super) fn stored_pos(&self, entity: EntityId) -> Option<Pos> {
        *self.space.positions.get(entity)
    }

    /// Infinite if either has no position.
    #[inline]
    pub fn dist(&self, a: EntityId, b: EntityId) -> f64 {
        self.pos(a).zip(self.pos(b)).map_or(f64::INFINITY, |(a, b)| a.dist(b))
    }

    #[inline]
    pub fn inside(&self, entity: EntityId, place: EntityId) -> bool {
        self.pos(entity).is_some_and(|pos| self.encloses(place, pos))
    }

    fn is_in_outline(&self, area: EntityId, point: Pos) -> bool {
        let (Some(own), schema) = (self.pos(area), &self.schema) else { return false };
        let shape = self.profile(area).shape.as_ref().and_then(|name| schema.shapes.get(name));
        shape.is_none_or(|shape| shape.holds(own, point))
            && schema.ground.space(own).is_none_or(|space| schema.ground.space(point) == Some(space))
    }

    /// The entities that have a position.
    pub fn placed(&self) -> &EntitySet {
        &self.space.placed
    }

    /// Makes an entity stand at a point, or nowhere.
    pub fn set_pos(&mut self, entity: EntityId, pos: Option<Pos>) {
        // Only one who cannot see all round needs to remember which way it was walking.
        if self.stretch(entity).is_some() && self.undo.is_none() {
            self.turn(entity, self.facing(entity).filter(|_| self.profile(entity).fov < 360.0));
        }
        self.set_motion(entity, pos.map(|pos| Pos(pos.0.map(|coordinate| coordinate + 0.0))), None);
    }

    /// Makes an entity walk. Only its starting point is stored: whoever walks it stores the rest, and restores it with
    /// `restore_stretch`.
    pub fn walk(&mut self, entity: EntityId, stretch: Stretch) {
        self.set_motion(entity, Some(stretch.from), Some(stretch));
    }

    /// As `walk`, in a world that has just been restored. It is no change.
    pub fn restore_stretch(&mut self, entity: EntityId, stretch: Stretch) {
        if self.stored_pos(entity) == Some(stretch.from) {
            self.index_motion(entity, Some(stretch.from), Some(stretch));
        }
    }

    pub(super) fn set_motion(&mut self, entity: EntityId, pos: Option<Pos>, stretch: Option<Stretch>) {
        let before = (self.stored_pos(entity), self.stretch(entity).copied());
        if before == (pos, stretch) || !self.exists(entity) {
            return;
        }
        self.note_motion(entity, pos, stretch.as_ref());
        let [left, entered] = self.index_motion(entity, pos, stretch);
        let regions = left.filter(|_| left != entered).into_iter().chain(entered);
        self.journal.topics.extend(regions.map(Topic::region));
        if before.0 != pos {
            self.dirty.mark(entity, RecordPart::Pos);
        }
        self.touch(entity, Aspect::POS);
        self.touch_global(Aspect::POS);
        self.remember(|| Undo::Motion(entity, before.0, before.1.map(Box::new)));
    }

    /// Indexes each walker who has come to the end of a piece for the next one.
    pub(super) fn index_next_pieces(&mut self) {
        for entity in self.space.pieces.take_due(self.now).unwrap_or_default() {
            let Some(walker) = self.walker(entity).filter(|walker| walker.indexed.1 <= self.now) else { continue };
            let [left, entered] = self.index_motion(entity, Some(walker.stretch.from), Some(walker.stretch));
            self.journal.topics.extend(entered.filter(|_| left != entered).map(Topic::region));
        }
    }

    /// Where the grid of those who stand has an entity, and where that of the walkers has.
    fn indexed(&self, entity: EntityId) -> [Option<Pos>; 3] {
        match self.walker(entity) {
            None => [self.stored_pos(entity), None, None],
            Some(Walker { stretch, indexed }) if stretch.from.dist(stretch.to) < SHORT_STRETCH => {
                [None, None, Some(indexed.0)]
            }
            Some(walker) => [None, Some(walker.indexed.0), None],
        }
    }

    /// Returns the regions in which the entity was indexed before, and is now.
    fn index_motion(&mut self, entity: EntityId, pos: Option<Pos>, stretch: Option<Stretch>) -> [Option<Region>; 2] {
        let walker = stretch.map(|stretch| {
            let (middle, end) = stretch.piece(self.now, PIECE);
            let serves_to_the_end = end == stretch.until && middle.dist(stretch.to) < STRAY;
            Walker { stretch, indexed: (middle, if serves_to_the_end { Time::NEVER } else { end }) }
        });
        let [was_due, is_due] = [self.walker(entity), walker.as_ref()].map(|w| w.map_or(Time::NEVER, |w| w.indexed.1));
        if was_due != is_due {
            self.space.pieces.shift(entity, was_due, is_due, self.now);
        }

        let before = self.indexed(entity);
        self.index_area(entity, false);
        if self.stored_pos(entity) != pos {
            self.space.positions.set(entity, pos);
            self.space.placed.set(entity, pos.is_some());
        }
        let changes = self.space.walking.set(entity, walker.is_some());
        match walker {
            Some(_) => _ = self.space.walkers.set(entity, walker),
            None if changes => self.space.walkers.clear(entity, Option::is_none),
            None => {}
        }
        self.index_area(entity, true);
        let after = self.indexed(entity);
        self.space.standing_grid.shift(entity, before[0], after[0]);
        self.space.walking_grid.shift(entity, before[1], after[1]);
        self.space.stepping_grid.shift(entity, before[2], after[2]);
        [before, after]
            .map(|[standing, walking, stepping]| standing.or(walking).or(stepping).map(|pos| pos.cell(REGION, 0.0)))
    }

    pub(super) fn index_area(&mut self, entity: EntityId, present: bool) {
        if !self.entities.with_radius.contains(entity) {
            return;
        }
        let radius = self.profile(entity).radius;
        let (pos, radius) = match self.indexed(entity) {
            [Some(pos), ..] => (pos, radius),
            [_, Some(pos), _] | [.., Some(pos)] => (pos, radius + STRAY),
            _ => return,
        };
        let level = (0..32).find(|level| 2.0 * radius <= area_cell_size(*level)).unwrap_or(32);
        self.space.levels = self.space.levels.max(level + 1);
        for cell in cells(cover(pos, radius, area_cell_size(level))) {
            let areas = self.space.areas.or_default((level, cell));
            areas.retain(|area| *area != entity);
            areas.extend(present.then_some(entity));
            if areas.is_empty() {
                self.space.areas.remove(&(level, cell));
            }
        }
    }

    /// Offers `visit` every entity within `radius` of `centre`, in an order on which nothing may depend.
    pub fn each_within(&self, centre: Pos, radius: f64, mut visit: impl FnMut(EntityId)) {
        self.each_perhaps_within(centre, radius, |entity, sure| {
            if sure || self.is_within(entity, centre, radius) {
                visit(entity);
            }
        });
    }

    /// The same with some who are further, and for each whether it is sure. It reads no position, so it is far quicker.
    #[inline]
    pub fn each_perhaps_within(&self, centre: Pos, radius: f64, mut visit: impl FnMut(EntityId, bool)) {
        if radius >= 0.0 {
            self.space.standing_grid.each_near(centre, radius, &mut visit);
            self.space.walking_grid.each_near(centre, radius + STRAY, |entity, _| visit(entity, false));
            self.space.stepping_grid.each_near(centre, radius + SHORT_STRETCH, |entity, _| visit(entity, false));
        }
    }

    #[inline]
    pub fn is_within(&self, entity: EntityId, centre: Pos, radius: f64) -> bool {
        self.pos(entity).is_some_and(|pos| pos.dist(centre) <= radius)
    }

    /// About how many entities are within `radius` of one, were they evenly spread over the ground that they use.
    pub fn crowding(&self, radius: f64) -> f64 {
        let (placed, ground) = (self.space.placed.len() as f64, REGION * REGION);
        let regions = self
            .space
            .standing_grid
            .regions()
            .max(self.space.walking_grid.regions())
            .max(self.space.stepping_grid.regions())
            .max(1);
        (placed * std::f64::consts::PI * radius * radius / (ground * regions as f64)).min(placed)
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
        self.perhaps_enclosing(point).filter(|area| self.encloses(*area, point)).for_each(&mut visit);
    }

    /// The same with some that do not. It reads no position.
    #[inline]
    pub fn perhaps_enclosing(&self, point: Pos) -> impl Iterator<Item = EntityId> {
        let cell = move |level| self.space.areas.get(&(level, point.cell(area_cell_size(level), 0.0)));
        (0..self.space.levels).filter_map(cell).flatten().copied()
    }

    #[inline]
    pub fn encloses(&self, area: EntityId, point: Pos) -> bool {
        self.is_within(area, point, self.profile(area).radius)
            && (self.schema.has_only_circles() || self.is_in_outline(area, point))
    }

    /// As `each_enclosing`, in creation order.
    pub fn enclosing(&self, point: Pos) -> Vec<EntityId> {
        let mut found = Vec::new();
        self.each_enclosing(point, |area| found.push(area));
        found.sort_unstable();
        found
    }
}

impl Reads {
    /// Notes a dependence on where an entity is.
    #[inline]
    pub fn add_pos(&mut self, world: &World, entity: EntityId) {
        self.add(Topic::of(entity, Aspect::POS));
        self.clock |= world.stretch(entity).is_some();
    }

    /// Notes a dependence on who is within `radius` of `centre`. With a walker about, that changes with time alone.
    pub fn add_ball(&mut self, world: &World, centre: Pos, radius: f64) {
        let corners = cover(centre, radius.max(0.0) + STRAY, REGION);
        if volume(corners) > MOST_REGIONS {
            self.add(Topic::global(Aspect::POS));
            self.clock |= world.anyone_walks();
            return;
        }
        for region in cells(corners) {
            self.add(Topic::region(region));
            self.clock |=
                world.space.walking_grid.has_anyone_in(region) || world.space.stepping_grid.has_anyone_in(region);
        }
    }
}
