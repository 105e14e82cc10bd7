//! Actions, from their start to their one end, whether the game plays them or the service does.

use std::sync::Arc;

use world_model::base::Items;
use world_model::world::Field;
use world_model::{Cause, Event, Kind, Time, Value};

use super::Turn;
use crate::state::{ActionResult, Progress, RunningAction};
use crate::tree::{ActionDef, Motion};

impl Turn<'_> {
    #[inline]
    pub fn game_plays(&self) -> bool {
        self.world.is_embodied(self.me) && self.shared.skip != Some(true) && self.world.kind(self.me) == Kind::Npc
    }

    /// Ends the actions that are due, and hands over those whose player has changed.
    pub fn play_actions(&mut self) {
        let by_game = self.game_plays();
        // A report may have ended its walk.
        if self.world.stretch(self.me).is_some() && self.body.actions.iter().all(|action| action.walk.is_none()) {
            self.stand_still();
        }
        for index in 0..self.body.actions.len() {
            self.play(index);
            if self.body.actions[index].by_game != by_game && self.body.actions[index].is_open() {
                self.hand_over(index, by_game);
                self.play(index);
            }
        }
        self.drop_ended_orphans();
    }

    #[inline(always)]
    pub fn drop_ended_orphans(&mut self) {
        if self.body.actions.iter().any(|action| action.orphan) {
            while let Some(index) = self.body.actions.iter().position(|action| action.orphan && !action.is_open()) {
                self.shared.ended.add(self.world, self.me, self.body.actions.remove(index));
            }
        }
    }

    #[inline]
    pub fn play(&mut self, index: usize) {
        let action = &self.body.actions[index];
        if let Some(motion) = action.def.motion.filter(|_| !action.by_game && action.is_open()) {
            self.move_on(index, motion);
        } else if action.walk.is_some() {
            self.walk_on(index);
        } else if action.due <= self.now && action.is_open() && !(action.by_game && self.extend_game_walk(index)) {
            let action = &mut self.body.actions[index];
            action.end(if action.by_game { ActionResult::TimedOut } else { ActionResult::Succeeded });
        }
    }

    /// The game gets a full timeout for an action that it takes over; the service plays what is left of one.
    fn hand_over(&mut self, index: usize, by_game: bool) {
        self.halt_walk(index);
        self.body.actions[index].by_game = by_game;
        let (deadline, pos) =
            (self.deadline(&self.body.actions[index]), self.pos_to_compare(&self.body.actions[index]));
        let action = &mut self.body.actions[index];
        action.last_pos = pos;
        match action.progress {
            _ if by_game => {
                action.due = deadline;
                self.show_way(index);
            }
            Progress::Cancelling => action.end(ActionResult::Cancelled),
            _ if action.def.walks => self.plan_walk(index, None),
            _ if action.def.motion.is_some() => action.due = self.now,
            _ => action.due = (action.started + action.duration).max(self.now),
        }
    }

    fn deadline(&self, action: &RunningAction) -> Time {
        // These go on until they are stopped, so there is no report to wait for.
        if matches!(action.def.motion, Some(Motion::Follow | Motion::Wander)) {
            return Time::NEVER;
        }
        self.now + action.def.timeout.unwrap_or(action.duration + self.world.schema().settings.action_timeout)
    }

    /// Returns its place among the open actions.
    #[inline]
    pub fn start(&mut self, def: &Arc<ActionDef>, args: Items, duration: Time) -> usize {
        self.body.started = self.body.started.wrapping_add(1);
        let mut action = RunningAction {
            number: self.body.started,
            def: def.clone(),
            args,
            progress: Progress::Running,
            by_game: self.game_plays(),
            orphan: false,
            started: self.now,
            duration,
            due: self.now + duration,
            walk: None,
            threshold: None,
            doorway: None,
            last_pos: None,
            result: None,
            details: None,
        };
        if self.shared.announces_actions {
            self.announce(&action);
        }
        if action.by_game {
            (action.due, action.last_pos) = (self.deadline(&action), self.pos_to_compare(&action));
            self.acts += 1;
        }
        self.body.actions.push(action);
        self.body.actions.len() - 1
    }

    #[cold]
    fn announce(&mut self, action: &RunningAction) {
        let args: Vec<_> =
            action.def.params.iter().map(|(name, _)| name.clone()).zip(action.args.iter().cloned()).collect();
        let event = Event::new("action_started", Cause::Entity(self.me)).value("npc", Value::Entity(self.me));
        self.world.emit(event.text("action", action.def.name.clone()).with("args", Field::Map(args.into())));
    }

    #[inline]
    fn index_of(&self, number: u64) -> Option<usize> {
        self.body.actions.iter().position(|action| action.number == number)
    }

    /// Takes an action that has ended, with the game's result if it gave one.
    #[inline]
    pub fn take_ended(&mut self, number: u64) -> Option<(ActionResult, Option<Box<world_model::Json>>)> {
        let Some(index) = self.index_of(number) else { return Some((ActionResult::Cancelled, None)) };
        let Progress::Ended(outcome) = self.body.actions[index].progress else { return None };
        let mut action = self.body.actions.remove(index);
        let result = action.result.take();
        self.shared.ended.add(self.world, self.me, action);
        Some((outcome, result))
    }

    /// Asks for an action to stop, and takes it once it has.
    pub fn cancel(&mut self, number: u64) -> Option<ActionResult> {
        if let Some(index) =
            self.index_of(number).filter(|index| self.body.actions[*index].progress == Progress::Running)
        {
            self.halt_walk(index);
            let action = &mut self.body.actions[index];
            if action.by_game {
                (action.progress, action.due) =
                    (Progress::Cancelling, self.now + self.world.schema().settings.cancel_timeout);
            } else {
                action.end(ActionResult::Cancelled);
            }
        }
        self.take_ended(number).map(|(outcome, _)| outcome)
    }

    /// Cancels an action whose tree will not wait for it.
    pub fn disown(&mut self, number: u64) {
        self.cancel(number);
        if let Some(index) = self.index_of(number) {
            self.body.actions[index].orphan = true;
        }
    }
}
