//! From brains to records.

use std::sync::Arc;

use world_model::{EntityId, EntitySet, Records, Rows, Stored, Time, Value};

use super::Brains;
use super::stored::{
    BRAIN, INBOX, NOTICES, SWITCHED, StoredAction, StoredBrain, StoredCall, StoredFrame, StoredPart, StoredRun,
    StoredSuspendedTask, StoredTree, StoredWake, StoredWork,
};
use crate::state::{Brain, Frame, PartState, RunningAction, TreeRun};
use crate::tree::Tree;

impl Stored for Brains {
    fn write(&self, rows: Rows, records: &mut Records) {
        let (list, inboxes) = (records.of(BRAIN), &self.shared.inboxes);
        if rows == Rows::Changed {
            self.dirty.iter().for_each(|npc| list.set(&npc, self.brain(npc).map(|brain| self.stored(brain))));
            inboxes.dirty.iter().for_each(|owner| records.set(INBOX, &owner, inboxes.by_owner.get(&owner)));
        } else {
            let brains = self.brains.iter().filter_map(|(npc, brain)| Some((npc, brain.as_deref()?)));
            brains.for_each(|(npc, brain)| list.put(&npc, &self.stored(brain)));
            let owners: EntitySet = inboxes.by_owner.keys().copied().collect();
            owners.iter().for_each(|owner| records.set(INBOX, &owner, inboxes.by_owner.get(&owner)));
        }
        self.schedule_queries.switched.write(SWITCHED, rows, records);
        self.shared.tables.write(rows, records);
        let notices = &self.shared.notices;
        if if rows == Rows::Changed { *notices != self.flushed_notices } else { !notices.is_empty() } {
            records.set(NOTICES, "", Some(notices).filter(|notices| !notices.is_empty()));
        }
    }

    fn mark_clean(&mut self) {
        (self.dirty, self.shared.inboxes.dirty) = Default::default();
        self.schedule_queries.switched.mark_clean();
        self.shared.tables.mark_clean();
        self.flushed_notices = self.shared.notices.clone();
    }
}

impl Brains {
    fn stored(&self, brain: &Brain) -> StoredBrain {
        let Brain { body, layers, .. } = brain;
        let [turn, schedule, choice] = brain
            .wakes
            .clone()
            .map(|wake| StoredWake { due: Some(wake.due).filter(|due| *due != Time::NEVER), reads: wake.reads });
        let active = brain
            .active
            .iter()
            .map(|active| (self.schedule_queries.entry(*active).0.name.clone(), active.entry, active.place));
        let suspended_tasks = layers.suspended_tasks.iter().map(|suspended| StoredSuspendedTask {
            name: suspended.name.clone(),
            task: suspended.task.clone(),
            run: run(&suspended.run),
            expires: suspended.expires,
        });
        StoredBrain {
            started: body.started,
            spent: (body.spent_at, body.spent),
            actions: body.actions.iter().map(action).collect(),
            cooldowns: body.cooldowns.clone(),
            failure: body.failure.clone(),
            work: layers.work.as_ref().map(|work| StoredWork {
                name: work.name.clone(),
                task: work.task.clone(),
                run: run(&work.run),
                stage: work.stage,
                began: work.began,
                acted: work.acted,
            }),
            parts: layers.parts.iter().map(part).collect(),
            waiting_sub_brain: layers.waiting_sub_brain.clone(),
            dormant: layers.dormant.clone(),
            failed_targets: body.failed_targets.clone(),
            returns: body.returns.clone(),
            pause: layers.pause,
            back_offs: layers.back_offs.clone(),
            suspended_tasks: suspended_tasks.collect(),
            last: layers.last.clone(),
            active: active.collect(),
            next_protection: brain.next_protection,
            turn,
            schedule,
            choice,
            nudged: brain.nudged,
        }
    }
}

fn tree(tree: &Arc<Tree>) -> StoredTree {
    StoredTree(tree.edition().clone(), tree.key().clone())
}

fn run(running: &TreeRun) -> StoredRun {
    let (state, path) = (&running.state, |id| running.tree.node(id).label.path.clone());
    let frames = state.frames.iter().filter(|frame| frame.node != Frame::VACANT.node).map(|frame| {
        let Frame { node, phase, succeeded, step, count, until, mark } = *frame;
        StoredFrame { node: path(node), phase, succeeded, step, count, until, mark }
    });
    let variables = running.tree.variables.iter().zip(&state.variables).skip(1);
    let variables = variables.filter(|(_, value)| **value != Value::Entity(EntityId::NOBODY));
    let calls = state.calls.iter().map(|call| StoredCall {
        node: path(call.node),
        run: call.run.as_ref().map(run),
        seat: call.seat.clone(),
        waits: call.waits.clone(),
        memo: call.memo.as_deref().cloned().unwrap_or_default(),
    });
    StoredRun {
        tree: tree(&running.tree),
        frames: frames.collect(),
        variables: variables.map(|(name, value)| (name.clone(), value.clone())).collect(),
        calls: calls.collect(),
        failed: state.failed.as_ref().map(|failure| (path(failure.node), failure.whole_reason())),
    }
}

fn action(action: &RunningAction) -> StoredAction {
    let RunningAction {
        number,
        def,
        args,
        progress,
        by_game,
        orphan,
        started,
        duration,
        due,
        walk,
        threshold,
        doorway,
        last_pos,
        result,
        details,
    } = action.clone();
    let (edition, name, walks) = (def.edition.clone(), def.name.clone(), def.walks);
    StoredAction {
        details,
        moves: def.motion.is_some(),
        number,
        edition,
        name,
        walks,
        args,
        progress,
        by_game,
        orphan,
        started,
        duration,
        due,
        walk,
        threshold,
        doorway,
        last_pos,
        result,
    }
}

fn part(playing: &PartState) -> StoredPart {
    let part = &playing.part;
    StoredPart {
        mark: part.mark.clone(),
        scene: part.scene,
        situation: part.situation.clone(),
        role: part.role.clone(),
        depth: part.depth,
        tree: part.tree.as_ref().map(tree),
        cleanup: part.cleanup.as_ref().map(tree),
        args: part.args.clone(),
        overlay: part.overlay,
        presence: playing.presence,
        run: playing.run.as_ref().map(run),
        stopping: playing.stopping,
        cue: playing.cue.clone(),
    }
}
