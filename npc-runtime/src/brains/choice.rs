//! Switching schedules and choosing tasks.

use world_model::{EntityId, Reads, Rng, Time, World};

use super::{Brains, OpenBrain, WakeReason};
use crate::schedule_queries::{Options, offered};
use crate::state::Wake;
use crate::turn::{Goals, is_away};
use crate::utility::{self, Score};

impl Brains {
    /// Follows the entries that begin or end now, and interrupts the tasks that drop out. Returns whether any NPC was due.
    pub fn switch_schedules(&mut self, world: &mut World) -> bool {
        self.change_protections(world);
        self.each_due(world, WakeReason::Schedule, |open, world| open.switch_schedule(world))
    }

    /// Gives a task to each NPC that needs one, and starts it. Returns whether any NPC was due.
    pub fn choose(&mut self, world: &mut World, goals: &dyn Goals) -> bool {
        self.each_due(world, WakeReason::Choice, |open, world| open.choose(world, goals))
    }
}

impl<'b> OpenBrain<'b> {
    fn weigh(&mut self, world: &World, reads: &mut Reads) -> Options<'b> {
        let (npc, score_cache) = (self.npc, &mut *self.score_cache);
        let options = Options::weigh(self.schedule_queries, world, npc, self.brain, reads, |task, chosen, reads| {
            let afresh = |reads: &mut Reads| task.score(world, npc, chosen, reads);
            if chosen.target.entity() == EntityId::NOBODY {
                return afresh(reads);
            }
            let key = (task.name.digest(), chosen.place, chosen.target.entity());
            let score = score_cache.score(world, npc, key, reads, afresh);
            debug_assert_eq!(score, afresh(&mut Reads::default()), "a cached score has missed a change");
            score
        });
        score_cache.prune(npc);
        options
    }

    /// Finds the entries that count, and protects the NPC by them.
    pub(super) fn follow_schedules(&mut self, world: &mut World) -> Wake {
        let mut wake = Wake::default();
        self.brain.active.clear();
        self.set_next_protection(world, None);
        if self.brain.layers.dormant.is_some() {
            wake = self.follow_needs(world);
            self.follow_places(world, &mut wake);
        } else if world.exists(self.npc) {
            let counting = self.schedule_queries.counting(world, self.npc, world.now(), &mut wake.reads);
            (self.brain.active, wake.due) = (counting.entries, counting.until);
        }
        self.protect(world);
        wake
    }

    fn switch_schedule(&mut self, world: &mut World) {
        let mut wake = self.follow_schedules(world);
        self.put_off_switch(world, &mut wake);
        self.set_wake(world, WakeReason::Schedule, wake);
        if let Some((name, chosen)) = self.brain.layers.task()
            && !offered(self.schedule_queries, &self.brain.active)
                .iter()
                .any(|(task, place)| task.name == *name && *place == chosen.place)
        {
            self.interrupt(world);
        }
        self.plan_choice(world);
        self.note_assignment(world);
    }

    fn interrupt(&mut self, world: &World) {
        self.brain.layers.interrupt();
        self.set_due(world, WakeReason::Turn, world.now());
    }

    /// An NPC that is free chooses as soon as it may. One with a task keeps the time at which it reconsiders.
    #[inline]
    pub(super) fn plan_choice(&mut self, world: &World) {
        let brain = &*self.brain;
        if brain.layers.task().is_none() {
            let chooses = !brain.active.is_empty() && brain.is_free() && !is_away(world, self.npc);
            let due = if chooses { brain.layers.pause.max(world.now()) } else { Time::NEVER };
            self.set_wake(world, WakeReason::Choice, Wake { due, reads: Reads::default() });
        }
    }

    fn choose(&mut self, world: &mut World, goals: &dyn Goals) {
        let (now, mut reads) = (world.now(), Reads::default());
        if self.brain.layers.task().is_some() {
            return self.reconsider(world);
        }
        if !self.brain.is_free() || self.brain.layers.pause > now || is_away(world, self.npc) {
            return self.plan_choice(world);
        }
        let mut options = self.weigh(world, &mut reads);
        let passed = options.pass_over_failed(self.brain, false);
        let rng = || Rng::keyed(world.seed(), "task", self.npc.index() as u64, now).and(self.brain.body.started);
        let Some(picked) = utility::pick(&options.scores, options.cutoff, rng) else {
            return self.set_wake(world, WakeReason::Choice, Wake { due: options.rested, reads });
        };
        passed.into_iter().for_each(|place| self.brain.body.failed_targets.skip(place));
        let (task, chosen) = options.tasks.swap_remove(picked);
        self.brain.layers.begin_task(self.npc, now, task, chosen);
        let due = task.reconsider.map_or(Time::NEVER, |period| now + period);
        self.set_wake(world, WakeReason::Choice, Wake { due, reads: Reads::default() });
        self.take_turn(world, goals);
    }

    /// A running task gives way only to an option that beats it outright, its inertia included.
    fn reconsider(&mut self, world: &World) {
        let running = self.brain.layers.task().and_then(|(name, _)| self.schedule_queries.library.tasks.get(name));
        let Some((task, period)) = running.and_then(|task| Some((task, task.reconsider?))) else { return };
        let mut options = self.weigh(world, &mut Reads::default());
        // Another try at a target that has failed is not worth an interruption.
        options.pass_over_failed(self.brain, true);
        let Some((name, chosen)) = self.brain.layers.task() else { return };
        let own = options.tasks.iter().position(|(other, its)| other.name == *name && its == chosen);
        let own = own.map_or(Score::OUT, |own| options.scores[own]);
        let rival = options.tasks.iter().zip(&options.scores).filter(|(_, score)| score.beats(own));
        let rivals: Vec<_> = rival.map(|((rival, _), _)| rival.name == *name).collect();
        if rivals.is_empty() {
            return self.set_due(world, WakeReason::Choice, world.now() + period);
        }
        // The draw must not hand back what has just lost, unless a better target of the same task is why it lost.
        if !rivals.contains(&true) {
            self.brain.layers.rest(task.tree.key(), world.now(), |_| period);
        }
        self.brain.layers.last = None;
        self.interrupt(world);
        self.note_assignment(world);
    }
}
