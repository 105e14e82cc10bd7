//! A check of the invariants, for tests and simulations.

use std::collections::BTreeSet;

use world_model::world::Holder;
use world_model::{EntityId, World};

use super::Brains;
use crate::state::{Brain, Frame, NodeStage, Progress, Seat, TreeRun};
use crate::tree::{EndsWhen, NodeOp};
use crate::turn::is_away;

impl Brains {
    /// What is wrong, in a world where nothing is due any more. It looks at every NPC.
    pub fn audit(&self, world: &World) -> Vec<String> {
        let (mut faults, mut seats, mut waits) = (Vec::new(), Vec::new(), 0);
        for (npc, brain) in self.brains.iter().filter_map(|(npc, brain)| Some((npc, brain.as_deref()?))) {
            faults
                .extend(own_faults(world, npc, brain).into_iter().map(|fault| format!("`{}` {fault}", world.id(npc))));
            let mut note = |run: &TreeRun| {
                seats.extend(run.state.calls.iter().filter_map(|call| Some((npc, call.seat.clone()?))));
                waits += run.state.calls.iter().map(|call| call.waits.len()).sum::<usize>();
            };
            brain.layers.runs().for_each(|run| run.each(&mut note));
        }
        faults
            .extend((waits != self.shared.seats.queues.len()).then(|| "a queue has someone who does not wait".into()));
        let objects: BTreeSet<_> = seats
            .iter()
            .map(|(_, seat)| seat.object)
            .chain(self.shared.seats.used())
            .chain(world.claimed().iter())
            .collect();
        for object in objects {
            let held: Vec<_> = seats.iter().filter(|(_, seat)| seat.object == object).collect();
            faults.extend(self.seat_fault(world, object, &held).map(|fault| format!("`{}` {fault}", world.id(object))));
        }
        faults
    }

    fn seat_fault(&self, world: &World, object: EntityId, held: &[&(EntityId, Seat)]) -> Option<&'static str> {
        let indexed = self.shared.seats.at(object);
        let claimants: BTreeSet<_> = held.iter().filter(|(_, seat)| seat.claims).map(|(user, _)| *user).collect();
        match world.claim_on(object).map(|claim| claim.holder) {
            _ if indexed.len() != held.len() || !held.iter().all(|seat| indexed.contains(seat)) => {
                Some("has seats that no tree holds")
            }
            Some(Holder::User(user)) if !claimants.contains(&user) => {
                Some("is claimed for someone who does not use it")
            }
            _ => None,
        }
    }
}

fn own_faults(world: &World, npc: EntityId, brain: &Brain) -> Vec<&'static str> {
    let (actions, mut awaited) = (&brain.body.actions, BTreeSet::new());
    let mut note = |run: &TreeRun| {
        let awaits = |frame: &&Frame| {
            run.tree.nodes.get(frame.node as usize).is_some_and(|node| match node.op {
                NodeOp::ContestCall(_) => frame.mark != 0 && frame.phase != NodeStage::Done,
                _ => node.label.traits.ends == EndsWhen::WithAction && frame.phase == NodeStage::Running,
            })
        };
        awaited.extend(run.state.frames.iter().filter(awaits).map(|frame| frame.mark));
    };
    brain.layers.runs().for_each(|run| run.each(&mut note));
    let owned: BTreeSet<_> = actions.iter().filter(|action| !action.orphan).map(|action| action.number).collect();
    let is_away = is_away(world, npc);
    let walked: Vec<_> = actions.iter().filter_map(|action| action.walk.as_ref()?.stretch()).collect();
    let checks = [
        (!walked.iter().eq(world.stretch(npc)), "moves otherwise than its walk says"),
        (owned != awaited, "has an action that no node waits for, or the reverse"),
        (actions.iter().any(|action| action.due <= world.now()), "has an action that is past its deadline"),
        (
            is_away && actions.iter().any(|action| action.progress == Progress::Running),
            "is held or removed, but has orders",
        ),
        (
            is_away && (brain.layers.work.is_some() || !brain.layers.parts.is_empty()),
            "is held or removed, but runs a tree",
        ),
        (
            brain.layers.parts.iter().filter(|playing| playing.is_in() && !playing.part.overlay).count() > 1,
            "is in two scenes",
        ),
    ];
    checks.into_iter().filter(|(failed, _)| *failed).map(|(_, fault)| fault).collect()
}
