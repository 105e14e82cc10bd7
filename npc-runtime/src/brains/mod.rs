//! Every NPC's brain, and the three things that can wake one. Each file adds one subject's methods to `Brains`.

mod alarms;
mod assignment;
mod audit;
mod bouts;
mod choice;
mod editions;
mod explain;
mod inputs;
mod late_switch;
mod lifecycle;
mod low_detail;
mod parts;
mod perception;
mod prefetch;
mod protection;
mod restore;
mod score_cache;
mod store;
mod stored;
mod timed_waits;
mod views;

use alarms::{Alarms, WakeReason};
pub use assignment::MarkView;
pub use assignment::{ActionState, Assignment, EndedActionView, Source};
pub use bouts::BoutView;
pub use inputs::{GameMessage, GameMessageKeys, Report, ReportKeys};
pub use protection::ProtectionReason;
use score_cache::ScoreCache;
pub use timed_waits::MOST_PATIENT_LAPS;
pub use views::Mind;
use world_model::base::{NarrowColumn, Shared};
use world_model::{EntityId, EntitySet, Time, World};

use crate::schedule_queries::ScheduleQueries;
use crate::state::{Brain, Layers, PartNotice, SharedState, Wake};
use crate::turn::{Goals, NoGoals, Turn};

/// What all NPCs, and the objects that have brains, are doing. Cheap to clone.
#[derive(Clone, Default)]
pub struct Brains {
    schedule_queries: ScheduleQueries,
    /// None for an entity that has never had anything to do.
    brains: NarrowColumn<Option<Shared<Brain>>>,
    shared: SharedState,
    alarms: Alarms,
    score_cache: ScoreCache,
    holders: editions::Holders,
    /// Whose assignment has changed since that was last asked.
    changed: EntitySet,
    /// Whose record has changed since the last flush.
    dirty: EntitySet,
    /// How many ids the world had at the last `notice`. One of those that is added is being used again.
    numbered: usize,
    /// The notices as they were at the last flush.
    flushed_notices: Vec<PartNotice>,
}

/// One brain, open for changes, with all that its turn needs.
struct OpenBrain<'b> {
    npc: EntityId,
    brain: &'b mut Brain,
    schedule_queries: &'b ScheduleQueries,
    shared: &'b mut SharedState,
    alarms: &'b mut Alarms,
    score_cache: &'b mut ScoreCache,
    changed: &'b mut EntitySet,
}

impl Brains {
    /// There is nothing to do before this time. It may be the present.
    pub fn next_due(&self) -> Time {
        self.shared.tables.looks.values().fold(self.alarms.next(), |due, look| due.min(*look))
    }

    /// From now on, each action that starts is an event.
    pub fn announce_actions(&mut self) {
        self.shared.announces_actions = true;
    }

    pub fn library(&self) -> &crate::Library {
        &self.schedule_queries.library
    }

    /// Ends the actions that are due, and runs the trees that are due or woken. Returns whether there were any.
    pub fn advance(&mut self, world: &mut World, goals: &dyn Goals) -> bool {
        self.each_due(world, WakeReason::Turn, |open, world| open.take_turn(world, goals)) || self.look_around(world)
    }

    /// Calls `attend` for each NPC for which this concern is due, in creation order, and again while any is.
    fn each_due(
        &mut self,
        world: &mut World,
        wake_reason: WakeReason,
        mut attend: impl FnMut(&mut OpenBrain, &mut World),
    ) -> bool {
        let mut any = false;
        while let Some(due) = self.alarms.timetables[wake_reason as usize].take_due(world.now()) {
            for (at, &npc) in due.iter().enumerate() {
                self.prefetch(world, wake_reason, &due, at);
                // It may have been set again since it rang.
                if self.brain(npc).is_some_and(|brain| brain.wakes[wake_reason as usize].due <= world.now()) {
                    let mut open = self.open(npc);
                    open.brain.wakes[wake_reason as usize].due = Time::NEVER;
                    attend(&mut open, world);
                    any = true;
                }
            }
        }
        any
    }

    #[inline]
    fn brain(&self, npc: EntityId) -> Option<&Brain> {
        self.brains.get(npc).as_deref()
    }

