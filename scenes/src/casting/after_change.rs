//! The rules of a live cast as they would be after a change to the world, for telling whether a repair is enough.

use npc_runtime::{GoalQuestion, GoalStep, Goals};
use solver::Rules;
use world_model::{Cause, Change, Time, World};

use super::LiveRules;

/// Enough for a change to switch a schedule or wake a sub-brain, and for those to react.
const ROUNDS: usize = 16;

/// Leaves whoever pursues a goal at it, since the planner is out of reach.
struct NoPlanner;

impl Goals for NoPlanner {
    fn pursue(&self, _: &World, _: GoalQuestion<'_>) -> GoalStep {
        GoalStep::Wait { until: Time::NEVER }
    }
}

impl LiveRules<'_> {
    pub(super) fn ask_after(&self, change: &Change, ask: &mut dyn FnMut(&World, &dyn Rules)) {
        let Some(mut brains) = self.brains.cloned() else { return };
        let mut world = self.world.clone();
        if change.apply(&mut world, &Cause::Request).is_err() {
            return;
        }
        for _ in 0..ROUNDS {
            let journal = world.take_journal();
            brains.notice(&mut world, &journal);
            if !(brains.advance(&mut world, &NoPlanner) || brains.switch_schedules(&mut world) || world.has_news()) {
                break;
            }
        }
        ask(
            &world,
            &LiveRules::new(self.scenes, &world, self.situation, self.priority, self.purpose).explained_by(&brains),
        );
    }
}
