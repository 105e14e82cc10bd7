use std::ops::{Bound, Deref};
use std::sync::Arc;

use world_model::{
    Agenda, EntityId, EntitySet, Event, Name, OrdMap, OrdSet, Reads, Records, Rows, Stored, Table, Time, Type,
    Watchers, World,
};

use super::start_history::RuleTotals;
use super::{PacingKey, Scene, missing_by_role};
use crate::spec::{CountedBy, PacingRule, PacingSpan, Situation, SituationLibrary};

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
    /// With the member's role.
    by_member: OrdMap<(EntityId, u64), usize>,
    pub members_revision: u64,
    /// By the digest of an event's name, and whether the event has to name a member.
    by_event: OrdSet<(u64, bool, u64)>,
    /// Those whose boards have more on them than their roles.
    pub with_variables: OrdSet<u64>,
    /// What they add up to under the present edition's `max_running` rules that count by entity, by the rule's id.
    totals: OrdMap<u64, RuleTotals>,
    situation_library: Arc<SituationLibrary>,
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

fn rules_by_entity(situation: &Situation) -> impl Iterator<Item = &PacingRule> {
    situation.rules.iter().filter(|rule| rule.span == PacingSpan::Running && rule.counted != CountedBy::All)
}

fn event_keys(scene: &Scene) -> impl Iterator<Item = (u64, bool, u64)> {
    let exits = scene.situation.exits.iter().chain(scene.situation.phases.iter().flat_map(|phase| &phase.exits));
    exits.flat_map(|exit| &exit.event).flat_map(move |pattern| {
        let names_member = pattern.slots().any(|slot| slot < scene.members.len());
        pattern.events.iter().map(move |event| (event.digest(), names_member, scene.number))
    })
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
                    self.index_members(&before, missing_by_role(&before.members, &scene.members), false);
                    self.index_members(&scene, missing_by_role(&scene.members, &before.members), true);
                }
            }
            None => {
                self.watchers.shift(&number, &Reads::default(), &scene.progress.reads);
                self.by_situation.or_default(scene.situation.name.clone()).insert(number);
                self.by_event.extend(event_keys(&scene));
                self.with_variables.extend((!scene.situation.variables.is_empty()).then_some(number));
                self.index_members(&scene, scene.cast(), true);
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
        event_keys(&scene).for_each(|key| _ = self.by_event.remove(&key));
        self.with_variables.remove(&number);
        self.index_members(&scene, scene.cast(), false);
    }

    /// Counts the scenes under the rules of another edition.
    pub fn install(&mut self, situation_library: Arc<SituationLibrary>) {
        (self.situation_library, self.totals) = (situation_library.clone(), OrdMap::new());
        for situation in situation_library.situations().filter(|situation| rules_by_entity(situation).next().is_some())
        {
            let numbers = self.by_situation.get(&situation.name).cloned().unwrap_or_default();
            numbers.iter().for_each(|number| self.add_to_totals(&self[number].clone(), 1));
        }
    }

    fn add_to_totals(&mut self, scene: &Scene, change: isize) {
        let Some(situation) = self.situation_library.situation(&scene.situation.name) else { return };
        for rule in rules_by_entity(situation) {
            let totals = self.totals.or_default(rule.id);
            for PacingKey(_, whom) in rule.accounts(|role| scene.members_as(situation, role)) {
                totals.add(&whom, change, rule.times);
            }
        }
    }

    /// How many scenes count in an account of a `max_running` rule.
    pub fn count_in(&self, account: &PacingKey) -> usize {
        self.totals.get(&account.0).map_or(0, |totals| totals.count(&account.1))
    }

    /// The entities to whom such a rule allows no more.
    pub fn spent(&self, rule: u64) -> Option<&EntitySet> {
        self.totals.get(&rule).map(|totals| &totals.spent)
    }

    /// How many members all of them have.
    pub fn members(&self) -> usize {
        self.by_member.len()
    }

    fn index_members(&mut self, scene: &Scene, members: impl IntoIterator<Item = (usize, EntityId)>, present: bool) {
        self.add_to_totals(scene, if present { 1 } else { -1 });
        self.members_revision += 1;
        for (role, member) in members {
            let key = (member, scene.number);
            if present {
                self.by_member.insert(key, role);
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
        self.roles_of(entity).map(|(scene, _)| scene)
    }

    pub fn roles_of(&self, entity: EntityId) -> impl Iterator<Item = (&Scene, usize)> {
        let places = self.by_member.range((entity, 0)..=(entity, u64::MAX));
        places.filter_map(|((_, number), role)| Some((&**self.get(number)?, *role)))
    }

    /// Those with an exit that this event may fire. `name` is the digest of its name.
    pub fn waiting_for<'a>(&'a self, name: u64, event: &Event, world: &World) -> impl Iterator<Item = u64> + use<'a> {
        let all = |names_member| self.by_event.range((name, names_member, 0)..=(name, names_member, u64::MAX));
        let mut named = Vec::new();
        if all(true).next().is_some() {
            let values = event.values().flat_map(|(_, value)| value.one_or_many());
            let entities = values.filter_map(|value| world.coerce(value, &Type::Entity)).map(|value| value.entity());
            named.extend(entities.flat_map(|entity| self.with_member(entity)).map(|scene| scene.number));
            let waits = |names_member, number| self.by_event.contains(&(name, names_member, number));
            named.retain(|number| waits(true, *number) && !waits(false, *number));
            named.sort_unstable();
            named.dedup();
        }
        all(false).map(|(.., number)| *number).chain(named)
    }
}
