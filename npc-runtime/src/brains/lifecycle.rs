//! Following what happens in the world: entities that come, go and change, and events.

use std::sync::Arc;

use thin_vec::ThinVec;
use world_model::world::Journal;
use world_model::{EntityId, EntitySet, Event, Kind, Life, Name, Time, World};

use super::low_detail::is_dormant;
use super::{Brains, WakeReason};
use crate::library::{Library, Schedule, SubBrain};
use crate::schedule_queries::ScheduleQueries;
use crate::state::{Layers, SharedRunState, TreeRun};
use crate::turn::NoGoals;

impl Brains {
    /// Gives expressions the answers to `free_for` and `travel_time`.
    pub(super) fn publish(&self, world: &mut World) {
        world.set_host(Arc::new(self.schedule_queries.clone()));
    }

    /// Takes in what has changed since the last call.
    pub fn notice(&mut self, world: &mut World, journal: &Journal) {
        self.forget_namesakes(world, journal);
        let mut placed = EntitySet::default();
        for &(entity, life) in journal.lives.iter().filter(|(_, life)| matches!(life, Life::Placed | Life::Released)) {
            // What its schedules said before this no longer tells where it is.
            if self.brain(entity).is_some_and(|brain| brain.layers.dormant.is_some()) {
                if let Some(dormant) = &mut self.open(entity).brain.layers.dormant {
                    (dormant.since, dormant.place) = (world.now(), None);
                }
                self.wake(world, entity, WakeReason::Schedule);
                if life == Life::Placed {
                    placed.insert(entity);
                }
            }
        }
        for &(entity, life) in &journal.lives {
            match life {
                Life::Removed => self.forget(world, entity),
                Life::Held if self.brain(entity).is_some() => {
                    let mut open = self.open(entity);
                    open.with_turn(world, &NoGoals, |turn, layers| turn.drop_everything(layers, true));
                }
                Life::Added | Life::Changed | Life::Tagged | Life::Embodied => {
                    self.refresh(world, entity, placed.contains(entity));
                }
                Life::Held | Life::Released | Life::Placed => {}
            }
            let walks = || {
                self.brain(entity).is_some_and(|brain| brain.body.actions.iter().any(|action| action.walk.is_some()))
            };
            match life {
                Life::Added | Life::Held | Life::Released | Life::Embodied => {
                    self.wake(world, entity, WakeReason::Turn);
                    if world.kind(entity) == Kind::Npc {
                        self.changed.insert(entity);
                    }
                }
                Life::Placed | Life::Changed if walks() => self.wake(world, entity, WakeReason::Turn),
                _ => {}
            }
        }
        if journal.lives.iter().any(|(_, life)| *life == Life::Tagged) {
            self.plan_looks(world);
        }
        for event in &journal.events {
            self.hear(world, event);
            self.perceive(world, event);
            self.tell_machines(world, event);
        }
        self.score_cache.notice(journal);
        let mut woken = Vec::new();
        self.alarms.watchers.wake(&journal.topics, |watcher| woken.push(*watcher));
        for (npc, wake_reason) in woken {
            if wake_reason == WakeReason::Turn && self.brain(npc).is_some_and(|brain| !brain.nudged) {
                self.open(npc).brain.nudged = true;
            }
            self.wake(world, npc, wake_reason);
        }
    }

    /// When an id is used again, takes its former entity out of trees and inboxes. Until then it reads `nobody` anyway,
    /// so a removal need not look through every brain.
    fn forget_namesakes(&mut self, world: &World, journal: &Journal) {
        let numbered = std::mem::replace(&mut self.numbered, world.numbered());
        let with = |wanted| journal.lives.iter().filter(move |(_, life)| *life == wanted).map(|(entity, _)| *entity);
        let mut returned: EntitySet = with(Life::Added).filter(|entity| entity.index() < numbered).collect();
        if returned.is_empty() {
            return;
        }
        // A change of kind is a removal too, but the entity stays who it was.
        let removed: EntitySet = journal.removed.iter().copied().collect();
        with(Life::Removed).filter(|entity| !removed.contains(*entity)).for_each(|entity| _ = returned.remove(entity));
        let is_gone = |entity| returned.contains(entity);
        let holds = |run: &TreeRun| {
            let mut found = false;
            run.each(&mut |run| found |= run.state.variables.iter().any(|value| value.without(&is_gone).is_some()));
            found
        };
        let holders = self.brains.iter().filter(|(npc, brain)| {
            !is_gone(*npc) && brain.as_deref().is_some_and(|brain| brain.layers.all_runs().any(holds))
        });
        for npc in holders.map(|(npc, _)| npc).collect::<Vec<_>>() {
            self.open(npc).brain.layers.all_runs_mut().for_each(|run| run.forget(&is_gone));
        }
        self.shared.inboxes.forget(world.now(), &is_gone);
    }

    /// Frees what was left of those whom the world has let go.
    pub fn let_go(&mut self, world: &World, departed: &EntitySet) {
        for entity in departed.iter().filter(|entity| self.brains.get(*entity).is_some()) {
            self.dirty.insert(entity);
            self.holders.opened.remove(entity);
        }
        self.brains.forget(departed, world.known());
        self.score_cache.let_go(departed, world);
    }

    /// Adds those whom some assignment shows.
    pub fn add_shown(&self, shown: &mut EntitySet) {
        let actions = self.brains.iter().flat_map(|(_, brain)| brain.iter().flat_map(|brain| &brain.body.actions));
        actions.flat_map(|action| &action.args).for_each(|value| value.add_entities(shown));
    }

