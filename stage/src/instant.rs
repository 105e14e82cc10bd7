//! The passing of time: one instant after another, each played until nothing more happens in it.

use world_model::base::job;
use world_model::{Cause, Event, Time};

use crate::Stage;
use crate::scene_requester::TicketRequester;

/// The furthest that one step may go.
pub const MAX_STEP: Time = Time::DAY.times(366);

/// Far more rounds than sound content needs: scenes and trees bound their own loops, so only two floors that keep
/// waking each other get here.
const MOST_ROUNDS: usize = 10_000;

/// How far through an instant a write goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Running work reacts and schedules switch. Nobody takes up a task, since the next step may cast them first.
    React,
    /// Those who need a task also choose one.
    Choose,
    /// Situations that are due are also cast. Only time's keeper goes this far.
    Cast,
}

impl Stage {
    /// When something next happens by itself.
    pub(crate) fn next_due(&self) -> Time {
        let due = self.world.next_due().min(self.brains.next_due()).min(self.scenes.next_due());
        due.min(self.director.next_due()).min(self.streaming.next_due(self.now()))
    }

    /// The next instant to play when going one at a time. It pauses after one that would not come to rest.
    pub fn next_instant(&self) -> Time {
        Some(self.next_due())
            .filter(|due| *due > self.now())
            .unwrap_or(self.now().next_multiple(self.world.schema().settings.recheck))
    }

    /// Advances the clock for a keeper of time that is not the game. `seq` stays, and the next step tells what happened.
    pub fn advance(&mut self, by: Time, skip: bool) {
        self.advance_within(by, skip, &|_| false);
    }

    /// As `advance`, but between instants it asks whether the work so far is `enough`, and if so stops there. Some time
    /// always passes, and going on later ends in the same state. Gives the time that is left.
    ///
    /// A unit of work is a round of an instant, a change or an event. Searches are left out, since their cost depends
    /// on caches.
    pub fn advance_within(&mut self, by: Time, skip: bool, enough: &dyn Fn(u64) -> bool) -> Time {
        self.set_skip(skip);
        let (start, end) = (self.now(), (self.now() + by.clamp(Time::ZERO, MAX_STEP)).min(Time::LAST));
        self.play_until(end, enough);
        if skip {
            self.streaming.after_skip(self.now() - start);
        }
        self.gather_changes();
        end - self.now()
    }

    fn set_skip(&mut self, skip: bool) {
        self.brains.set_skip(&mut self.world, skip);
        self.streaming.set_skip(skip);
        if skip {
            self.world.note_walking_bodies();
        }
    }

    /// Plays the present instant, and every later one up to and at `end`.
    fn play_until(&mut self, end: Time, enough: &dyn Fn(u64) -> bool) {
        let (start, mut work) = (self.now(), 0);
        loop {
            job::report_progress(self.now(), end);
            let quiet = self.settle(Depth::Cast, &mut work);
            // After a restless instant, a pause keeps the step from crawling a millisecond at a time.
            let earliest = if quiet {
                self.now() + Time::TICK
            } else {
                self.now().next_multiple(self.world.schema().settings.recheck)
            };
            let next = self.next_due().max(earliest);
            if next > end {
                return self.world.advance_to(end);
            }
            let stops = self.now() > start && enough(work);
            if stops && quiet {
                return;
            }
            self.world.advance_to(next);
            // Whoever goes on plays the present instant again, and a restless one would not be the same for it.
            if stops && next < end {
                return;
            }
        }
    }

    /// Plays the present instant. Returns false if it would not come to rest.
    fn settle(&mut self, depth: Depth, work: &mut u64) -> bool {
        // A read may have left one.
        self.world.take_too_costly();
        let mut reported = false;
        for _ in 0..MOST_ROUNDS {
            job::checkpoint();
            *work += 1;
            // Each part waits until those before it have nothing left to do.
            let busy = self.react(work)
                || self.brains.switch_schedules(&mut self.world)
                || (depth >= Depth::Cast && self.scenes.cast(&mut self.world, &mut self.brains))
                || self.world.has_news()
                || (depth >= Depth::Choose && self.brains.choose(&mut self.world, &self.director.goals()))
                || self.stream();
            if !busy && !self.world.has_news() {
                if let Some(expression) = self.world.take_too_costly().filter(|_| !reported) {
                    self.world.emit(Event::new("expression_too_costly", Cause::Clock).text("expression", expression));
                    reported = true;
                    continue;
                }
                self.scenes.rest();
                self.let_go();
                return true;
            }
        }
        self.world.emit(Event::new("restless", Cause::Clock));
        self.notice();
        false
    }

    fn react(&mut self, work: &mut u64) -> bool {
        *work += self.notice();
        let acted = self.brains.advance(&mut self.world, &self.director.goals());
        *work += self.notice();
        let advanced = self.scenes.advance(&mut self.world, &mut self.brains);
        acted
            || advanced
            || self.world.has_news()
            || self.director.advance(&mut self.world, &mut TicketRequester(&mut self.scenes))
    }

    /// Passes on what has changed in the world, and gives the number of changes and events.
    pub(crate) fn notice(&mut self) -> u64 {
        let mut count = 0;
        while self.world.has_news() {
            let journal = self.world.take_journal();
            count += journal.topics.len() + journal.events.len();
            self.brains.notice(&mut self.world, &journal);
            self.scenes.notice(&mut self.world, &journal);
            self.director.notice(&mut self.world, &journal);
            self.streaming.notice(&journal);
        }
        count as u64
    }

    /// Ends a write that is not a step.
    pub(crate) fn finish(&mut self, depth: Depth) {
        self.set_skip(false);
        self.settle(depth, &mut 0);
        self.gather_changes();
    }

    pub(crate) fn gather_changes(&mut self) {
        self.client_sync.assignments_changed(self.brains.take_changed(), &self.world);
        self.client_sync.actions_ended(self.brains.take_ended(), &self.world);
        self.client_sync.bodies_moved(&self.world.take_moved_bodies());
        self.trim_former_ids();
    }
}
