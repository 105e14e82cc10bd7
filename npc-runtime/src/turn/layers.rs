//! Who gets the NPC. Highest first: the game, sub-brains above scenes, a scene, other sub-brains, a task.

use std::sync::Arc;

use thin_vec::ThinVec;
use world_model::{EntityId, Name, Time, Value};

use super::stop::WHOLE;
use super::suspend::suspend;
use super::{NodeStatus, STALLED, TURN_WORK, TreeContext, Turn, back_off, is_away};
use crate::library::{SubBrain, Task};
use crate::state::{
    BackOff, ChosenTask, FailureNote, Inboxes, Layers, PartChange, RunState, SuspendedTask, TargetUse, TreeRun,
    WaitingSubBrain, Work,
};

impl Work {
    fn context(&self) -> TreeContext {
        TreeContext::at(self.task.as_ref().map_or(EntityId::NOBODY, |task| task.place))
    }
}

impl Layers {
    /// Makes a task the NPC's work, where it was interrupted if it can resume. It starts with the next turn.
    pub fn begin_task(&mut self, me: EntityId, now: Time, task: &Task, chosen: ChosenTask) {
        self.suspended_tasks.retain(|suspended| suspended.expires > now);
        let marked =
            self.suspended_tasks.iter().position(|suspended| suspended.name == task.name && suspended.task == chosen);
        let run = match marked {
            Some(at) => self.suspended_tasks.remove(at).run,
            None => TreeRun::new(&task.tree, me, [Value::Entity(chosen.place), chosen.target.clone()]),
        };
        self.last = (task.inertia != 1.0).then(|| Box::new((task.name.clone(), chosen.target.clone())));
        let name = task.name.clone();
        self.work = Some(Work { name, task: Some(chosen), run, stage: RunState::Running, began: now, acted: false });
    }

    pub fn interrupt(&mut self) {
        if let Some(work) = self.work.as_mut().filter(|work| work.stage == RunState::Running) {
            work.stage = RunState::Cancelling;
        }
    }

    /// Keeps a task or sub-brain from being tried for a while. `span` is given the streak, which is also returned.
    pub fn rest(&mut self, tree: &Name, now: Time, span: impl FnOnce(u32) -> Time) -> u32 {
        // A streak is forgotten long after its rest has ended.
        self.back_offs.retain(|rest| rest.until + Time::HOUR > now);
        let streak =
            self.back_offs.iter().find(|rest| rest.tree == *tree).map_or(1, |rest| rest.streak.saturating_add(1));
        self.back_offs.retain(|rest| rest.tree != *tree);
        self.back_offs.push(BackOff { tree: tree.clone(), until: now + span(streak), streak });
        streak
    }
}