    /// Only the count of its actions stays, so that no action's id comes twice should it return with its number.
    fn forget(&mut self, world: &mut World, entity: EntityId) {
        self.score_cache.forget(entity);
        if !self.shared.inboxes.of(entity).is_empty() {
            self.shared.inboxes.change(entity, world.now(), Vec::clear);
        }
        let switched = &mut self.schedule_queries.switched;
        let own =
            switched.range((entity, Name::default())..).map(|(key, _)| key).take_while(|(whose, _)| *whose == entity);
        own.cloned().collect::<Vec<_>>().iter().for_each(|key| _ = switched.remove(key));
        self.publish(world);
        if self.brain(entity).is_some() {
            let mut open = self.open(entity);
            open.with_turn(world, &NoGoals, |turn, layers| turn.drop_everything(layers, false));
            open.come_back(world, true);
            open.brain.body.returns.iter().for_each(|own| _ = open.shared.seats.returns.remove(&(*own, entity)));
            open.brain.body = SharedRunState { started: open.brain.body.started, ..SharedRunState::default() };
            open.brain.layers = Layers::default();
            open.brain.active.clear();
            open.set_next_protection(world, None);
            WakeReason::ALL.into_iter().for_each(|wake_reason| open.set_wake(world, wake_reason, Default::default()));
            open.protect(world);
            open.note_assignment(world);
        }
        self.changed.insert(entity);
    }

    /// Looks again at an entity's schedules, sub-brains and detail. `placed` is for one that is back from low detail.
    pub(super) fn refresh(&mut self, world: &mut World, entity: EntityId, placed: bool) {
        let (sub_brains, dormant) =
            (sub_brains(&self.schedule_queries.library, world, entity), is_dormant(world, entity));
        let has_a_life =
            || dormant || !sub_brains.is_empty() || !self.schedule_queries.followed(world, entity).is_empty();
        if !world.exists(entity) || (self.brain(entity).is_none() && !has_a_life()) {
            return;
        }
        let mut open = self.open(entity);
        let layers = &mut open.brain.layers;
        let was_dormant = layers.dormant.is_some();
        let same = sub_brains.iter().map(|brain| &brain.name).eq(layers.sub_brains.iter().map(|brain| &brain.name));
        layers.sub_brains = sub_brains;
        if !same || was_dormant != dormant {
            open.set_due(world, WakeReason::Turn, world.now());
        }
        match (was_dormant, dormant) {
            (false, true) => open.go_dormant(world),
            (true, false) => open.come_back(world, placed),
            _ => {}
        }
        open.follow_schedules(world);
        open.set_due(world, WakeReason::Schedule, world.now());
        open.note_assignment(world);
    }

    /// Keeps an event for the state machines that wait for its name, and wakes them.
    fn tell_machines(&mut self, world: &World, event: &Arc<Event>) {
        let mut woken = Vec::new();
        self.alarms.watchers.wake(&[crate::turn::event_topic(event.name())], |watcher| woken.push(*watcher));
        if woken.is_empty() {
            return;
        }
        self.shared.heard.retain(|(_, earlier)| earlier.time == world.now());
        self.shared.heard.push((self.shared.tables.next_heard(), event.clone()));
        woken.into_iter().for_each(|(npc, wake_reason)| self.wake(world, npc, wake_reason));
    }

    /// Switches on and off the schedules that wait for this event.
    fn hear(&mut self, world: &mut World, event: &Event) {
        let library = self.schedule_queries.library.clone();
        for schedule in &library.schedules.items {
            let Some(switch) = &schedule.switch else { continue };
            let own = || self.schedule_queries.switched.keys().filter(|(_, name)| *name == schedule.name);
            if let Some((whom, until)) = switch.hear(event, world, || own().map(|(npc, _)| *npc).collect()) {
                self.switch(world, schedule, &whom, until);
            }
        }
    }

    fn switch(&mut self, world: &mut World, schedule: &Schedule, whom: &[EntityId], until: Time) {
        for key in whom.iter().map(|whose| (*whose, schedule.name.clone())) {
            _ = if until > world.now() {
                self.schedule_queries.switched.insert(key, until)
            } else {
                self.schedule_queries.switched.remove(&key)
            };
        }
        self.publish(world);
        world.touch_global(ScheduleQueries::SWITCHES);
        let number = self.schedule_queries.library.schedules.number(&schedule.name);
        let follows =
            |npc: &EntityId| number.is_some_and(|number| self.schedule_queries.followed(world, *npc).contains(&number));
        let concerned = if schedule.is_personal() {
            whom.to_vec()
        } else {
            world.of_kind(Kind::Npc).iter().filter(follows).collect()
        };
        concerned.into_iter().for_each(|npc| self.refresh(world, npc, false));
    }
}

/// Those that an entity lists or is granted, and its type's, by falling priority and then by name.
pub(super) fn sub_brains(library: &Library, world: &World, entity: EntityId) -> ThinVec<Arc<SubBrain>> {
    let has = |brain: &&Arc<SubBrain>| {
        world.profile(entity).brains.contains(&brain.name)
            || (world.kind(entity) == Kind::Npc && brain.granted_by.iter().any(|tag| world.has_tag(entity, tag)))
    };
    let of_type = library.type_of(world, entity).and_then(|kind| kind.brain.as_ref());
    let mut brains: ThinVec<_> = library.brains.items.iter().filter(has).chain(of_type).cloned().collect();
    brains.sort_by_key(|brain| std::cmp::Reverse(brain.priority));
    brains.shrink_to_fit();
    brains
}
