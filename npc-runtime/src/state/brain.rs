//! All that one NPC is doing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use world_model::{EntityId, Name, Reads, Time, Value};

use super::{FailedTargets, PartState, ReturningAsker, RunningAction, TreeRun};
use crate::library::SubBrain;

/// Something that went wrong, for a designer to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FailureNote {
    pub time: Time,
    pub tree: Name,
    pub node: Name,
    pub reason: String,
}

/// What all of an NPC's trees share.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedRunState {
    pub actions: SmallVec<[RunningAction; 1]>,
    /// How many actions it has ever started.
    pub started: u64,
    /// The work done at the instant `spent_at`. It also tells apart the random draws of one instant.
    pub spent: u32,
    pub spent_at: Time,
    pub cooldowns: ThinVec<(Name, Time)>,
    pub failure: Option<Arc<FailureNote>>,
    pub failed_targets: FailedTargets,
    pub returns: ThinVec<ReturningAsker>,
}

/// A task as it was chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChosenTask {
    pub place: EntityId,
    pub target: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RunState {
    Running,
    Cancelling,
    Cleaning,
}

/// The task or sub-brain whose tree is running.
#[derive(Clone, Debug)]
pub(crate) struct Work {
    pub name: Name,
    /// `None` for a sub-brain.
    pub task: Option<ChosenTask>,
    pub run: TreeRun,
    pub stage: RunState,
    pub began: Time,
    /// Whether it has given the game an order or taken a message.
    pub acted: bool,
}

/// The sub-brain that wants the NPC, though it may still be waiting for earlier work to stop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WaitingSubBrain {
    pub name: Name,
    pub above_scenes: bool,
}

/// A task or sub-brain that is not tried for a while.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BackOff {
    /// Its tree's key.
    pub tree: Name,
    pub until: Time,
    /// How often in a row it has taken no time.
    pub streak: u32,
}

/// An interrupted task that can be taken up again.
#[derive(Clone, Debug)]
pub(crate) struct SuspendedTask {
    pub name: Name,
    pub task: ChosenTask,
    pub run: TreeRun,
    pub expires: Time,
}

/// What is kept of an NPC at low detail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dormant {
    /// Its position, or else `place`, is as of this time.
    pub since: Time,
    /// The schedules whose `needs` it follows, by rising priority.
    pub needs: Vec<Name>,
    /// Where its schedules had last sent it by `since`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<EntityId>,
}

/// Who has the NPC.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layers {
    pub work: Option<Work>,
    /// Oldest first. Of those that are not overlays, only the first runs, and only the last can still be in its scene.
    pub parts: ThinVec<PartState>,
    pub waiting_sub_brain: Option<WaitingSubBrain>,
    pub dormant: Option<Box<Dormant>>,
    /// No task is chosen before this.
    pub pause: Time,
    pub back_offs: ThinVec<BackOff>,
    pub suspended_tasks: ThinVec<SuspendedTask>,
    /// The latest task and its target, if that task has inertia.
    pub last: Option<Box<(Name, Value)>>,
    /// In order of falling priority. It follows from the entity and the current edition, and is not stored.
    pub sub_brains: ThinVec<Arc<SubBrain>>,
}

impl Layers {
    /// The part that has claimed the NPC.
    pub fn scene(&self) -> Option<&PartState> {
        self.parts.iter().find(|playing| playing.is_in() && !playing.part.overlay)
    }

    /// The task that runs and has not been interrupted.
    pub fn task(&self) -> Option<(&Name, &ChosenTask)> {
        let work = self.work.as_ref().filter(|work| work.stage == RunState::Running)?;
        Some((&work.name, work.task.as_ref()?))
    }

    /// When the rest of this tree ends, if it is resting.
    pub fn resting(&self, tree: &Name, now: Time) -> Option<Time> {
        self.back_offs.iter().find(|rest| rest.tree == *tree && rest.until > now).map(|rest| rest.until)
    }

    pub fn runs(&self) -> impl Iterator<Item = &TreeRun> {
        let parts = self.parts.iter().filter_map(|playing| playing.run.as_ref());
        self.work.iter().map(|work| &work.run).chain(parts)
    }

    /// With those of suspended tasks.
    pub fn all_runs(&self) -> impl Iterator<Item = &TreeRun> {
        self.runs().chain(self.suspended_tasks.iter().map(|task| &task.run))
    }

    pub fn all_runs_mut(&mut self) -> impl Iterator<Item = &mut TreeRun> {
        let parts = self.parts.iter_mut().filter_map(|playing| playing.run.as_mut());
        let suspended = self.suspended_tasks.iter_mut().map(|task| &mut task.run);
        self.work.iter_mut().map(|work| &mut work.run).chain(parts).chain(suspended)
    }
}

/// A schedule entry that counts now, by its numbers in the current edition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ActiveEntry {
    pub schedule: u32,
    pub entry: u32,
    pub place: EntityId,
}

/// When something must be looked at again: at `due`, or as soon as what it read changes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wake {
    pub due: Time,
    pub reads: Reads,
}

impl Default for Wake {
    fn default() -> Self {
        Self { due: Time::NEVER, reads: Reads::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Brain {
    pub body: SharedRunState,
    pub layers: Layers,
    pub active: SmallVec<[ActiveEntry; 2]>,
    /// If it switches entries late: when its protection changes, and to what.
    pub next_protection: Option<(Time, i64)>,
    /// One for each `WakeReason`.
    pub wakes: [Wake; 3],
    /// Whether something that its trees read has changed since its last turn.
    pub nudged: bool,
    /// Differs whenever its assignment does. It is not stored.
    pub signature: u64,
}

impl Brain {
    /// Whether nothing stands in the way of a task.
    pub fn is_free(&self) -> bool {
        let layers = &self.layers;
        layers.work.is_none()
            && layers.waiting_sub_brain.is_none()
            && layers.dormant.is_none()
            && layers.parts.iter().all(|playing| playing.part.overlay)
            && !self.body.actions.iter().any(|action| action.orphan)
    }
}