    #[inline]
    fn open(&mut self, npc: EntityId) -> OpenBrain<'_> {
        if self.dirty.insert(npc) {
            self.holders.opened.insert(npc);
        }
        let brain = Shared::make_mut(self.brains.get_mut(npc).get_or_insert_default());
        let Self { schedule_queries, shared, alarms, score_cache, changed, .. } = self;
        OpenBrain { npc, brain, schedule_queries, shared, alarms, score_cache, changed }
    }

    /// Makes a concern of an NPC that has a brain due now.
    fn wake(&mut self, world: &World, npc: EntityId, wake_reason: WakeReason) {
        if self.brain(npc).is_some_and(|brain| brain.wakes[wake_reason as usize].due > world.now()) {
            self.open(npc).set_due(world, wake_reason, world.now());
        }
    }
}

impl OpenBrain<'_> {
    #[inline]
    fn set_due(&mut self, world: &World, wake_reason: WakeReason, due: Time) {
        let before = std::mem::replace(&mut self.brain.wakes[wake_reason as usize].due, due);
        if before != due {
            self.alarms.timetables[wake_reason as usize].shift(self.npc, before, due, world.now());
        }
    }

    /// What changes with time alone is looked at again at an instant that does not depend on step sizes.
    #[inline]
    fn set_wake(&mut self, world: &World, wake_reason: WakeReason, wake: Wake) {
        let recheck =
            if wake.reads.clock { world.now().next_multiple(world.schema().settings.recheck) } else { Time::NEVER };
        self.set_due(world, wake_reason, wake.due.min(recheck));
        let reads = &mut self.brain.wakes[wake_reason as usize].reads;
        if *reads != wake.reads {
            self.alarms.watchers.shift(&(self.npc, wake_reason), reads, &wake.reads);
            *reads = wake.reads;
        }
    }

    fn take_turn(&mut self, world: &mut World, goals: &dyn Goals) {
        self.with_turn(world, goals, |turn, layers| turn.take(layers));
    }

    fn with_turn(&mut self, world: &mut World, goals: &dyn Goals, work: impl FnOnce(&mut Turn, &mut Layers)) {
        let Brain { body, layers, nudged, .. } = &mut *self.brain;
        // An edit leaves alone those for whom only the trees are new.
        let library = &self.schedule_queries.library;
        if layers.sub_brains.first().is_some_and(|brain| brain.tree.edition() != library.edition()) {
            layers.sub_brains.iter_mut().for_each(|brain| *brain = library.namesake(brain));
        }
        let was_above = layers.is_above_scenes();
        let mut turn =
            Turn::new(world, self.schedule_queries, self.shared, goals, self.npc, body, std::mem::take(nudged));
        work(&mut turn, layers);
        let wake = turn.finish();
        if layers.is_above_scenes() != was_above {
            self.protect(world);
        }
        self.set_wake(world, WakeReason::Turn, wake);
        self.plan_choice(world);
        self.note_assignment(world);
    }

    /// Works out again the way of each walk that the game plays.
    fn show_ways(&mut self, world: &mut World) {
        let body = &mut self.brain.body;
        let mut turn = Turn::new(world, self.schedule_queries, self.shared, &NoGoals, self.npc, body, false);
        for index in 0..turn.body.actions.len() {
            if turn.body.actions[index].by_game {
                turn.show_way(index);
            }
        }
        self.note_assignment(world);
    }

    fn protect(&self, world: &mut World) {
        self.brain.protect(world, self.npc, self.schedule_queries);
    }
}

impl Brain {
    fn protect(&self, world: &mut World, npc: EntityId, schedule_queries: &ScheduleQueries) {
        let protection = match self.next_protection {
            _ if self.layers.is_above_scenes() || self.layers.dormant.is_some() => i64::MAX,
            Some((from, protection)) if from <= world.now() => protection,
            _ => schedule_queries.protection(&self.active),
        };
        world.protect(npc, protection);
    }
}

impl Layers {
    fn is_above_scenes(&self) -> bool {
        self.waiting_sub_brain.as_ref().is_some_and(|waiting_sub_brain| waiting_sub_brain.above_scenes)
    }
}
