//! Checks what must be true of scenes whenever a world has settled.

use world_model::World;
use world_model::world::{Holder, scene_id};

use crate::state::{Scene, Scenes};

impl Scenes {
    /// Every broken invariant, in words: double or leaked reservations, unfit members, scenes past their deadlines.
    pub fn audit(&self, world: &World) -> Vec<String> {
        let mut faults = Vec::new();
        for scene in self.running.values() {
            let name = format!("{} ({})", scene_id(scene.number), scene.situation.name);
            self.audit_scene(world, scene, &mut |fault| faults.push(format!("{name}: {fault}")));
        }
        for entity in world.claimed().iter() {
            let Some(Holder::Scene(number)) = world.claim_on(entity).map(|claim| claim.holder) else { continue };
            let claims =
                |scene: &Scene| scene.position(entity).is_some_and(|(role, _)| scene.situation.roles[role].claims);
            if !self.running.get(&number).is_some_and(|scene| claims(scene)) {
                faults.push(format!(
                    "{} is reserved by {}, which does not have it",
                    world.id(entity),
                    scene_id(number)
                ));
            }
        }
        for board in world.boards().filter(|board| *board <= self.counters.scenes) {
            if !self.running.contains_key(&board) && !self.parts.contains_key(&board) {
                faults.push(format!("the board of {} is open with nobody to read it", scene_id(board)));
            }
        }
        for (number, _) in self.tickets.pending.iter().filter(|(_, ticket)| ticket.deadline < world.now()) {
            faults.push(format!("{} is past its deadline", crate::ticket_id(*number)));
        }
        faults
    }

    fn audit_scene(&self, world: &World, scene: &Scene, fault: &mut impl FnMut(String)) {
        if world.now() >= scene.deadline() || scene.progress.due > scene.deadline() {
            fault("it is past its deadline, or will not wake for it".into());
        }
        for (role, members) in scene.situation.pattern.roles().iter().zip(&*scene.members) {
            if !(role.min..=role.max).contains(&members.len()) {
                fault(format!("`{}` has {} members", role.name, members.len()));
            }
        }
        for (role, member) in scene.cast() {
            let (spec, id) = (&scene.situation.roles[role], world.id(member));
            let overlays =
                |other: &&Scene| other.position(member).is_some_and(|(role, _)| other.situation.roles[role].overlay);
            if !world.exists(member)
                || ((spec.claims || spec.overlay) && world.is_held(member) && !world.is_dead(member))
                || (world.is_dead(member) && scene.situation.pattern.roles()[role].dead == Some(false))
            {
                fault(format!("{id} is removed, held or dead, and still in it"));
            }
            if scene.cast().filter(|(_, other)| *other == member).count() > 1 {
                fault(format!("{id} has two places in it"));
            }
            if spec.claims && world.claim_on(member).map(|claim| claim.holder) != Some(Holder::Scene(scene.number)) {
                fault(format!("{id} is in it without being reserved by it"));
            }
            if spec.overlay && self.running.with_member(member).filter(overlays).count() > 1 {
                fault(format!("{id} plays two overlays"));
            }
        }
    }
}
