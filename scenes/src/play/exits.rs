//! `keep` and exits: what is watched while a phase runs.

use world_model::{Eval, Formula, Name, Time, Type, Value};

use super::phases::Watch;
use super::{Crew, Flow};
use crate::spec::{Exit, Situation};
use crate::state::{End, Heard, Scene};

impl Situation {
    /// The exits that are open in a phase, the situation's first.
    pub(super) fn exits_in(&self, phase: usize) -> impl Iterator<Item = &Exit> {
        self.exits.iter().chain(self.phases.get(phase).into_iter().flat_map(|phase| &phase.exits))
    }
}

impl Exit {
    pub(super) fn is_phases(&self) -> bool {
        self.path.starts_with("/phases/")
    }

    pub(super) fn opens(&self, scene: &Scene) -> Time {
        self.after + if self.is_phases() { scene.progress.phase_began } else { scene.progress.started }
    }
}

impl Crew<'_> {
    fn holds(&self, scene: &Scene, condition: &Formula, watch: &mut Watch) -> bool {
        Eval::new(self.world, &[]).on(scene.number).recording(&mut watch.reads).holds(condition)
    }

    /// Whether something that is so now has been so for `span`. If not yet, the scene is woken when it would have.
    fn has_lasted(&self, scene: &mut Scene, path: &Name, is_so: bool, span: Time, watch: &mut Watch) -> bool {
        if !is_so {
            scene.progress.since.remove(path);
            return false;
        }
        let (now, since) = (self.world.now(), &mut scene.progress.since);
        let end = *since.entry(path.clone()).or_insert(now) + span;
        if end > now {
            watch.due = watch.due.min(end);
        }
        end <= now
    }

    pub(super) fn test_keep(&self, scene: &mut Scene, watch: &mut Watch) -> Flow {
        for keep in &scene.situation.clone().keep {
            let broken = !self.holds(scene, &keep.condition, watch);
            if self.has_lasted(scene, &keep.path, broken, keep.grace, watch) {
                return Err(End::abort("keep", format!("`{}` no longer holds", keep.condition.text)));
            }
        }
        Ok(())
    }

    /// Takes the first exit that needs no event and is ready. Returns whether there was one.
    pub(super) fn test_exits(&mut self, scene: &mut Scene, watch: &mut Watch) -> Flow<bool> {
        let situation = scene.situation.clone();
        for exit in situation.exits_in(scene.progress.phase).filter(|exit| exit.event.is_none()) {
            if scene.progress.fired.contains(&exit.path) {
                continue;
            }
            if exit.opens(scene) > self.world.now() {
                watch.due = watch.due.min(exit.opens(scene));
                continue;
            }
            let holds = exit.way.condition.as_ref().is_none_or(|condition| self.holds(scene, condition, watch));
            if self.has_lasted(scene, &exit.path, holds, exit.lasting, watch) {
                scene.progress.fired.extend((!exit.is_phases()).then(|| exit.path.clone()));
                return self.follow(scene, &exit.way, "exit").map(|()| true);
            }
        }
        Ok(false)
    }

    /// Takes the first exit that this event fires.
    pub(super) fn hear(&mut self, scene: &mut Scene, heard: &Heard) -> Flow {
        let situation = scene.situation.clone();
        for exit in situation.exits_in(scene.progress.phase).filter(|exit| exit.event.as_ref() == Some(&heard.name)) {
            let Some(board) = self.bound_board(scene, exit, heard).filter(|_| exit.opens(scene) <= self.world.now())
            else {
                continue;
            };
            if exit
                .way
                .condition
                .as_ref()
                .is_some_and(|condition| !Eval::new(self.world, &[]).with_board(&board).holds(condition))
            {
                continue;
            }
            if !self.may_link(&situation.name) {
                break;
            }
            for binding in &exit.bindings {
                self.world.set_on_board(scene.number, binding.place, board[binding.place].clone());
            }
            return self.follow(scene, &exit.way, "exit");
        }
        Ok(())
    }

    /// The board with the event's arguments in its variables, if the event concerns this scene's roles.
    fn bound_board(&self, scene: &Scene, exit: &Exit, heard: &Heard) -> Option<Vec<Value>> {
        let mut board = self.world.board(scene.number)?.values.clone();
        for binding in &exit.bindings {
            let argument = heard.arg(&binding.argument)?;
            if let Some(members) = scene.members.get(binding.place) {
                let named = self.world.coerce(argument, &Type::list(Type::Entity))?;
                named.items().iter().find(|entity| members.contains(&entity.entity()))?;
            } else {
                let variable = &scene.situation.variables[binding.place - scene.members.len()];
                board[binding.place] = self.world.present(self.world.coerce(argument, &variable.ty)?);
            }
        }
        Some(board)
    }
}
