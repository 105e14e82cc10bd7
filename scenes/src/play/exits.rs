//! `keep` and exits: what is watched while a phase runs.

use world_model::expr::EventPattern;
use world_model::{Eval, Formula, Name, Time, Value};

use super::phases::WakeOn;
use super::{SceneContext, SceneFlow};
use crate::spec::{Exit, Situation};
use crate::state::{HeardEvent, Scene, SceneEnd};

impl Situation {
    /// The exits that are open in a phase, the situation's first.
    pub(super) fn exits_in(&self, phase: usize) -> impl Iterator<Item = &Exit> {
        self.exits.iter().chain(self.phases.get(phase).into_iter().flat_map(|phase| &phase.exits))
    }
}

impl Exit {
    pub(super) fn opens(&self, scene: &Scene) -> Time {
        self.after + if self.of_phase { scene.progress.phase_began } else { scene.progress.started }
    }
}

impl SceneContext<'_> {
    fn holds(&self, scene: &Scene, condition: &Formula, wake_on: &mut WakeOn) -> bool {
        Eval::new(self.world, &[]).on(scene.number).recording(&mut wake_on.reads).holds(condition)
    }

    /// Whether something that is so now has been so for `span`. If not yet, the scene is woken when it would have.
    fn has_lasted(&self, scene: &mut Scene, path: &Name, is_so: bool, span: Time, wake_on: &mut WakeOn) -> bool {
        if !is_so {
            scene.progress.since.remove(path);
            return false;
        }
        let (now, since) = (self.world.now(), &mut scene.progress.since);
        let end = *since.entry(path.clone()).or_insert(now) + span;
        if end > now {
            wake_on.due = wake_on.due.min(end);
        }
        end <= now
    }

    pub(super) fn test_keep(&self, scene: &mut Scene, wake_on: &mut WakeOn) -> SceneFlow {
        for keep in &scene.situation.clone().keep {
            let broken = !self.holds(scene, &keep.condition, wake_on);
            if self.has_lasted(scene, &keep.path, broken, keep.grace, wake_on) {
                return Err(SceneEnd::abort("keep", format!("`{}` no longer holds", keep.condition.text)));
            }
        }
        Ok(())
    }

    /// Takes the first exit that needs no event and is ready. Returns whether there was one.
    pub(super) fn test_exits(&mut self, scene: &mut Scene, wake_on: &mut WakeOn) -> SceneFlow<bool> {
        let situation = scene.situation.clone();
        for exit in situation.exits_in(scene.progress.phase).filter(|exit| exit.event.is_none()) {
            if scene.progress.fired.contains(&exit.path) {
                continue;
            }
            if exit.opens(scene) > self.world.now() {
                wake_on.due = wake_on.due.min(exit.opens(scene));
                continue;
            }
            let holds = exit.way.condition.as_ref().is_none_or(|condition| self.holds(scene, condition, wake_on));
            if self.has_lasted(scene, &exit.path, holds, exit.lasting, wake_on) {
                scene.progress.fired.extend((!exit.of_phase).then(|| exit.path.clone()));
                return self.follow(scene, &exit.way, "exit").map(|()| true);
            }
        }
        Ok(false)
    }

    /// Takes the first exit that this event fires.
    pub(super) fn hear(&mut self, scene: &mut Scene, heard: &HeardEvent) -> SceneFlow {
        let situation = scene.situation.clone();
        for exit in situation.exits_in(scene.progress.phase) {
            let Some(pattern) = exit.event.as_ref().filter(|_| exit.opens(scene) <= self.world.now()) else { continue };
            let Some(board) = self.bound_board(scene, pattern, heard) else { continue };
            let holds = |condition: &Formula| Eval::new(self.world, &[]).with_board(&board).holds(condition);
            if !exit.way.condition.as_ref().is_none_or(holds) {
                continue;
            }
            if !self.scenes.chain.may_link(&situation.name, self.world) {
                break;
            }
            for place in pattern.slots() {
                self.world.set_on_board(scene.number, place, board[place].clone());
            }
            return self.follow(scene, &exit.way, "exit");
        }
        Ok(())
    }

    /// The board with the event's arguments in its variables, if the event concerns this scene's roles.
    fn bound_board(&self, scene: &Scene, pattern: &EventPattern, heard: &HeardEvent) -> Option<Vec<Value>> {
        let bound = pattern.bind(heard, self.world)?;
        let mut board = self.world.board(scene.number)?.values.clone();
        for (place, value) in bound {
            match scene.members.get(place) {
                Some(_) => {
                    let members = scene.situation.pattern.members_of(&scene.members, place);
                    value.items().iter().find(|named| members.contains(&named.entity()))?;
                }
                None => board[place] = self.world.present(value),
            }
        }
        Some(board)
    }
}
