//! Taking up a new edition, and knowing which earlier ones running work still holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use world_model::base::Shared;
use world_model::{EntityId, EntitySet, Name, World};

use super::lifecycle::sub_brains;
use super::{Brains, WakeReason};
use crate::library::{Edit, Library};
use crate::schedule_queries::{ScheduleQueries, offered};
use crate::state::Brain;

/// Who may be holding an earlier edition, so that an edit need not look at every brain. It is not stored.
#[derive(Clone, Default)]
pub(super) struct Holders {
    by_edition: Arc<BTreeMap<Name, EntitySet>>,
    /// Those whose brains may have changed since they were last added to all of those.
    pub opened: EntitySet,
}

impl Holders {
    pub fn add_edition(&mut self, edition: &Name) {
        Arc::make_mut(&mut self.by_edition).entry(edition.clone()).or_default();
    }
}

impl Brain {
    fn each_edition(&self, mut note: impl FnMut(&Name)) {
        self.layers.all_runs().for_each(|run| run.each(&mut |run| note(run.tree.edition())));
        let parts = self.layers.parts.iter();
        parts.flat_map(|playing| playing.part.tree.iter().chain(&playing.part.cleanup)).for_each(|t| note(t.edition()));
        self.body.actions.iter().for_each(|action| note(&action.def.edition));
    }

    /// Whether its trees wait on something that they look up in the present edition.
    fn waits_on(&self, edit: &Edit) -> bool {
        let mut calls = false;
        self.layers.runs().for_each(|run| {
            run.each(&mut |run| {
                calls |= run.state.calls.iter().any(|call| {
                    ((call.seat.is_some() || !call.waits.is_empty()) && edit.affects_any("types"))
                        || (call.memo.is_some() && edit.affects_any("goals"))
                });
            })
        });
        calls
            || ((edit.affects_any("routes") || edit.affects_any("ground"))
                && self.body.actions.iter().any(|action| action.def.walks || action.def.motion.is_some()))
    }
}

impl Brains {
    /// Makes an edition current. Running trees keep the one that they began with.
    pub fn install(&mut self, world: &mut World, library: Arc<Library>) {
        let before = self.schedule_queries.clone();
        (self.schedule_queries.library, self.score_cache) = (library.clone(), Default::default());
        let still_switched = |name: &Name| library.schedules.get(name).is_some_and(|own| own.switch.is_some());
        let switched = &mut self.schedule_queries.switched;
        switched.keys_where(|(_, name), _| !still_switched(name)).iter().for_each(|key| _ = switched.remove(key));
        self.publish(world);
        self.plan_looks(world);
        self.holders.add_edition(before.library.edition());

        let edit = Edit::between(&before.library.definitions, &library.definitions);
        if edit.affects_any("schedules") {
            world.touch_global(ScheduleQueries::SWITCHES);
        }
        if !edit.is_empty() {
            world.everyone().clone().iter().for_each(|entity| self.take_edit(world, entity, &before, &edit));
        }
    }

    /// Changes an entity's brain only if the edit may change what it does.
    fn take_edit(&mut self, world: &mut World, entity: EntityId, before: &ScheduleQueries, edit: &Edit) {
        let game_walks = |brain: &Brain| brain.body.actions.iter().any(|action| action.by_game && action.def.walks);
        if (edit.affects_any("ground") || edit.affects_any("routes")) && self.brain(entity).is_some_and(game_walks) {
            self.open(entity).show_ways(world);
        }
        let concerns = |queries: &ScheduleQueries| {
            let library = &queries.library;
            let schedule = |number: &usize| edit.affects("schedules", &library.schedules.items[*number].name);
            (edit.affects_any("schedules") && queries.followed(world, entity).iter().any(schedule))
                || world.profile(entity).object_type.as_ref().is_some_and(|name| edit.affects("types", name))
                || (edit.affects_any("brains")
                    && sub_brains(library, world, entity).iter().any(|brain| edit.affects("brains", &brain.name)))
        };
        // An entry of a schedule that it has just stopped following counts until it is next woken.
        let is_stale = |brain: &Brain| {
            edit.affects_any("schedules")
                && brain.active.iter().any(|active| edit.affects("schedules", &before.entry(*active).0.name))
        };
        if concerns(before) || concerns(&self.schedule_queries) || self.brain(entity).is_some_and(is_stale) {
            self.refresh(world, entity, false);
            return self.wake(world, entity, WakeReason::Turn);
        }
        if edit.affects_any("schedules") {
            self.renumber_schedules(entity, before);
        }
        let Some(brain) = self.brain(entity) else { return };
        let turns = brain.waits_on(edit) || (edit.affects_any("ground") && world.stretch(entity).is_some());
        let chooses = brain.layers.work.is_none()
            && offered(&self.schedule_queries, &brain.active).iter().any(|(task, _)| edit.affects("tasks", &task.name));
        let rechecks = brain.wakes.each_ref().map(|wake| wake.reads.clock && edit.affects_any("settings"));
        if chooses {
            self.open(entity).plan_choice(world);
        }
        for reason in WakeReason::ALL {
            if rechecks[reason as usize] || (turns && reason == WakeReason::Turn) {
                self.wake(world, entity, reason);
            }
        }
    }

    /// A record names its schedules, so it stays as it is.
    fn renumber_schedules(&mut self, npc: EntityId, before: &ScheduleQueries) {
        let Some(mut active) = self.brain(npc).map(|brain| brain.active.clone()) else { return };
        for active in &mut active {
            let number = self.schedule_queries.library.schedules.number(&before.entry(*active).0.name);
            active.schedule = number.expect("a schedule that is not affected stays") as u32;
        }
        if self.brain(npc).is_some_and(|brain| brain.active != active) {
            Shared::make_mut(self.brains.get_mut(npc).get_or_insert_default()).active = active;
        }
    }

    /// The editions that running work still needs. It reads every brain.
    pub fn editions(&self) -> BTreeSet<Name> {
        let (mut editions, mut latest) = (BTreeSet::new(), Name::default());
        for brain in self.brains.iter().filter_map(|(_, brain)| brain.as_deref()) {
            brain.each_edition(|edition| {
                if *edition != latest {
                    latest = edition.clone();
                    editions.insert(latest.clone());
                }
            });
        }
        editions
    }

    /// The earlier editions that running work needs, or that are among those `of_scenes`, which may yet hand out parts.
    /// It costs what has changed since the last call.
    pub fn keep_editions(&mut self, of_scenes: &BTreeSet<Name>) -> BTreeSet<Name> {
        let opened = std::mem::replace(&mut self.holders.opened, self.dirty.clone());
        let (brains, by_edition) = (&self.brains, Arc::make_mut(&mut self.holders.by_edition));
        by_edition.retain(|edition, holders| {
            let holds = |npc: &EntityId| {
                let mut holds = false;
                brains.get(*npc).iter().for_each(|brain| brain.each_edition(|its| holds |= its == edition));
                holds
            };
            let all = holders.union(&opened);
            *holders = all.difference(&all.iter().take_while(|npc| !holds(npc)).collect());
            !holders.is_empty() || of_scenes.contains(edition)
        });
        by_edition.keys().cloned().collect()
    }
}
