use serde::{Deserialize, Serialize};
use world_model::{Name, Rng, Time, Value, World};

use super::{GroundModel, Instance, Model, PlannerMemory};

/// One use of one of the planner's own rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub(crate) rule: Instance,
    /// The digest of the state in which it began.
    before: u64,
    /// Set once its action has succeeded: whether the model allows that it changed nothing.
    may_be_blank: bool,
    #[serde(default)]
    pub(crate) began: Time,
}

impl Attempt {
    pub(crate) fn new(rule: Instance, ground: &GroundModel, began: Time) -> Self {
        Self { rule, began, before: ground.digest(), may_be_blank: false }
    }

    /// Records in memory that the action has succeeded. Gives the number of its outcome, unless none of the rule's outcomes fits what happened.
    pub(crate) fn conclude<A>(
        &mut self,
        model: &Model<A>,
        args: &[Value],
        memory: &mut PlannerMemory,
        ending: Option<&Name>,
        world: &World,
    ) -> Option<usize> {
        let frame = self.rule.frame(args);
        let rng = Rng::keyed(world.seed(), "outcome", self.rule.name.digest(), world.now()).and(self.before);
        let rng = frame.iter().fold(rng, |rng, value| rng.and(value.entity().index() as u64));
        let rule = model.action(&self.rule);
        let concluded = rule.and_then(|(rule, _)| memory.conclude(model, rule, &frame, ending, world, rng));
        self.may_be_blank = concluded.is_some_and(|(_, may_be_blank)| may_be_blank);
        concluded.map(|(outcome, _)| outcome)
    }

    /// Whether things have gone as the model allows: the state has changed, or need not have.
    pub(crate) fn went_well(&self, ground: &GroundModel, memory: &mut PlannerMemory) -> bool {
        let changed = ground.digest() != self.before;
        if changed {
            memory.progressed(&self.rule);
        }
        changed || (self.may_be_blank && memory.persists())
    }
}
