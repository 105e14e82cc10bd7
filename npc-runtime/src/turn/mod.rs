//! One NPC's turn: its actions end, its layers are ordered, and its trees run as far as they go at this instant.
//!
//! A turn goes down each running tree from the root. Whatever has to wait notes when, or on which reads, the next
//! turn is wanted. What each node does is in `nodes`.

mod actions;
mod behaviour;
mod bouts;
mod game_walks;
mod goals;
mod in_order;
mod inbox;
mod layers;
mod lines;
mod motions;
mod parts;
mod seats;
mod steering;
mod stop;
mod suspend;
mod tick;
mod walks;

use std::sync::Arc;

pub(crate) use behaviour::{Behaviour, Lookahead};
pub use goals::{GoalQuestion, GoalStep, Goals, NoGoals};
pub(crate) use seats::{ObjectAnswer, OfferRound};
pub(crate) use stop::WHOLE;
use tick::TreeContext;
pub(crate) use tick::{NodeStatus, Tick};
pub(crate) use walks::{must_walk, walking_time};
use world_model::{Aspect, Cause, EntityId, Event, Name, Reads, Rng, Time, Topic, Value, World};

use crate::schedule_queries::ScheduleQueries;
use crate::state::{FailureNote, Mark, SharedRunState, SharedState, SyncPoint, Wake};

/// The work at one instant after which an NPC's loops pause. Each node visited counts 1.
const TIRED: u32 = 20_000;
/// The work after which the NPC's trees stand still, wherever they are.
const EXHAUSTED: u32 = 100_000;
/// What a turn counts, so that trees which wake each other without end are stopped too.
const TURN_WORK: u32 = 50;

/// After this many failures in a row, the designer is told.
pub(crate) const STALLED: u32 = 3;

/// How long to hold back something that has taken no time `streak` times in a row: 1s, 2s, and so on up to a minute.
pub(crate) fn back_off(streak: u32) -> Time {
    Time::SECOND.times(1 << streak.saturating_sub(1).min(6)).min(Time::MINUTE)
}

/// Whether the NPC is held, dead or removed. Another's tree may have removed it at this instant, before its brain is told.
#[inline]
pub(crate) fn is_away(world: &World, npc: EntityId) -> bool {
    world.is_held(npc) || world.is_dead(npc) || !world.exists(npc)
}

/// What a state machine reads while it waits for events of this name.
pub(crate) fn event_topic(name: &str) -> Topic {
    Topic::global(Aspect::named("event", Name::digest_of(name)))
}

pub(crate) struct Turn<'t> {
    pub world: &'t mut World,
    pub schedule_queries: &'t ScheduleQueries,
    pub shared: &'t mut SharedState,
    pub goals: &'t dyn Goals,
    pub me: EntityId,
    pub now: Time,
    pub body: &'t mut SharedRunState,
    /// When the next turn is wanted.
    pub wake: Wake,
    /// Whether something that was read has changed, as against time having passed.
    pub nudged: bool,
    /// The cue of the part that is running, and whether it has changed.
    pub cue: Option<SyncPoint>,
    pub cue_moved: bool,
    /// That part's mark.
    pub mark: Option<Box<Mark>>,
    /// How many orders have gone to the game in this turn, and how many messages have been taken.
    pub acts: u32,
    /// When a walk that the game has failed in this turn may be tried again.
    pub walks_again: Time,
}

impl<'t> Turn<'t> {
    #[inline]
    pub fn new(
        world: &'t mut World,
        schedule_queries: &'t ScheduleQueries,
        shared: &'t mut SharedState,
        goals: &'t dyn Goals,
        me: EntityId,
        body: &'t mut SharedRunState,
        nudged: bool,
    ) -> Self {
        let now = world.now();
        if body.spent_at != now {
            (body.spent, body.spent_at) = (0, now);
        }
        let wake = Wake::default();
        Self {
            world,
            schedule_queries,
            shared,
            goals,
            me,
            now,
            body,
            wake,
            nudged,
            cue: None,
            cue_moved: false,
            mark: None,
            acts: 0,
            walks_again: Time::ZERO,
        }
    }

    /// When the next turn is wanted.
    #[inline]
    pub fn finish(mut self) -> Wake {
        self.drop_ended_orphans();
        self.resume_walk();
        self.resume_motion();
        self.wake.due = self.body.actions.iter().fold(self.wake.due, |due, action| due.min(action.due));
        self.wake
    }

    /// Whether `deadline` is still ahead. If so, a turn is wanted then.
    #[inline]
    pub fn waits_for(&mut self, deadline: Time) -> bool {
        if deadline > self.now {
            self.wake.due = self.wake.due.min(deadline);
        }
        deadline > self.now
    }

    /// Asks for another turn at this instant.
    pub fn again(&mut self) {
        self.wake.due = self.now;
    }

    pub fn reads(&mut self) -> &mut Reads {
        &mut self.wake.reads
    }

    pub fn spend(&mut self, work: u32) {
        self.body.spent = self.body.spent.saturating_add(work);
    }

    pub fn is_tired(&self) -> bool {
        self.body.spent > TIRED
    }

    pub fn is_exhausted(&self) -> bool {
        self.body.spent > EXHAUSTED
    }

    pub fn rng(&self) -> Rng {
        Rng::keyed(self.world.seed(), "tree", self.me.index() as u64, self.now).and(self.body.spent.into())
    }

    /// Tells the designer of something that goes round without getting anywhere.
    pub fn report_stall(&mut self, failure: FailureNote) {
        let event = Event::new("stalled", Cause::Entity(self.me))
            .value("npc", Value::Entity(self.me))
            .text("tree", failure.tree.clone())
            .text("node", failure.node.clone())
            .text("reason", failure.reason.as_str());
        self.world.emit(event);
        self.body.failure = Some(Arc::new(failure));
    }
}
