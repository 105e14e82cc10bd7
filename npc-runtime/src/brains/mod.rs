//! Every NPC's brain, and the three things that can wake one. Each file adds one subject's methods to `Brains`.

mod alarms;
mod appraisals;
mod assignment;
mod audit;
mod choice;
mod inputs;
mod lives;
mod low_detail;
mod mind;
mod parts;
mod protector;
mod restore;
mod store;
mod stored;
mod timetable;
mod views;
mod waits;
mod warm;

use alarms::{Alarms, Concern};
use appraisals::Appraisals;
pub use assignment::{ActionState, ActionView, Assignment, Source};
pub use inputs::{GameMessage, GameMessageKeys, Report, ReportKeys};
pub use protector::Protector;
pub use views::{
    BeliefView, ConsiderationView, EntryView, FailureView, LayerView, MessageView, Mind, NodeView, OptionView,
    SubBrainView,
};
pub use waits::MOST_PATIENT_LAPS;
use world_model::base::Shared;
use world_model::{Column, EntityId, EntitySet, Name, Time, World};

use crate::outlook::Outlook;
use crate::state::{Brain, Commons, Layers, PartNotice, Wake};
use crate::turn::{Goals, Turn};

/// What all NPCs, and the objects that have brains, are doing. Cheap to clone.
#[derive(Clone, Default)]
pub struct Brains {
    outlook: Outlook,
    /// None for an entity that has never had anything to do.
    brains: Column<Option<Shared<Brain>>>,
    commons: Commons,
    alarms: Alarms,
    appraisals: Appraisals,
    /// Whose assignment has changed since that was last asked.
    changed: EntitySet,
    /// Whose record has changed since the last flush.
    dirty: EntitySet,
    /// The switched schedules and the notices as they were at the last flush.
    flushed: (imbl::OrdMap<(EntityId, Name), Time>, Vec<PartNotice>),
}

/// One brain, open for changes, with all that its turn needs.
struct Open<'b> {
    npc: EntityId,
    brain: &'b mut Brain,
    outlook: &'b Outlook,
    commons: &'b mut Commons,
    alarms: &'b mut Alarms,
    appraisals: &'b mut Appraisals,
    changed: &'b mut EntitySet,
}

impl Brains {
    /// There is nothing to do before this time. It may be the present.
    pub fn next_due(&self) -> Time {
        self.alarms.next()
    }

    /// Ends the actions that are due, and runs the trees that are due or woken. Returns whether there were any.
    pub fn advance(&mut self, world: &mut World, goals: &dyn Goals) -> bool {
        self.each_due(world, Concern::Turn, |open, world| open.take_turn(world, goals))
    }

    /// Calls `attend` for each NPC for which this concern is due, in creation order, and again while any is.
    fn each_due(&mut self, world: &mut World, concern: Concern, mut attend: impl FnMut(&mut Open, &mut World)) -> bool {
        let mut any = false;
        while let Some(due) = self.alarms.timetables[concern as usize].take_due(world.now()) {
            for (at, &npc) in due.iter().enumerate() {
                self.warm(world, concern, &due, at);
                // It may have been set again since it rang.
                if self.brain(npc).is_some_and(|brain| brain.wakes[concern as usize].due <= world.now()) {
                    let mut open = self.open(npc);
                    open.brain.wakes[concern as usize].due = Time::NEVER;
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
    fn open(&mut self, npc: EntityId) -> Open<'_> {
        self.dirty.insert(npc);
        let brain = Shared::make_mut(self.brains.get_mut(npc).get_or_insert_default());
        let Self { outlook, commons, alarms, appraisals, changed, .. } = self;
        Open { npc, brain, outlook, commons, alarms, appraisals, changed }
    }

    /// Makes a concern of an NPC that has a brain due now.
    fn wake(&mut self, world: &World, npc: EntityId, concern: Concern) {
        if self.brain(npc).is_some_and(|brain| brain.wakes[concern as usize].due > world.now()) {
            self.open(npc).set_due(world, concern, world.now());
        }
    }
}

impl Open<'_> {
    #[inline]
    fn set_due(&mut self, world: &World, concern: Concern, due: Time) {
        let before = std::mem::replace(&mut self.brain.wakes[concern as usize].due, due);
        if before != due {
            self.alarms.timetables[concern as usize].shift(self.npc, before, due, world.now());
        }
    }

    /// What changes with time alone is looked at again at an instant that does not depend on step sizes.
    #[inline]
    fn set_wake(&mut self, world: &World, concern: Concern, wake: Wake) {
        let recheck =
            if wake.reads.clock { world.now().next_multiple(world.schema().settings.recheck) } else { Time::NEVER };
        self.set_due(world, concern, wake.due.min(recheck));
        let reads = &mut self.brain.wakes[concern as usize].reads;
        if *reads != wake.reads {
            self.alarms.watchers.shift(&(self.npc, concern), reads, &wake.reads);
            *reads = wake.reads;
        }
    }

    fn take_turn(&mut self, world: &mut World, goals: &dyn Goals) {
        self.with_turn(world, goals, |turn, layers| turn.take(layers));
    }

    fn with_turn(&mut self, world: &mut World, goals: &dyn Goals, work: impl FnOnce(&mut Turn, &mut Layers)) {
        let Brain { body, layers, nudged, .. } = &mut *self.brain;
        let was_above = layers.is_above_scenes();
        let mut turn = Turn::new(world, self.outlook, self.commons, goals, self.npc, body, std::mem::take(nudged));
        work(&mut turn, layers);
        let wake = turn.finish();
        if layers.is_above_scenes() != was_above {
            self.protect(world);
        }
        self.set_wake(world, Concern::Turn, wake);
        self.plan_choice(world);
        self.note_assignment(world);
    }

    fn protect(&self, world: &mut World) {
        let out_of_reach = self.brain.layers.is_above_scenes() || self.brain.layers.dormant.is_some();
        world.protect(self.npc, if out_of_reach { i64::MAX } else { self.outlook.protection(&self.brain.active) });
    }
}

impl Layers {
    fn is_above_scenes(&self) -> bool {
        self.claimant.as_ref().is_some_and(|claimant| claimant.above_scenes)
    }
}
