//! The deadline of a walk that the game plays. A body walks in real time, however fast the game's clock runs.

use world_model::Pos;

use super::Turn;
use crate::state::{Progress, RunningAction};

impl Turn<'_> {
    /// What an action's `last_pos` is as its deadline is set.
    #[inline]
    pub(super) fn pos_to_compare(&self, action: &RunningAction) -> Option<Box<Pos>> {
        if action.by_game && action.def.walks { self.world.pos(self.me).map(Box::new) } else { None }
    }

    /// Gives a walk whose time is up more, if the NPC has got nearer since its deadline was set. Returns whether it did.
    pub(super) fn extend_game_walk(&mut self, index: usize) -> bool {
        let action = &self.body.actions[index];
        let here = self.pos_to_compare(action).filter(|_| action.progress == Progress::Running);
        let Some(here) = here.filter(|here| self.is_nearer(index, **here)) else { return false };
        let due = self.now + action.def.timeout.unwrap_or(self.world.schema().settings.action_timeout);
        let action = &mut self.body.actions[index];
        (action.last_pos, action.due) = (Some(here), due);
        due > self.now
    }

    /// Both are measured to where the target is now, so a chase counts. The way round a wall may lead away at first,
    /// and the game may take a short cut, so either the way or the straight line will do.
    fn is_nearer(&self, index: usize, here: Pos) -> bool {
        let Some(&before) = self.body.actions[index].last_pos.as_deref() else { return true };
        let Some(goal) = self.goal_at(index, self.now) else { return here != before };
        let way =
            |from: Pos| self.way(from, goal).map_or(f64::INFINITY, |legs| legs.iter().map(|leg| leg.length).sum());
        here.dist(goal) < before.dist(goal) || (here != before && way(here) < way(before))
    }
}
