//! From records to brains. Nothing here runs a tree or evaluates an expression.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use world_model::{Damaged, EntityId, Name, Records, Time, World};

use super::stored::{
    BRAIN, INBOX, NOTICES, SWITCHED, StoredAction, StoredBrain, StoredFrame, StoredPart, StoredRun, StoredTree,
};
use super::{Brains, WakeReason, assignment, lifecycle};
use crate::library::Library;
use crate::state::{
    ActiveEntry, Brain, CalledTree, Frame, Layers, Message, NodeFailure, Part, PartState, RunningAction,
    SharedRunState, SuspendedTask, TreeRun, Work,
};
use crate::tree::Tree;

/// All that stored names can refer to.
struct RestoreNames<'k> {
    world: &'k World,
    libraries: &'k BTreeMap<Name, Arc<Library>>,
    current: &'k Library,
    trees: FxHashMap<(&'k Name, &'k Name), &'k Arc<Tree>>,
}

impl Brains {
    /// `others` are the trees that other crates compiled with `Library::tree`, of every edition in `libraries`.
    pub fn restore<'t>(
        records: &Records,
        world: &mut World,
        libraries: &'t BTreeMap<Name, Arc<Library>>,
        current: &Name,
        others: impl IntoIterator<Item = &'t Arc<Tree>>,
    ) -> Result<Self, Damaged> {
        let library = libraries.get(current).ok_or_else(|| Damaged(format!("the edition {current} is missing")))?;
        let trees = libraries.values().flat_map(|library| library.trees()).chain(others);
        let trees = trees.map(|tree| ((tree.edition(), tree.key()), tree)).collect();
        let known = RestoreNames { world, libraries, current: library, trees };
        let mut brains = Self { numbered: known.world.numbered(), ..Self::default() };
        brains.schedule_queries.library = library.clone();
        libraries.keys().for_each(|edition| brains.holders.add_edition(edition));
        brains.schedule_queries.switched.read(SWITCHED, records)?;
        brains.shared.tables.read(records)?;
        brains.shared.notices = records.get(NOTICES, "")?.unwrap_or_default();
        brains.shared.notices.iter().try_for_each(|notice| known.entity(notice.npc))?;
        for record in records.all::<EntityId, Vec<Message>>(INBOX) {
            let (owner, inbox) = record?;
            brains.shared.inboxes.count += inbox.len();
            brains.shared.inboxes.by_owner.insert(known.world.stored_entity(owner)?, Arc::new(inbox));
        }
        for record in records.all::<EntityId, StoredBrain>(BRAIN) {
            let (npc, mut stored) = record?;
            known.entity(npc)?;
            let wakes = [&mut stored.turn, &mut stored.schedule, &mut stored.choice].map(std::mem::take);
            let next_protection = stored.next_protection;
            let brain = known.brain(npc, stored).map_err(|why| Damaged(format!("record \"{BRAIN}/{npc}\": {why}")))?;
            let mut open = brains.open(npc);
            *open.brain = brain;
            open.set_next_protection(known.world, next_protection);
            open.brain.signature = assignment::signature(known.world, npc, open.brain);
            for (wake_reason, wake) in WakeReason::ALL.into_iter().zip(wakes) {
                open.set_due(known.world, wake_reason, wake.due.unwrap_or(Time::NEVER));
                open.alarms.watchers.shift(&(npc, wake_reason), &Default::default(), &wake.reads);
                open.brain.wakes[wake_reason as usize].reads = wake.reads;
            }
            open.shared.seats.returns.extend(open.brain.body.returns.iter().map(|own| (*own, npc)));
            let mut index = |run: &TreeRun| {
                for call in &run.state.calls {
                    call.seat.iter().for_each(|seat| open.shared.seats.index_seat(npc, seat));
                    call.waits.iter().for_each(|wait| open.shared.seats.queues.join(npc, wait));
                }
            };
            open.brain.layers.runs().for_each(|run| run.each(&mut index));
        }
        for (npc, brain) in brains.brains.iter().filter_map(|(npc, brain)| Some((npc, brain.as_deref()?))) {
            let stretches = brain.body.actions.iter().filter_map(|action| action.walk.as_ref()?.stretch());
            stretches.for_each(|stretch| world.restore_stretch(npc, stretch));
            if let Some(dormant) = brain.layers.dormant.as_ref().filter(|dormant| !dormant.needs.is_empty()) {
                for (attribute, _) in world.schema().clone().attributes() {
                    world.restore_curve(npc, attribute, library.curve(&dormant.needs, attribute));
                }
            }
        }
        world_model::Stored::mark_clean(&mut brains);
        brains.publish(world);
        Ok(brains)
    }
}

