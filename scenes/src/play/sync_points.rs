//! Barriers and turns: who may go on. Each arrival brings a look, so a look must not cost the whole cast.

use npc_runtime::{Brains, SyncKind};
use world_model::{EntityId, Name};

use super::SceneContext;
use crate::state::Scene;

type Point = (SyncKind, Name);

/// The members whose trees have barriers or turns, and have yet to succeed.
struct SyncMembers<'s> {
    scene: &'s Scene,
    brains: &'s Brains,
}

/// The members in an order that has nothing to do with that of their arrivals. The first who is still on his way is then
/// soon found, as long as many are.
fn scattered(members: &[EntityId]) -> impl Iterator<Item = EntityId> {
    const PRIME: u64 = 2_654_435_761;
    let count = members.len() as u64;
    (0..count).map(move |place| members[(place * PRIME % count) as usize])
}

impl SyncMembers<'_> {
    fn points(&self, role: usize) -> &[Point] {
        self.scene.tree(role).map_or(&[], |tree| tree.cues())
    }

    fn plays(&self, npc: &EntityId) -> bool {
        self.scene.progress.playing.contains(npc)
    }

    /// Those whose trees have this point, or any.
    fn concerned(&self, point: Option<&Point>) -> impl Iterator<Item = EntityId> {
        let has = move |role: &usize| self.points(*role).iter().any(|own| point.is_none_or(|point| own == point));
        let roles = (0..self.scene.members.len()).filter(has);
        roles.flat_map(|role| scattered(&self.scene.members[role])).filter(|npc| self.plays(npc))
    }

    /// Where it stands, if it has been let through there, or if it has not.
    fn at(&self, npc: EntityId, released: bool) -> Option<Point> {
        let cue = self.brains.cue(npc, self.scene.number).filter(|cue| cue.released == released)?;
        Some((cue.kind, cue.name.clone()))
    }

    fn waits_at(&self, npc: EntityId, point: &Point) -> bool {
        self.at(npc, false).as_ref() == Some(point)
    }

    /// Who gets the floor now. Nobody does while it is taken, or while the next in line is still on his way to it.
    fn next_in_turn(&self, turn: &Point) -> Option<EntityId> {
        let (members, last) = (&self.scene.members, self.scene.progress.floors.get(&turn.1));
        if last.is_some_and(|last| self.at(*last, true).as_ref() == Some(turn)) {
            return None;
        }
        let (role, index) = last.and_then(|last| self.scene.position(*last)).map_or((0, 0), |at| (at.0, at.1 + 1));
        let others = (role + 1..members.len()).chain(0..role).map(|other| (other, &members[other][..]));
        let round =
            [(role, &members[role][index..])].into_iter().chain(others).chain([(role, &members[role][..index])]);
        let in_order = round.filter(|(role, _)| self.points(*role).contains(turn)).flat_map(|(_, members)| members);
        let next =
            in_order.copied().find(|npc| self.plays(npc) && self.at(*npc, false).is_none_or(|at| at == *turn))?;
        self.waits_at(next, turn).then_some(next)
    }
}

impl SceneContext<'_> {
    pub(super) fn release_sync_points(&mut self, scene: &mut Scene) {
        let (members, mut points) = (SyncMembers { scene, brains: self.brains }, Vec::new());
        for point in (0..scene.members.len()).flat_map(|role| members.points(role)) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        if points.is_empty() {
            return;
        }
        let (mut released, mut floors) = (Vec::new(), Vec::new());
        for point in points {
            if point.0 == SyncKind::Turn {
                floors.extend(members.next_in_turn(point).map(|next| (point.1.clone(), next)));
            } else if members.concerned(Some(point)).all(|npc| members.waits_at(npc, point)) {
                released.extend(members.concerned(Some(point)));
            }
        }
        released.extend(floors.iter().map(|(_, next)| *next));
        // Branches can leave everyone at different barriers, and then nobody else will come.
        if released.is_empty()
            && members.concerned(None).all(|npc| members.at(npc, false).is_some())
            && let Some(first) = scene.cast().find_map(|(_, npc)| members.at(npc, false))
        {
            released.extend(members.concerned(None).filter(|npc| members.waits_at(*npc, &first)));
        }
        scene.progress.floors.extend(floors);
        released.into_iter().for_each(|npc| self.brains.release(self.world, npc, scene.number));
    }
}
