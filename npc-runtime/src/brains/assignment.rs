//! What an NPC should be doing now, as the game is told.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::base::{json_number, mix};
use world_model::world::scene_id;
use world_model::{EntityId, EntitySet, Json, Kind, Name, Pos, Time, World};

use super::inputs::action_id;
use super::{Brains, OpenBrain};
use crate::state::{
    ActionDetails, ActionResult, Brain, EndedAction, EndedActions, Mark, Part, Progress, RunningAction, TreeRun,
};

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
    Dead,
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
    /// The game seconds that the service would take to play it.
    #[schema(value_type = f64)]
    pub duration: Json,
    /// The game seconds since it began, whoever has played it.
    #[schema(value_type = f64)]
    pub elapsed: Json,
    #[serde(flatten)]
    pub details: ActionDetails,
}

/// Where a member of a scene should stand, and what it should look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MarkView {
    pub pos: Pos,
    pub face: Option<Pos>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActionOutcome {
    Succeeded,
    Failed,
    Cancelled,
}

/// An action that is over.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct EndedActionView {
    pub npc: Name,
    /// When it ended.
    #[schema(value_type = f64)]
    pub time: Json,
    pub outcome: ActionOutcome,
    /// As it was then.
    pub action: ActionView,
}

/// What one NPC should be doing now. Fields that do not apply are null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Assignment {
    pub npc: Name,
    pub source: Source,
    pub scene: Option<Name>,
    pub situation: Option<Name>,
    /// The scene's present phase.
    pub phase: Option<Name>,
    pub role: Option<Name>,
    pub task: Option<Name>,
    /// The sub-brain's name.
    pub brain: Option<Name>,
    /// The objects whose seats it holds.
    pub using: Vec<Name>,
    /// Left out unless it has one in this phase.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<MarkView>,
    pub actions: Vec<ActionView>,
}

impl EndedAction {
    fn action_view(&self, world: &World, epoch: &str) -> ActionView {
        let args = self.def.params.iter().zip(self.args());
        let is_cancelled = matches!(self.progress, Progress::Cancelling | Progress::Ended(ActionResult::Cancelled));
        ActionView {
            id: action_id(epoch, self.npc, self.number),
            name: self.def.name.clone(),
            args: Json::Object(args.map(|((name, _), value)| (name.to_string(), world.json(value))).collect()),
            state: if is_cancelled { ActionState::Cancel } else { ActionState::Run },
            duration: json_number(self.duration.min(Time::LAST).seconds()),
            elapsed: json_number((self.time - self.started).seconds()),
            details: self.details().cloned().unwrap_or_default(),
        }
    }

    pub fn view(&self, world: &World, epoch: &str) -> EndedActionView {
        let outcome = match self.progress {
            Progress::Ended(ActionResult::Succeeded) => ActionOutcome::Succeeded,
            Progress::Ended(ActionResult::Cancelled | ActionResult::Rerouted) => ActionOutcome::Cancelled,
            _ => ActionOutcome::Failed,
        };
        let action = self.action_view(world, epoch);
        EndedActionView { npc: world.id(self.npc).clone(), time: json_number(self.time.seconds()), outcome, action }
    }
}

/// From the outermost in, each once.
fn objects_in_use(world: &World, brain: &Brain) -> Vec<Name> {
    let mut ids = Vec::new();
    let mut note = |run: &TreeRun| {
        for id in run.state.calls.iter().filter_map(|call| Some(world.id(call.seat.as_ref()?.object))) {
            if !ids.contains(id) {
                ids.push(id.clone());
            }
        }
    };
    brain.layers.runs().for_each(|run| run.each(&mut note));
    ids
}

/// Who has claimed an NPC, with the part, or the name of the task or sub-brain.
#[inline(always)]
fn claim<'b>(world: &World, npc: EntityId, brain: Option<&'b Brain>) -> (Source, Option<&'b Part>, Option<&'b Name>) {
    if world.is_dead(npc) {
        return (Source::Dead, None, None);
    }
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

/// An action only ever goes from running to cancelling to ended, so counts tell all that can change but a walk's way.
#[inline]
pub(super) fn signature(world: &World, npc: EntityId, brain: &Brain) -> u64 {
    let (source, part, name) = claim(world, npc, Some(brain));
    let who = part.map(|part| part.scene ^ part.role.digest()).or(name.map(Name::digest)).unwrap_or(0);
    let stages = brain.body.actions.iter().map(|action| match action.progress {
        Progress::Running => 2,
        Progress::Cancelling => 1,
        Progress::Ended(_) => 0,
    });
    let ways = brain.body.actions.iter().flat_map(|action| &action.details).flat_map(|details| &details.way);
    let who = ways.flat_map(|point| point.0).fold(who, |who, coordinate| mix(who, coordinate.to_bits()));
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
    /// Without its `phase`, which only the scene knows.
    pub fn assignment(&self, world: &World, epoch: &str, npc: EntityId) -> Assignment {
        let (source, part, name) = claim(world, npc, self.brain(npc));
        // One that is open is shown as if it ended now.
        let view =
            |action: &RunningAction| EndedAction::new(npc, world.now(), action.clone()).action_view(world, epoch);
        let actions = self.brain(npc).into_iter().flat_map(|brain| &brain.body.actions);
        Assignment {
            npc: world.id(npc).clone(),
            source,
            scene: part.map(|part| scene_id(part.scene)),
            situation: part.map(|part| part.situation.clone()),
            phase: None,
            mark: part.and_then(|part| {
                if let Mark::Point { pos, face } = **part.mark.as_ref()? { Some(MarkView { pos, face }) } else { None }
            }),
            role: part.map(|part| part.role.clone()),
            task: name.filter(|_| source == Source::Schedule).cloned(),
            brain: name.filter(|_| source == Source::Brain).cloned(),
            using: self.brain(npc).map(|brain| objects_in_use(world, brain)).unwrap_or_default(),
            actions: actions.filter(|action| action.is_open()).map(view).collect(),
        }
    }

    pub fn source(&self, world: &World, npc: EntityId) -> Source {
        claim(world, npc, self.brain(npc)).0
    }

    /// The NPCs whose assignment has changed, or that were added, embodied or released, since the last call, and the
    /// entities of any kind that were removed.
    pub fn take_changed(&mut self) -> EntitySet {
        let (changed, reseated) = (std::mem::take(&mut self.changed), std::mem::take(&mut self.shared.seats.changed));
        if reseated.is_empty() { changed } else { changed.union(&reseated) }
    }

    /// The NPCs' actions that have ended since the last call. Each has changed its NPC's assignment.
    pub fn take_ended(&mut self) -> EndedActions {
        self.shared.ended.take()
    }

    /// The place that an NPC's schedules give it at some time, with their conditions as they are now.
    pub fn place_at(&self, world: &World, npc: EntityId, time: Time) -> Option<EntityId> {
        self.schedule_queries.place_at(world, npc, time)
    }
}
