//! One scene's step: everything that can happen to it at this instant.

use std::sync::Arc;

use solver::Status;
use world_model::{Eval, Name, Reads, Rng, Time};

use super::{SceneContext, SceneFlow};
use crate::spec::{Destination, Phase, Transition};
use crate::state::{HeardEvent, Loss, Scene, SceneEnd, SceneInbox};

/// A cast of more than this has its `leave` tested only when what that reads changes, and not as each member finishes.
const CROWD: usize = 64;

/// What a scene waits for.
pub(super) struct WakeOn {
    pub reads: Reads,
    pub due: Time,
}

impl SceneContext<'_> {
    pub(super) fn run(&mut self, scene: &mut Scene, inbox: SceneInbox) -> SceneFlow {
        let now = self.world.now();
        inbox.succeeded.iter().for_each(|member| _ = scene.progress.playing.remove(member));
        // A phase whose last act is a killing is over before the dead are missed.
        let deaths = |scene: &Scene| {
            inbox.lost.iter().all(|(_, loss, _)| *loss == Loss::Died) && scene.progress.playing.is_empty()
        };
        let has_acted = inbox.succeeded.iter().any(|member| !self.world.is_dead(*member));
        if !inbox.lost.is_empty() && has_acted && deaths(scene) {
            self.finish_phase(scene)?;
        }
        // An exit on a member's death must find him still in his role.
        let has_died = inbox.lost.iter().any(|(_, loss, _)| *loss == Loss::Died);
        let comes_first = |heard: &&Arc<HeardEvent>| has_died && heard.name == "died";
        inbox.heard.iter().filter(comes_first).try_for_each(|heard| self.hear(scene, heard))?;
        self.lose(scene, &inbox.lost)?;
        let mut heard = inbox.heard.iter().filter(|heard| !comes_first(heard));
        let is_crowd = scene.members.iter().map(|members| members.len()).sum::<usize>() > CROWD;
        let mut all_stay = is_crowd && inbox.by_parts_alone && inbox.lost.is_empty();
        let wake_on = loop {
            let mut wake_on = WakeOn { reads: Reads::default(), due: Time::NEVER };
            self.test_keep(scene, &mut wake_on)?;
            if let Some(heard) = heard.next() {
                self.hear(scene, heard)?;
            } else if !(self.admit_and_release(scene, std::mem::take(&mut all_stay), &mut wake_on)?
                || self.test_exits(scene, &mut wake_on)?
                || self.finish_phase(scene)?)
            {
                break wake_on;
            }
        };
        self.release_sync_points(scene);
        self.test_timeout(scene)?;
        let recheck =
            if wake_on.reads.clock { now.next_multiple(self.world.schema().settings.recheck) } else { Time::NEVER };
        (scene.progress.reads, scene.progress.due) = (wake_on.reads, wake_on.due.min(recheck).min(scene.deadline()));
        Ok(())
    }

    /// Lets newcomers join and members leave. Returns whether anybody did.
    fn admit_and_release(&mut self, scene: &mut Scene, all_stay: bool, wake_on: &mut WakeOn) -> SceneFlow<bool> {
        if (0..scene.members.len()).any(|role| scene.has_vacancy(role)) {
            if scene.progress.next_join <= self.world.now() {
                scene.progress.next_join = self.world.now().next_multiple(scene.situation.every);
                match self.scenes.newcomers(self.world, scene) {
                    Ok(members) => {
                        self.change_members(scene, members, &[]);
                        self.scenes.report_if_full(self.world, &scene.situation.name);
                        return Ok(true);
                    }
                    Err(Status::OutOfBudget) => self.report_out_of_budget(&scene.situation.name),
                    Err(_) => {}
                }
            }
            wake_on.due = wake_on.due.min(scene.progress.next_join);
        }
        if all_stay {
            let kept = std::mem::replace(&mut wake_on.reads, scene.progress.reads.clone());
            wake_on.reads.merge(&kept);
            return Ok(false);
        }
        let leavers = self.leavers(scene, &mut wake_on.reads);
        self.lose(scene, &leavers).map(|()| !leavers.is_empty())
    }

    /// Ends the phase if its trees have all succeeded. Returns whether it did.
    fn finish_phase(&mut self, scene: &mut Scene) -> SceneFlow<bool> {
        if scene.progress.done || !scene.progress.playing.is_empty() {
            return Ok(false);
        }
        scene.progress.done = true;
        let (situation, index) = (scene.situation.clone(), scene.progress.phase);
        if let Some(phase) = situation.phases.get(index) {
            self.require(scene, &[&phase.effects])?;
            if phase.stay {
                return Ok(true);
            }
            if let Some(way) = self.choose_branch(scene, phase) {
                return self.follow(scene, way, "finished").map(|()| true);
            }
        }
        let next = if index + 1 < situation.phases.len() {
            Destination::Phase(index + 1)
        } else {
            Destination::Completed(None)
        };
        self.go(scene, &next, "finished").map(|()| true)
    }

    fn choose_branch<'p>(&self, scene: &Scene, phase: &'p Phase) -> Option<&'p Transition> {
        let mut eval = Eval::new(self.world, &[]).on(scene.number);
        let open = phase.next.iter().filter_map(|branch| {
            let holds = branch.way.condition.as_ref().is_none_or(|condition| eval.holds(condition));
            let weight = branch.weight.as_ref().map(|weight| eval.score(weight));
            (holds && weight.is_none_or(|weight| weight > 0.0)).then_some((&branch.way, weight))
        });
        let open: Vec<_> = open.collect();
        let (first, weight) = open.first()?;
        if weight.is_none() {
            return Some(first);
        }
        let weights: Vec<_> = open.iter().map(|(_, weight)| weight.unwrap_or(0.0)).collect();
        let mut rng =
            Rng::keyed(self.world.seed(), "branch", scene.number, self.world.now()).and(scene.progress.entered);
        rng.weighted(&weights).map(|drawn| open[drawn].0)
    }

    /// Runs a branch's or an exit's effects and goes where it leads. `reason` is given if that ends the scene.
    pub(super) fn follow(&mut self, scene: &mut Scene, way: &Transition, reason: &'static str) -> SceneFlow {
        self.require(scene, &[&way.effects])?;
        way.to.as_ref().map_or(Ok(()), |to| self.go(scene, to, reason))
    }

    fn go(&mut self, scene: &mut Scene, to: &Destination, reason: &'static str) -> SceneFlow {
        match to {
            Destination::Phase(index) => self.enter(scene, *index),
            Destination::Completed(ending) => {
                Err(SceneEnd { completed: true, ending: ending.clone(), reason: Name::fixed(reason), detail: None })
            }
            Destination::Aborted => Err(SceneEnd::abort(
                "exit",
                format!("it was given up in `{}`", scene.phase().map_or("", |phase| &phase.name)),
            )),
        }
    }

    fn enter(&mut self, scene: &mut Scene, index: usize) -> SceneFlow {
        let (now, limit, name) =
            (self.world.now(), self.world.schema().settings.chain_limit, scene.situation.phases[index].name.clone());
        if index <= scene.progress.phase && self.scenes.chain.lap(scene.number) > limit {
            return Err(SceneEnd::abort(
                "chain_limit",
                format!("it went back to `{name}` {limit} times with no time passing"),
            ));
        }
        let progress = &mut scene.progress;
        if scene.situation.slack.is_some() {
            progress.note_entry(index);
        }
        for exit in &scene.situation.phases[progress.phase].exits {
            progress.since.remove(&exit.path);
        }
        (progress.phase, progress.phase_began, progress.next_join, progress.done) = (index, now, now, false);
        progress.entered = progress.entered.wrapping_add(1);
        progress.floors.clear();
        progress.anchors.clear();
        progress.playing.clear();
        for role in 0..scene.members.len() {
            (0..scene.members[role].len()).for_each(|index| self.start_phase_tree(scene, role, index));
        }
        self.give_marks(scene);
        self.announce(scene, "scene_phase", |event| event.text("phase", name));
        Ok(())
    }
}
