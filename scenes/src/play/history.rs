//! What a scene leaves in history: its start, who took which role beside whom, and how it ended.

use world_model::world::Counts;
use world_model::{EntityId, Name};

use super::SceneContext;
use crate::spec::Situation;
use crate::state::Scene;

impl SceneContext<'_> {
    fn record(&mut self, situation: &Situation, label: &Name, counts: Counts, who: &[EntityId], with: &[EntityId]) {
        if !situation.quiet && (counts == Counts::World || !who.is_empty()) {
            self.world.record(label, counts, who, with, situation.forget_after);
        }
    }

    pub(super) fn record_start(&mut self, situation: &Situation) {
        self.record(situation, &situation.name, Counts::World, &[], &[]);
    }

    /// `newcomers` are in creation order. Those who were there already meet them too.
    pub(super) fn record_entry(&mut self, scene: &Scene, newcomers: &[EntityId]) {
        let situation = &scene.situation;
        if situation.quiet || newcomers.is_empty() {
            return;
        }
        let everyone: Vec<_> = scene.cast().map(|(_, member)| member).collect();
        let by_role: Vec<_> =
            (0..scene.members.len()).map(|role| situation.pattern.members_of(&scene.members, role)).collect();
        let roles = situation.role_labels.iter().zip(by_role.iter().map(|members| &members[..]));
        for (label, members) in [(&situation.name, &everyone[..])].into_iter().chain(roles) {
            let (new, old): (Vec<_>, Vec<_>) = members.iter().partition(|one| newcomers.binary_search(one).is_ok());
            self.record(situation, label, Counts::Each, &new, &everyone);
            self.record(situation, label, Counts::PairsOnly, &old, newcomers);
        }
    }

    /// `outcome` is `completed`, `aborted` or a named one.
    pub(super) fn record_outcome(&mut self, scene: &Scene, outcome: &str) {
        let label = [&scene.situation.name, ":", outcome].concat().into();
        let everyone: Vec<_> = scene.cast().map(|(_, member)| member).collect();
        self.record(&scene.situation, &label, Counts::World, &[], &[]);
        self.record(&scene.situation, &label, Counts::Each, &everyone, &everyone);
    }
}
