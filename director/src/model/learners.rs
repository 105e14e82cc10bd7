//! The experiences of all NPCs.

use std::collections::BTreeSet;

use world_model::base::OrdSet;
use world_model::{EntityId, Table};

use super::Experiences;

#[derive(Clone, Default)]
pub(crate) struct Learners {
    pub(crate) experiences: Table<EntityId, Experiences>,
    /// Each argument of a rule with an NPC who has tried it, so that a removal does not read them all.
    arguments: OrdSet<(EntityId, EntityId)>,
}

fn arguments(npc: EntityId, all: &Experiences) -> impl Iterator<Item = (EntityId, EntityId)> {
    all.iter().flat_map(|one| &one.rule.args).map(move |argument| (*argument, npc))
}

impl Learners {
    pub(crate) fn of(&self, npc: EntityId) -> Experiences {
        self.experiences.get(&npc).cloned().unwrap_or_default()
    }

    pub(crate) fn set(&mut self, npc: EntityId, all: Experiences) {
        arguments(npc, &self.of(npc)).for_each(|pair| _ = self.arguments.remove(&pair));
        self.arguments.extend(arguments(npc, &all));
        self.experiences.set(&npc, Some(all).filter(|all| !all.is_empty()));
    }

    /// For when `experiences` has been read from records.
    pub(crate) fn index(&mut self) {
        self.arguments = self.experiences.iter().flat_map(|(npc, all)| arguments(*npc, all)).collect();
    }

    /// Drops what those who are removed have learnt, and what others have learnt about them.
    pub(crate) fn forget(&mut self, removed: &BTreeSet<EntityId>) {
        removed.iter().for_each(|npc| self.set(*npc, Experiences::default()));
        let about =
            |gone: &EntityId| self.arguments.range((*gone, EntityId::from_index(0))..=(*gone, EntityId::NOBODY));
        for npc in removed.iter().flat_map(about).map(|(_, npc)| *npc).collect::<BTreeSet<_>>() {
            let all = self.of(npc);
            let kept = all.iter().filter(|one| !one.rule.holds(&|entity| removed.contains(&entity)));
            self.set(npc, kept.cloned().collect());
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tries_of(targets: &[usize]) -> Experiences {
        let one = |target| {
            let rule = json!({"name": "ask", "args": [EntityId::from_index(target)]});
            json!({"goal": "eat", "rule": rule, "counts": [1, 0], "efforts": 0, "since": world_model::Time::ZERO})
        };
        targets.iter().map(|target| serde_json::from_value(one(*target)).unwrap()).collect()
    }

    #[test]
    fn a_removal_drops_what_was_learnt_by_and_about_an_entity_also_after_a_load() {
        let [ann, bo, cy] = [0, 1, 2].map(EntityId::from_index);
        let mut played = Learners::default();
        for (npc, targets) in [(ann, [2, 9]), (ann, [1, 2]), (bo, [0, 2]), (cy, [1, 1])] {
            played.set(npc, tries_of(&targets));
        }
        let mut loaded = Learners { experiences: played.experiences.clone(), ..Learners::default() };
        loaded.index();
        for mut learners in [played, loaded] {
            learners.forget(&[bo].into());
            assert_eq!(Vec::from_iter(learners.experiences.iter()), [(&ann, &tries_of(&[2]))]);
            assert_eq!(Vec::from_iter(learners.arguments.iter()), [&(cy, ann)]);
        }
    }
}
