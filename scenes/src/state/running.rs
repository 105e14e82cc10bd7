use std::ops::{Bound, Deref};
use std::sync::Arc;

use world_model::{
    Agenda, EntityId, EntitySet, Name, OrdMap, OrdSet, Reads, Records, Rows, Stored, Table, Time, Watchers,
};

use super::Scene;

pub(super) const KIND: &str = "scene";

/// The running scenes, and the indexes that lead to them.
#[derive(Clone, Default)]
pub(crate) struct RunningScenes {
    scenes: Table<u64, Arc<Scene>>,
    pub agenda: Agenda<u64>,
    pub watchers: Watchers<u64>,
    /// The NPCs who play an overlay.
    pub overlaid: EntitySet,
    by_situation: OrdMap<Name, OrdSet<u64>>,
    by_member: OrdSet<(EntityId, u64)>,
    /// By the digest of an event's name.
    by_event: OrdSet<(u64, u64)>,
}

impl Deref for RunningScenes {
    type Target = OrdMap<u64, Arc<Scene>>;

    fn deref(&self) -> &Self::Target {
        &self.scenes
    }
}

impl Stored for RunningScenes {
    fn write(&self, rows: Rows, records: &mut Records) {
        self.scenes.write(KIND, rows, records);
    }

    fn mark_clean(&mut self) {
        self.scenes.mark_clean();
    }
}

impl RunningScenes {
    /// Adds a scene, or replaces its earlier state.
    pub fn put(&mut self, scene: Scene) {
        let (number, before) = (scene.number, self.get(&scene.number).cloned());
        self.agenda.shift(
            number,
            before.as_ref().map_or(Time::NEVER, |before| before.progress.due),
            scene.progress.due,
        );
        match before {
            Some(before) if before.members == scene.members && before.progress == scene.progress => return,
            Some(before) => {
                self.watchers.shift(&number, &before.progress.reads, &scene.progress.reads);
                if before.members != scene.members {
                    self.index_members(&before, false);
                    self.index_members(&scene, true);
                }
            }
            None => {
                self.watchers.shift(&number, &Reads::default(), &scene.progress.reads);
                self.by_situation.or_default(scene.situation.name.clone()).insert(number);
                self.by_event.extend(scene.situation.exit_events().map(|event| (event.digest(), number)));
                self.index_members(&scene, true);
            }
        }
        self.scenes.insert(number, Arc::new(scene));
    }

    pub fn remove(&mut self, number: u64) {
        let Some(scene) = self.scenes.remove(&number) else { return };
        self.agenda.shift(number, scene.progress.due, Time::NEVER);
        self.watchers.shift(&number, &scene.progress.reads, &Reads::default());
        let name = &scene.situation.name;
        if self.by_situation.get_mut(name).is_some_and(|others| others.remove(&number) && others.is_empty()) {
            self.by_situation.remove(name);
        }
        for event in scene.situation.exit_events() {
            self.by_event.remove(&(event.digest(), number));
        }
        self.index_members(&scene, false);
    }

    fn index_members(&mut self, scene: &Scene, present: bool) {
        for (role, member) in scene.cast() {
            let key = (member, scene.number);
            if present {
                self.by_member.insert(key);
            } else {
                self.by_member.remove(&key);
            }
            if scene.situation.roles[role].overlay {
                self.overlaid.set(member, present);
            }
        }
    }

    pub fn after(&self, number: u64) -> impl Iterator<Item = &Scene> {
        self.range((Bound::Excluded(number), Bound::Unbounded)).map(|(_, scene)| &**scene)
    }

    pub fn count(&self, situation: &Name) -> usize {
        self.by_situation.get(situation).map_or(0, OrdSet::len)
    }

    /// The oldest running scene of each situation that has any.
    pub fn samples(&self) -> impl Iterator<Item = &Scene> {
        self.by_situation.values().filter_map(|numbers| Some(&**self.get(numbers.get_min()?)?))
    }

    pub fn of_situation(&self, situation: &Name) -> impl Iterator<Item = &Scene> + use<'_> {
        self.by_situation
            .get(situation)
            .into_iter()
            .flat_map(OrdSet::iter)
            .filter_map(|number| Some(&**self.get(number)?))
    }

    pub fn with_member(&self, entity: EntityId) -> impl Iterator<Item = &Scene> {
        self.by_member.range((entity, 0)..=(entity, u64::MAX)).filter_map(|(_, number)| Some(&**self.get(number)?))
    }

    pub fn waiting_for(&self, event: u64) -> impl Iterator<Item = u64> + '_ {
        self.by_event.range((event, 0)..=(event, u64::MAX)).map(|(_, number)| *number)
    }
}
