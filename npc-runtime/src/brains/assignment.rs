//! What an NPC should be doing now, as the game is told.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::base::mix;
use world_model::world::scene_id;
use world_model::{EntityId, EntitySet, Json, Kind, Name, Time, World};

use super::inputs::action_id;
use super::{Brains, OpenBrain};
use crate::state::{Brain, Part, Progress, RunningAction};

/// Who has claimed an NPC, even while it finishes earlier work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Idle,
    Schedule,
    Scene,
    /// A sub-brain.
    Brain,
    Held,
    /// It is at low detail, and runs no tree.
    Dormant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActionState {
    Run,
    Cancel,
}

/// One order to the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ActionView {
    pub id: String,
    pub name: Name,
    /// By the name of the parameter; an entity is its id.
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub args: Json,
    pub state: ActionState,
}

/// What one NPC should be doing now. Fields that do not apply are null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Assignment {
    pub npc: Name,
    pub source: Source,
    pub scene: Option<Name>,
    pub situation: Option<Name>,
    pub role: Option<Name>,
    pub task: Option<Name>,
    /// The sub-brain's name.
    pub brain: Option<Name>,
    pub actions: Vec<ActionView>,
}

/// Who has claimed an NPC, with the part, or the name of the task or sub-brain.
#[inline(always)]
fn claim<'b>(world: &World, npc: EntityId, brain: Option<&'b Brain>) -> (Source, Option<&'b Part>, Option<&'b Name>) {
    if world.is_held(npc) {
        return (Source::Held, None, None);
    }
    let Some(brain) = brain else { return (Source::Idle, None, None) };
    let layers = &brain.layers;
    // Between its last work and its next task, an NPC that has a schedule belongs to that.
    let is_finishing = || !brain.is_free() && !brain.active.is_empty();
    match (&layers.waiting_sub_brain, layers.scene(), layers.task()) {
        _ if layers.dormant.is_some() => (Source::Dormant, None, None),
        (Some(waiting_sub_brain), scene, _) if waiting_sub_brain.above_scenes || scene.is_none() => {
            (Source::Brain, None, Some(&waiting_sub_brain.name))
        }
        (_, Some(playing), _) => (Source::Scene, Some(&playing.part), None),
        (_, _, Some((name, _))) => (Source::Schedule, None, Some(name)),
        _ if is_finishing() => (Source::Schedule, None, None),
        _ => match layers.parts.iter().find(|playing| playing.is_in()) {
            Some(overlay) => (Source::Scene, Some(&overlay.part), None),
            None => (Source::Idle, None, None),
        },
    }
}

/// An action only ever goes from running to cancelling to ended, so counts tell all that can change.
#[inline]
pub(super) fn signature(world: &World, npc: EntityId, brain: &Brain) -> u64 {
    let (source, part, name) = claim(world, npc, Some(brain));
    let who = part.map(|part| part.scene ^ part.role.digest()).or(name.map(Name::digest)).unwrap_or(0);
    let stages = brain.body.actions.iter().map(|action| match action.progress {
        Progress::Running => 2,
        Progress::Cancelling => 1,
        Progress::Ended(_) => 0,
    });
    // That of a new brain, which is idle, comes to 0.
    let digest = |who, started, state| mix(mix(who, started), state);
    digest(who, brain.body.started, stages.sum::<u64>() << 8 | source as u64) ^ digest(0, 0, Source::Idle as u64)
}

impl OpenBrain<'_> {
    #[inline]
    pub(super) fn note_assignment(&mut self, world: &World) {
        let signature = signature(world, self.npc, self.brain);
        let differs = std::mem::replace(&mut self.brain.signature, signature) != signature;
        if differs && world.of_kind(Kind::Npc).contains(self.npc) {
            self.changed.insert(self.npc);
        }
    }
}

impl Brains {
    pub fn assignment(&self, world: &World, epoch: &str, npc: EntityId) -> Assignment {
        let (source, part, name) = claim(world, npc, self.brain(npc));
        let view = |action: &RunningAction| {
            let args = action
                .def
                .params
                .iter()
                .zip(&action.args)
                .map(|((name, _), value)| (name.to_string(), world.json(value)));
            ActionView {
                id: action_id(epoch, npc, action.number),
                name: action.def.name.clone(),
                args: Json::Object(args.collect()),
                state: if action.progress == Progress::Running { ActionState::Run } else { ActionState::Cancel },
            }
        };
        let actions = self.brain(npc).into_iter().flat_map(|brain| &brain.body.actions);
        Assignment {
            npc: world.id(npc).clone(),
            source,
            scene: part.map(|part| scene_id(part.scene)),
            situation: part.map(|part| part.situation.clone()),
            role: part.map(|part| part.role.clone()),
            task: name.filter(|_| source == Source::Schedule).cloned(),
            brain: name.filter(|_| source == Source::Brain).cloned(),
            actions: actions.filter(|action| action.is_open()).map(view).collect(),
        }
    }

    pub fn source(&self, world: &World, npc: EntityId) -> Source {
        claim(world, npc, self.brain(npc)).0
    }

    /// The NPCs whose assignment has changed, or that were added, embodied or released, since the last call, and the
    /// entities of any kind that were removed.
    pub fn take_changed(&mut self) -> EntitySet {
        std::mem::take(&mut self.changed)
    }

    /// The place that an NPC's schedules give it at some time, with their conditions as they are now.
    pub fn place_at(&self, world: &World, npc: EntityId, time: Time) -> Option<EntityId> {
        self.schedule_queries.place_at(world, npc, time)
    }
}
