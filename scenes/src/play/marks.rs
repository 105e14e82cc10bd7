//! Gives each member that has a mark in this phase a point of its own on open ground, and something to face.

use std::f64::consts::{PI, TAU};

use npc_runtime::{Mark, Rank};
use world_model::ground::Ground;
use world_model::{EntityId, Eval, Pos, Value};

use super::SceneContext;
use crate::spec::{Arrangement, MarkSpec};
use crate::state::Scene;

const USUAL_DISTANCE: f64 = 1.2;
/// No two marks of a scene are nearer to each other than this.
const ROOM: f64 = 0.6;
/// A larger cast does not look for room, which takes quadratic time.
const MOST_TAKEN: usize = 512;
/// The turn from one point of a sunflower's spiral to the next.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

impl MarkSpec {
    /// Where the member at `place` of `count` would stand, were there no walls.
    fn point(&self, (anchor, direction): (Pos, f64), place: usize, count: usize) -> Pos {
        let (place, count, distance) = (place as f64, count as f64, self.distance.unwrap_or(USUAL_DISTANCE));
        match self.arrangement {
            Arrangement::At | Arrangement::Formation => anchor,
            Arrangement::Ring => anchor.moved(
                direction + TAU * place / count,
                self.distance.unwrap_or(distance.max(count * self.spacing / TAU)),
            ),
            Arrangement::Facing => anchor
                .moved(direction, distance)
                .moved(direction + PI / 2.0, (place - (count - 1.0) / 2.0) * self.spacing),
            Arrangement::Line => anchor.moved(direction, distance + place * self.spacing),
        }
    }
}

/// The nearest point that is open, in sight of `beside`, and not taken.
fn free_point(wanted: Pos, beside: Pos, taken: &[Pos], ground: &Ground) -> Pos {
    let beside = ground.nearest_open(beside).unwrap_or(beside);
    let is_free = |point: &Pos| {
        ground.is_open(*point) && ground.sees(beside, *point) && taken.iter().all(|other| other.dist(*point) >= ROOM)
    };
    let spiral =
        (0..1_024).map(|step| wanted.moved(GOLDEN_ANGLE * f64::from(step), 0.6 * ROOM * f64::from(step).sqrt()));
    { spiral }.find(is_free).unwrap_or(beside)
}

impl SceneContext<'_> {
    /// For a phase that begins, or whose members have changed. What the marks are measured from stays put for the phase.
    pub(super) fn give_marks(&mut self, scene: &mut Scene) {
        let situation = scene.situation.clone();
        let Some(phase) = situation.phases.get(scene.progress.phase) else { return };
        if situation.phases.iter().flat_map(|phase| &phase.marks).all(Option::is_none) {
            return;
        }
        scene
            .cast()
            .filter(|(role, _)| phase.marks[*role].is_none())
            .for_each(|(_, member)| _ = self.brains.set_mark(self.world, member, scene.number, None));
        let (ground, mut taken) = (self.world.schema().ground.clone(), Vec::new());
        let unmarked = scene.cast().filter(|(role, _)| phase.marks[*role].is_none() && situation.roles[*role].acts);
        taken.extend(unmarked.filter_map(|(_, member)| self.world.pos(member)).take(MOST_TAKEN));
        // A mark may be measured from a member who has a mark of its own, if that one's role is written first.
        let mut staged = self.world.clone();
        for (role, spec) in phase.marks.iter().enumerate().filter_map(|(role, spec)| Some((role, spec.as_ref()?))) {
            let (members, mut last) = (scene.members[role].clone(), None);
            for (place, &member) in members.iter().enumerate() {
                let frame: Vec<_> = [Value::Entity(member)].into_iter().chain(scene.props(role, place)).collect();
                let value = |formula| Eval::new(&staged, &frame).on(scene.number).value_or_nobody(formula);
                let (anchor, face) = (value(&spec.anchor), spec.face.as_ref().and_then(|face| value(face).pos()));
                let mark = match anchor.pos() {
                    _ if spec.arrangement == Arrangement::Formation => {
                        Some(Mark::Rank(rank(spec, anchor.entity(), place, members.len())))
                    }
                    None => None,
                    Some(pos) if spec.arrangement == Arrangement::At => {
                        Some(Mark::Point { pos: free_point(pos, pos, &taken, &ground), face })
                    }
                    Some(pos) => {
                        let own = staged.pos(member).filter(|own| *own != pos).map_or(0.0, |own| pos.bearing(own));
                        let measure =
                            *scene.progress.anchors.entry(role).or_insert((pos, spec.direction.unwrap_or(own)));
                        let ahead = last.filter(|_| spec.arrangement == Arrangement::Line).unwrap_or(measure.0);
                        let pos = free_point(spec.point(measure, place, members.len()), ahead, &taken, &ground);
                        Some(Mark::Point { pos, face: face.or(Some(ahead)) })
                    }
                };
                if let Some(Mark::Point { pos, .. }) = mark {
                    last = Some(pos);
                    taken.extend((taken.len() < MOST_TAKEN).then_some(pos));
                    staged.set_pos(member, Some(pos));
                }
                // One who has nothing else to do, and has arrived, sets out again.
                let is_done = phase.only_marks[role] && phase.awaits(role) && !scene.progress.playing.contains(&member);
                if self.brains.set_mark(self.world, member, scene.number, mark) && is_done {
                    self.start_phase_tree(scene, role, place);
                }
            }
        }
    }
}

fn rank(spec: &MarkSpec, leader: EntityId, place: usize, count: usize) -> Rank {
    let (row, column) = (place / spec.abreast, place % spec.abreast);
    let in_row = spec.abreast.min(count - row * spec.abreast);
    let behind = spec.distance.unwrap_or(USUAL_DISTANCE) + row as f64 * spec.spacing;
    Rank { leader, behind, beside: (column as f64 - (in_row as f64 - 1.0) / 2.0) * spec.spacing }
}