impl RestoreNames<'_> {
    fn entity(&self, entity: EntityId) -> Result<(), Damaged> {
        self.world.stored_entity(entity).map(drop)
    }

    fn tree(&self, StoredTree(edition, key): &StoredTree) -> Result<Arc<Tree>, Damaged> {
        let tree = self.trees.get(&(edition, key)).copied().cloned();
        tree.ok_or_else(|| Damaged(format!("the edition {edition} has no tree {key:?}")))
    }

    fn run(&self, npc: EntityId, stored: StoredRun) -> Result<TreeRun, Damaged> {
        let tree = self.tree(&stored.tree)?;
        let lacks = |what: &str, name: &Name| Damaged(format!("the tree {:?} has no {what} {name:?}", tree.key()));
        let node = |path: &Name| tree.find(path).ok_or_else(|| lacks("node", path));
        let mut run = TreeRun::new(&tree, npc, []);
        for StoredFrame { node: path, phase, succeeded, step, count, until, mark } in stored.frames {
            let node = node(&path)?;
            run.state.frames[tree.node(node).frame] = Frame { node, phase, succeeded, step, count, until, mark };
        }
        for (name, value) in stored.variables {
            let slot =
                tree.variables.iter().position(|other| *other == name).ok_or_else(|| lacks("variable", &name))?;
            run.state.variables[slot] = value;
        }
        for call in stored.calls {
            call.seat.iter().try_for_each(|seat| self.entity(seat.object))?;
            call.waits.iter().try_for_each(|wait| self.entity(wait.object))?;
            let inner = call.run.map(|inner| self.run(npc, inner)).transpose()?;
            let memo = (!call.memo.is_null()).then(|| Box::new(call.memo));
            run.state.calls.push(CalledTree {
                node: node(&call.node)?,
                run: inner,
                seat: call.seat,
                waits: call.waits,
                memo,
            });
        }
        run.state.failed =
            stored.failed.map(|(path, reason)| node(&path).map(|node| NodeFailure::new(node, reason))).transpose()?;
        Ok(run)
    }

    fn action(&self, stored: StoredAction) -> Result<RunningAction, Damaged> {
        let StoredAction { number, edition, name, walks, args, progress, by_game, orphan, started, duration, .. } =
            stored;
        let StoredAction { due, walk, threshold, doorway, last_pos, result, details, moves, .. } = stored;
        let vocabulary = self.libraries.get(&edition).map(|library| &library.vocabulary);
        let def = vocabulary
            .and_then(|known| {
                if walks {
                    Some(&known.walk)
                } else if moves {
                    known.motions.iter().find(|def| def.name == name)
                } else {
                    known.actions.get(&name)
                }
            })
            .cloned();
        let def = def.ok_or_else(|| Damaged(format!("the edition {edition} has no action {name:?}")))?;
        let points = walk.iter().flat_map(|walk| walk.ahead.iter().map(|(point, _)| point).chain([&walk.from]));
        let points = points.chain(threshold.as_deref()).chain(doorway.iter().flat_map(|way| [&way.from, &way.beyond]));
        let points = points
            .chain(last_pos.as_deref())
            .chain(walk.iter().flat_map(|walk| &walk.steered).flat_map(|steered| &steered.path));
        let backwards = doorway.as_ref().is_some_and(|way| !(0.0..f64::INFINITY).contains(&way.length));
        if backwards || !points.flat_map(|point| point.0).all(|x| x.abs() <= world_model::Pos::LIMIT) {
            return Err(Damaged("a walk leads off the map".into()));
        }
        Ok(RunningAction {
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
        })
    }

    fn part(&self, npc: EntityId, stored: StoredPart) -> Result<PartState, Damaged> {
        let StoredPart {
            scene,
            situation,
            role,
            depth,
            tree,
            cleanup,
            args,
            overlay,
            presence,
            run,
            stopping,
            cue,
            mark,
        } = stored;
        let [tree, cleanup] = [tree, cleanup].map(|tree| tree.map(|tree| self.tree(&tree)).transpose());
        let part = Part { scene, situation, role, depth, tree: tree?, cleanup: cleanup?, args, overlay, mark };
        Ok(PartState { part, presence, run: run.map(|run| self.run(npc, run)).transpose()?, stopping, cue })
    }

    fn active(&self, (name, entry, place): (Name, u32, EntityId)) -> Result<ActiveEntry, Damaged> {
        let schedules = &self.current.schedules;
        let number = schedules.number(&name).filter(|number| (entry as usize) < schedules.items[*number].entries.len());
        let number = number.ok_or_else(|| Damaged(format!("the schedule {name:?} has no entry {entry}")))?;
        Ok(ActiveEntry { schedule: number as u32, entry, place })
    }

    fn brain(&self, npc: EntityId, stored: StoredBrain) -> Result<Brain, Damaged> {
        let StoredBrain {
            started,
            spent: (spent_at, spent),
            cooldowns,
            failure,
            failed_targets,
            returns,
            waiting_sub_brain,
            dormant,
            pause,
            back_offs,
            last,
            ..
        } = stored;
        let actions = stored.actions.into_iter().map(|action| self.action(action)).collect::<Result<_, _>>()?;
        let work = stored.work.map(|work| {
            let run = self.run(npc, work.run)?;
            Ok::<_, Damaged>(Work {
                name: work.name,
                task: work.task,
                run,
                stage: work.stage,
                began: work.began,
                acted: work.acted,
            })
        });
        let suspended_tasks = stored.suspended_tasks.into_iter().map(|marked| {
            Ok(SuspendedTask {
                name: marked.name,
                task: marked.task,
                run: self.run(npc, marked.run)?,
                expires: marked.expires,
            })
        });
        let layers = Layers {
            work: work.transpose()?,
            parts: stored.parts.into_iter().map(|part| self.part(npc, part)).collect::<Result<_, _>>()?,
            suspended_tasks: suspended_tasks.collect::<Result<_, Damaged>>()?,
            sub_brains: lifecycle::sub_brains(self.current, self.world, npc),
            waiting_sub_brain,
            dormant,
            pause,
            back_offs,
            last,
        };
        Ok(Brain {
            body: SharedRunState { actions, started, spent, spent_at, cooldowns, failure, failed_targets, returns },
            layers,
            active: stored.active.into_iter().map(|active| self.active(active)).collect::<Result<_, _>>()?,
            nudged: stored.nudged,
            ..Brain::default()
        })
    }
}
