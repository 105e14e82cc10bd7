//! What a game needs to know of the scene that an NPC plays in.

use std::collections::BTreeSet;

use world_model::{EntitySet, Name};

use super::Scenes;

impl Scenes {
    /// The name of a running scene's present phase.
    pub fn phase_name(&self, scene: u64) -> Option<&Name> {
        Some(&self.running.get(&scene)?.phase()?.name)
    }

    /// All who play in a scene in which one of these plays. Those whom a scene only refers to do not count.
    pub fn players_with(&self, npcs: &EntitySet) -> EntitySet {
        let (mut seen, mut players) = (BTreeSet::new(), EntitySet::default());
        for (scene, role) in npcs.iter().flat_map(|npc| self.running.roles_of(npc)) {
            let acts = |role: usize| scene.situation.roles[role].acts;
            if acts(role) && seen.insert(scene.number) {
                scene.cast().filter(|(role, _)| acts(*role)).for_each(|(_, member)| _ = players.insert(member));
            }
        }
        players
    }

    /// Grows whenever anyone enters or leaves a scene. For caches only: it starts again after a load.
    pub fn members_revision(&self) -> u64 {
        self.running.members_revision
    }
}
