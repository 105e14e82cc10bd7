//! What scenes ask of NPCs. The work itself happens in the next `advance`.

use std::sync::Arc;

use world_model::{EntityId, Value, World};

use super::{Brains, WakeReason};
use crate::state::{Mark, Part, PartChange, PartNotice, PartState, SyncPoint};
use crate::tree::Tree;

impl Brains {
    /// Gives an NPC a part. Unless it is an overlay, it takes the NPC from any other that is not.
    ///
    /// Every part ends in exactly one `PartChange::Left`, and its scene's board must stay open until then.
    pub fn assign(&mut self, world: &World, npc: EntityId, part: Part) {
        let before = self.brain(npc).and_then(|brain| brain.layers.scene()).map(|playing| playing.part.scene);
        if let Some(scene) = before.filter(|_| !part.overlay) {
            self.dismiss(world, npc, scene);
            self.shared.notices.push(PartNotice {
                npc,
                scene,
                news: PartChange::Taken("another scene took it".into()),
            });
        }
        let mut open = self.open(npc);
        open.brain.layers.parts.reserve_exact(1);
        open.brain.layers.parts.push(PartState::new(part));
        open.set_due(world, WakeReason::Turn, world.now());
        open.note_assignment(world);
    }

    /// Stops the part's tree, of which no more is heard, and begins this one. `args` are the cleanup's too from now on.
    pub fn play(&mut self, world: &World, npc: EntityId, scene: u64, tree: Option<Arc<Tree>>, args: Vec<Value>) {
        self.drop_news(npc, scene);
        // Its assignment names the phase.
        self.changed.insert(npc);
        self.change_part(world, npc, scene, |playing| {
            playing.replace(tree);
            playing.part.args = args;
        });
    }

    /// Cancels the part's actions, and runs its cleanups from the innermost out and then the role's.
    pub fn dismiss(&mut self, world: &World, npc: EntityId, scene: u64) {
        self.drop_news(npc, scene);
        self.change_part(world, npc, scene, PartState::dismiss);
    }

    /// Returns whether that is another mark than the part had.
    pub fn set_mark(&mut self, world: &World, npc: EntityId, scene: u64, mark: Option<Mark>) -> bool {
        let differs = self.playing(npc, scene).is_some_and(|playing| playing.part.mark.as_deref() != mark.as_ref());
        if differs {
            self.changed.insert(npc);
            self.change_part(world, npc, scene, |playing| playing.part.mark = mark.map(Box::new));
        }
        differs
    }

    /// The barrier or turn that the part has reached.
    pub fn cue(&self, npc: EntityId, scene: u64) -> Option<&SyncPoint> {
        self.playing(npc, scene)?.cue.as_ref()
    }

    /// Lets the part pass its barrier or take its turn.
    pub fn release(&mut self, world: &World, npc: EntityId, scene: u64) {
        if self.cue(npc, scene).is_some_and(|cue| !cue.released) {
            self.change_part(world, npc, scene, |playing| playing.cue.iter_mut().for_each(|cue| cue.released = true));
        }
    }

    /// What parts have to tell their scenes, oldest first.
    pub fn take_notices(&mut self) -> Vec<PartNotice> {
        self.shared.no_turn_has_told = true;
        std::mem::take(&mut self.shared.notices)
    }

    fn playing(&self, npc: EntityId, scene: u64) -> Option<&PartState> {
        self.brain(npc)?.layers.parts.iter().find(|playing| playing.part.scene == scene && playing.is_in())
    }

    fn change_part(&mut self, world: &World, npc: EntityId, scene: u64, change: impl FnOnce(&mut PartState)) {
        if self.playing(npc, scene).is_none() {
            return;
        }
        let mut open = self.open(npc);
        open.brain.layers.parts.iter_mut().find(|playing| playing.part.scene == scene && playing.is_in()).map(change);
        open.set_due(world, WakeReason::Turn, world.now());
        open.note_assignment(world);
    }

    /// News of a tree that has been replaced would be taken for news of the next.
    fn drop_news(&mut self, npc: EntityId, scene: u64) {
        if self.shared.no_turn_has_told {
            return;
        }
        let is_final = |news: &PartChange| matches!(news, PartChange::Taken(_) | PartChange::Left);
        self.shared.notices.retain(|notice| (notice.npc, notice.scene) != (npc, scene) || is_final(&notice.news));
    }
}