impl Turn<'_> {
    /// Does all that is due for this NPC, short of choosing a task.
    pub fn take(&mut self, layers: &mut Layers) {
        self.play_actions();
        if is_away(self.world, self.me) {
            return self.drop_everything(layers, self.world.exists(self.me));
        }
        let was_exhausted = self.is_exhausted();
        self.spend(TURN_WORK);
        if !self.is_exhausted() {
            self.run_layers(layers);
        }
        if self.is_exhausted() {
            self.wake.due = self.now + Time::MINUTE;
            if !was_exhausted {
                let tree = layers.runs().next().map(|run| run.tree.key().clone()).unwrap_or_default();
                let reason = "it has done too much at one instant, and goes on in a minute".into();
                self.report_stall(FailureNote { time: self.now, tree, node: Name::default(), reason });
            }
        }
    }

    fn run_layers(&mut self, layers: &mut Layers) {
        if layers.dormant.is_some() {
            self.take_from_scenes(layers, || "it went to low detail".into());
        }
        while self.go_on(layers) {}
        if layers.parts.capacity() > 0 {
            layers.parts.retain_mut(|playing| !(playing.part.overlay && self.play_part(playing)));
            layers.parts.shrink_to_fit();
        }
    }

    /// Goes on with whatever has the NPC. Returns whether that has ended, so that another layer may begin.
    fn go_on(&mut self, layers: &mut Layers) -> bool {
        let wanted = if layers.sub_brains.is_empty() || layers.dormant.is_some() { None } else { self.wanted(layers) };
        layers.waiting_sub_brain = wanted
            .as_ref()
            .map(|brain| WaitingSubBrain { name: brain.name.clone(), above_scenes: brain.is_above_scenes() });
        if let Some(brain) = wanted.as_ref().filter(|brain| brain.is_above_scenes()) {
            self.take_from_scenes(layers, || format!("its sub-brain `{}` took over", brain.name));
        }
        let part = layers.parts.iter().position(|playing| !playing.part.overlay);
        if let Some(work) = &layers.work {
            let is_wanted = match &wanted {
                Some(brain) => work.task.is_none() && work.name == brain.name,
                None => work.task.is_some(),
            };
            if !is_wanted || part.is_some() || layers.dormant.is_some() {
                layers.interrupt();
            }
            return self.finish_work(layers);
        }
        if self.body.actions.iter().any(|action| action.orphan) {
            return false;
        }
        if let Some(at) = part {
            let left = self.play_part(&mut layers.parts[at]);
            if left {
                layers.parts.remove(at);
            }
            return left;
        }
        let Some(brain) = wanted else { return false };
        let (name, run) = (brain.name.clone(), TreeRun::new(&brain.tree, self.me, []));
        layers.work = Some(Work { name, task: None, run, stage: RunState::Running, began: self.now, acted: false });
        true
    }

    /// The highest sub-brain that wants to run and is not below the NPC's scene.
    fn wanted(&mut self, layers: &Layers) -> Option<Arc<SubBrain>> {
        let in_scene = layers.scene().is_some();
        let running = layers.work.as_ref().filter(|work| work.task.is_none() && work.stage == RunState::Running);
        let wants = |brain: &&Arc<SubBrain>| {
            if layers.resting(brain.tree.key(), self.now).is_some_and(|until| self.waits_for(until)) {
                return false;
            }
            let runs = running.is_some_and(|work| work.name == brain.name);
            if brain.on_message && !runs && !self.has_message_for(brain) {
                return false;
            }
            let frame = [Value::Entity(self.me)];
            let mut eval = world_model::Eval::new(self.world, &frame).recording(&mut self.wake.reads);
            brain.when.as_ref().is_none_or(|when| eval.holds(when))
        };
        layers.sub_brains.iter().take_while(|brain| brain.is_above_scenes() || !in_scene).find(wants).cloned()
    }

    fn has_message_for(&mut self, brain: &SubBrain) -> bool {
        let Some(receive) = brain.tree.starting_message() else { return false };
        self.wake.reads.add(Inboxes::topic(self.me, &receive.message.name));
        !self.shared.inboxes.of(self.me).is_empty() && {
            let mut run = TreeRun::new(&brain.tree, self.me, []);
            self.enter(&mut run, TreeContext::at(EntityId::NOBODY)).peek(receive).is_some()
        }
    }

    /// Goes on with the task or sub-brain, or with stopping it. Returns whether it is gone.
    fn finish_work(&mut self, layers: &mut Layers) -> bool {
        let Some(work) = &mut layers.work else { return true };
        let (context, acts) = (work.context(), self.acts);
        if work.stage == RunState::Running {
            let mut tick = self.enter(&mut work.run, context);
            let status = tick.run();
            let failure = (status == NodeStatus::Failure).then(|| tick.failure());
            work.acted |= self.acts != acts;
            if status != NodeStatus::Running {
                self.end_work(layers, failure);
            }
            return status != NodeStatus::Running;
        }
        if work.stage == RunState::Cancelling {
            if !self.enter(&mut work.run, context).quiet(WHOLE) {
                return false;
            }
            work.stage = RunState::Cleaning;
            self.remember(work, &mut layers.suspended_tasks);
        }
        let stopped = self.enter(&mut work.run, context).stop(WHOLE);
        if stopped {
            layers.work = None;
        }
        stopped
    }

    fn remember(&self, work: &Work, suspended_tasks: &mut ThinVec<SuspendedTask>) {
        let resume = self.schedule_queries.library.tasks.get(&work.name).and_then(|task| task.resume);
        if let Some((task, span)) = work.task.clone().zip(resume) {
            suspended_tasks.retain(|other| self.world.present(other.task.target.clone()) == other.task.target);
            let (name, run) = (work.name.clone(), suspend(&work.run, self.now));
            suspended_tasks.push(SuspendedTask { name, task, run, expires: self.now + span });
        }
    }

    /// Work that has taken no time backs off, and for longer each time unless it got something done.
    fn end_work(&mut self, layers: &mut Layers, failure: Option<FailureNote>) {
        let Some(work) = layers.work.take() else { return };
        let (key, instant) = (work.run.tree.key(), work.began == self.now);
        if instant && work.task.is_some() {
            layers.pause = self.now + Time::SECOND;
        }
        let (mut streak, has_others) = (0, self.note_target(&work, failure.is_some()));
        if has_others == Some(true) {
            // Only its target is left out for now.
        } else if has_others == Some(false) || (instant && (!work.acted || self.is_tired())) {
            streak = layers.rest(key, self.now, back_off);
        } else if failure.is_some() && self.walks_again > self.now {
            layers.rest(key, self.now, |_| self.walks_again - self.now);
        } else if failure.is_none() && *key == Task::GOING && !self.world.inside(self.me, work.context().here) {
            // The game has reported the walk, but not the position.
            layers.rest(key, self.now, |_| Time::MINUTE);
        } else if !layers.back_offs.is_empty() {
            layers.back_offs.retain(|rest| rest.tree != *key);
        }
        match failure {
            Some(failure) if streak == STALLED => self.report_stall(failure),
            Some(failure) => self.body.failure = Some(Arc::new(failure)),
            None => {}
        }
    }

    /// Notes how a task has fared with its target. If it has failed, returns whether others are left to try, which is so
    /// unless this target was only tried because all of them have failed.
    fn note_target(&mut self, work: &Work, failed: bool) -> Option<bool> {
        let target = work.task.as_ref().map(|task| &task.target).filter(|target| **target != Value::default())?;
        let (purpose, targets) = (TargetUse::Task(work.name.clone()), &mut self.body.failed_targets);
        if !failed {
            targets.succeed(&purpose, target, self.now);
            return None;
        }
        let was_last_resort = targets.get(&purpose, target).is_some_and(|(_, failed)| failed.skips > 0);
        targets.fail(&purpose, target, self.now);
        Some(!was_last_resort)
    }

    /// For an NPC that is held or removed: its actions are cancelled, its seats are given up, and no cleanup runs.
    pub fn drop_everything(&mut self, layers: &mut Layers, held: bool) {
        self.take_from_scenes(layers, || if held { "it is held" } else { "it was removed" }.into());
        if let Some(mut work) = layers.work.take() {
            if work.stage != RunState::Cleaning {
                self.remember(&work, &mut layers.suspended_tasks);
            }
            let context = work.context();
            self.enter(&mut work.run, context).discard(WHOLE);
        }
        for mut playing in std::mem::take(&mut layers.parts) {
            let context = playing.context();
            if let Some(run) = &mut playing.run {
                self.enter(run, context).discard(WHOLE);
            }
            self.tell(&playing, PartChange::Left);
        }
        layers.waiting_sub_brain = None;
    }
}
