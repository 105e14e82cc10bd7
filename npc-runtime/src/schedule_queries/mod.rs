//! What schedules, tasks and routes say about an NPC. Nothing in here changes anything.

mod detours;
mod options;
mod schedules;
mod travel;

use std::cell::Cell;
use std::sync::Arc;

pub(crate) use options::{Options, offered};
use world_model::world::Host;
use world_model::{EntityId, Name, Pos, Reads, Time, World};

use crate::library::Library;

/// The current edition, and the schedules that events have switched on.
#[derive(Clone, Default)]
pub(crate) struct ScheduleQueries {
    pub library: Arc<Library>,
    /// Until when each is on, for one NPC or, under `EntityId::NOBODY`, for all who follow it.
    pub switched: world_model::Table<(EntityId, Name), Time>,
}

thread_local! {
    static ANSWERING: Cell<bool> = const { Cell::new(false) };
}

/// An answer evaluates the conditions of schedules and doors, which may ask again. Those questions get `plain` answers.
fn unless_nested<T>(answer: impl FnOnce() -> T, plain: impl FnOnce() -> T) -> T {
    struct Answering;
    impl Drop for Answering {
        fn drop(&mut self) {
            ANSWERING.set(false);
        }
    }
    if ANSWERING.replace(true) {
        return plain();
    }
    let _answering = Answering;
    answer()
}

impl Host for ScheduleQueries {
    fn free_for(&self, world: &World, npc: EntityId, span: Time, reads: &mut Reads) -> bool {
        unless_nested(|| self.is_free_for(world, npc, span, reads), || true)
    }

    fn travel_time(&self, world: &World, from: EntityId, to: Pos, reads: &mut Reads) -> (f64, usize) {
        let (Some(start), mut work) = (world.pos(from), 0) else { return (f64::INFINITY, 0) };
        let by_route = || {
            self.counted_way(world, from, [start, to], reads, &mut work)
                .map_or(f64::INFINITY, |legs| legs.iter().map(|leg| leg.length).sum())
        };
        let length = unless_nested(by_route, || start.dist(to));
        (if length == 0.0 { 0.0 } else { length / world.profile(from).speed }, work)
    }
}
