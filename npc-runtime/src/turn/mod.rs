//! One NPC's turn: its actions end, its layers are ordered, and its trees run as far as they go at this instant.
//!
//! A turn goes down each running tree from the root. Whatever has to wait notes when, or on which reads, the next
//! turn is wanted. Each file adds one family of nodes to `Tick`.

mod actions;
mod bookmark;
mod composites;
mod cues;
mod decorators;
mod foresee;
mod go_to;
mod goals;
mod layers;
mod leaves;
mod loops;
mod messages;
mod objects;
mod parts;
mod reactive;
mod seats;
mod stop;
mod tick;
mod walks;

use std::sync::Arc;

pub use goals::{GoalAsk, Goals, NoGoals, Pursuit};
use tick::{Setting, Status, Tick};
use world_model::{Cause, EntityId, Event, Reads, Rng, Time, Value, World};

use crate::outlook::Outlook;
use crate::state::{Body, Commons, Cue, Failure, Wake};

/// The work at one instant after which an NPC's loops pause. Each node visited counts 1.
const TIRED: u32 = 20_000;
/// The work after which the NPC's trees stand still, wherever they are.
const EXHAUSTED: u32 = 100_000;
/// What a turn counts, so that trees which wake each other without end are stopped too.
const TURN_WORK: u32 = 50;

/// After this many failures in a row, the designer is told.
const STALLED: u32 = 3;

/// How long to hold back something that has taken no time `streak` times in a row: 1s, 2s, and so on up to a minute.
fn back_off(streak: u32) -> Time {
    Time::SECOND.times(1 << streak.saturating_sub(1).min(6)).min(Time::MINUTE)
}

/// Whether the NPC is held or removed. Another's tree may have removed it at this instant, before its brain is told.
#[inline]
pub(crate) fn is_away(world: &World, npc: EntityId) -> bool {
    world.is_held(npc) || !world.exists(npc)
}

pub(crate) struct Turn<'t> {
    world: &'t mut World,
    outlook: &'t Outlook,
    commons: &'t mut Commons,
    goals: &'t dyn Goals,
    me: EntityId,
    now: Time,
    body: &'t mut Body,
    /// When the next turn is wanted.
    wake: Wake,
    /// Whether something that was read has changed, as against time having passed.
    nudged: bool,
    /// The cue of the part that is running, and whether it has changed.
    cue: Option<Cue>,
    cue_moved: bool,
    /// How many orders have gone to the game in this turn, and how many messages have been taken.
    acts: u32,
    /// When a walk that the game has failed in this turn may be tried again.
    walks_again: Time,
}

impl<'t> Turn<'t> {
    #[inline]
    pub fn new(
        world: &'t mut World,
        outlook: &'t Outlook,
        commons: &'t mut Commons,
        goals: &'t dyn Goals,
        me: EntityId,
        body: &'t mut Body,
        nudged: bool,
    ) -> Self {
        let now = world.now();
        if body.spent_at != now {
            (body.spent, body.spent_at) = (0, now);
        }
        let wake = Wake::default();
        Self {
            world,
            outlook,
            commons,
            goals,
            me,
            now,
            body,
            wake,
            nudged,
            cue: None,
            cue_moved: false,
            acts: 0,
            walks_again: Time::ZERO,
        }
    }

    /// When the next turn is wanted.
    #[inline]
    pub fn finish(mut self) -> Wake {
        self.drop_ended_orphans();
        self.resume_walk();
        self.wake.due = self.body.actions.iter().fold(self.wake.due, |due, action| due.min(action.due));
        self.wake
    }

    /// Whether `deadline` is still ahead. If so, a turn is wanted then.
    #[inline]
    fn waits_for(&mut self, deadline: Time) -> bool {
        if deadline > self.now {
            self.wake.due = self.wake.due.min(deadline);
        }
        deadline > self.now
    }

    /// Asks for another turn at this instant.
    fn again(&mut self) {
        self.wake.due = self.now;
    }

    fn reads(&mut self) -> &mut Reads {
        &mut self.wake.reads
    }

    fn spend(&mut self, work: u32) {
        self.body.spent = self.body.spent.saturating_add(work);
    }

    fn is_tired(&self) -> bool {
        self.body.spent > TIRED
    }

    fn is_exhausted(&self) -> bool {
        self.body.spent > EXHAUSTED
    }

    fn rng(&self) -> Rng {
        Rng::keyed(self.world.seed(), "tree", self.me.index() as u64, self.now).and(self.body.spent.into())
    }

    /// Tells the designer of something that goes round without getting anywhere.
    fn report_stall(&mut self, failure: Failure) {
        let event = Event::new("stalled", Cause::Entity(self.me))
            .value("npc", Value::Entity(self.me))
            .text("tree", failure.tree.clone())
            .text("node", failure.node.clone())
            .text("reason", failure.reason.as_str());
        self.world.emit(event);
        self.body.failure = Some(Arc::new(failure));
    }
}
