//! Barriers and turns: who may go on.

use npc_runtime::SyncKind;
use world_model::{EntityId, Name};

use super::SceneContext;
use crate::state::Scene;

/// A member whose tree has barriers or turns, and has yet to succeed.
struct SyncMember<'s> {
    npc: EntityId,
    has: &'s [(SyncKind, Name)],
    /// Where it stands, and whether it has been let through.
    at: Option<((SyncKind, Name), bool)>,
}

impl SyncMember<'_> {
    fn waits(&self) -> Option<&(SyncKind, Name)> {
        self.at.as_ref().filter(|(_, released)| !released).map(|(cue, _)| cue)
    }
}

impl SceneContext<'_> {
    pub(super) fn release_sync_points(&mut self, scene: &mut Scene) {
        let situation = scene.situation.clone();
        let Some(phase) = situation.phases.get(scene.progress.phase) else { return };
        let player = |(role, npc): (usize, EntityId)| {
            let has = phase.trees[role].as_ref()?.cues();
            let at = || self.brains.cue(npc, scene.number).map(|cue| ((cue.kind, cue.name.clone()), cue.released));
            (!has.is_empty() && scene.progress.playing.contains(&npc)).then(|| SyncMember { npc, has, at: at() })
        };
        let players: Vec<_> = scene.cast().filter_map(player).collect();
        let mut awaited: Vec<_> = Vec::new();
        for cue in players.iter().filter_map(SyncMember::waits) {
            if !awaited.contains(&cue) {
                awaited.push(cue);
            }
        }
        let waiting_at =
            |cue| players.iter().filter(move |player| player.waits() == Some(cue)).map(|player| player.npc);
        let mut released = Vec::new();
        for &cue in &awaited {
            let concerned: Vec<_> = players.iter().filter(|player| player.has.contains(cue)).collect();
            match cue.0 {
                SyncKind::Barrier if concerned.iter().all(|player| player.waits() == Some(cue)) => {
                    released.extend(waiting_at(cue))
                }
                SyncKind::Barrier => {}
                SyncKind::Turn => {
                    if let Some(next) = next_in_turn(scene, &concerned, cue) {
                        scene.progress.floors.insert(cue.1.clone(), next);
                        released.push(next);
                    }
                }
            }
        }
        // Branches can leave everyone at different barriers, and then nobody else will come.
        if let Some(first) =
            awaited.first().filter(|_| released.is_empty() && players.iter().all(|player| player.waits().is_some()))
        {
            released.extend(waiting_at(first));
        }
        released.into_iter().for_each(|npc| self.brains.release(self.world, npc, scene.number));
    }
}

/// Who gets the floor now. Nobody does while it is taken, or while the next in line is still on his way to it.
fn next_in_turn(scene: &Scene, concerned: &[&SyncMember], turn: &(SyncKind, Name)) -> Option<EntityId> {
    if concerned.iter().any(|player| matches!(&player.at, Some((cue, true)) if cue == turn)) {
        return None;
    }
    let last = scene.progress.floors.get(&turn.1).and_then(|last| scene.position(*last));
    let start = concerned.iter().position(|player| scene.position(player.npc) > last).unwrap_or(0);
    let mut in_order = concerned[start..].iter().chain(&concerned[..start]);
    let next = in_order.find(|player| player.waits().is_none_or(|cue| cue == turn))?;
    next.waits().map(|_| next.npc)
}
