//! Scenes for which members must be made. They start after those that the people who exist can play.

use std::collections::BTreeMap;
use std::sync::Arc;

use solver::Rules;
use world_model::{Cause, Rng};

use super::SceneContext;
use crate::casting::{Chosen, DueTry, LiveRules, problem};
use crate::spec::{Pins, Situation};

/// The most scenes with newcomers that one try of a situation starts. The next try goes on.
const MOST_SCENES: usize = 64;

impl SceneContext<'_> {
    /// For a ticket that has found no cast.
    pub(super) fn newcomers_for(&self, due_try: &DueTry) -> Option<Chosen> {
        let live = due_try.situation.pattern.spawns().then(|| due_try.rules(self.scenes, self.world))?;
        let problem = due_try.problem(self.world, &live).seed(self.scenes.casting_seed(self.world));
        solver::cast_with_newcomers(&problem, &[], self.world.schema().settings.casting_budget).map(Chosen::from)
    }

    /// Newcomers never run out, so a try goes on only while each scene reserves somebody who existed.
    pub(super) fn start_with_newcomers(&mut self, situation: &Arc<Situation>) {
        let roles = situation.pattern.roles();
        let needs_others = roles.iter().any(|role| role.reserve && role.min > 0 && role.spawn.is_none());
        let now = self.world.now();
        if !needs_others && self.scenes.running.of_situation(&situation.name).any(|scene| scene.progress.started == now)
        {
            return;
        }
        let (mut passed_over, mut rng) =
            (Vec::new(), Rng::keyed(self.world.seed(), "newcomers", situation.name.digest(), now));
        for _ in 0..if needs_others { MOST_SCENES } else { 1 } {
            let live = LiveRules::automatic(self.scenes, self.world, situation);
            let problem =
                problem(situation, self.world, &Pins::new(), Some(&live)).seed(self.scenes.casting_seed(self.world));
            let budget = self.world.schema().settings.casting_budget;
            let Some(found) =
                live.closed().is_empty().then(|| solver::cast_with_newcomers(&problem, &passed_over, budget)).flatten()
            else {
                return;
            };
            drop(live);
            if rng.chance(self.scenes.chance(situation)) && !self.is_left_out(situation, &found.cast.members) {
                self.begin(situation, found, situation.priority, &BTreeMap::new(), Cause::Clock);
            } else {
                passed_over.push(found.cast);
            }
        }
    }
}
