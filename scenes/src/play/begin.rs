use std::collections::BTreeMap;
use std::sync::Arc;

use world_model::world::{Board, Field, scene_id};
use world_model::{Cause, Eval, Event, Name, Time, Value, World};

use super::SceneContext;
use crate::casting::Chosen;
use crate::spec::{PacingSpan, Situation};
use crate::state::{CastMembers, EventRoles, Scene, SceneProgress};

impl Situation {
    /// The roles and then the variables of a scene that is about to start. `given` overrides initial values.
    pub(crate) fn values(&self, world: &World, members: &CastMembers, given: &BTreeMap<Name, Value>) -> Vec<Value> {
        let mut values = self.pattern.values(members);
        for variable in &self.variables {
            let given = given.get(&variable.name).and_then(|value| world.coerce(value, &variable.ty));
            let initial = || Eval::new(world, &values).evaluate(variable.initial.as_ref()?).ok();
            values.push(world.present(given.or_else(initial).unwrap_or_else(|| variable.ty.zero())));
        }
        values
    }
}

impl Scene {
    fn roles(&self) -> EventRoles {
        let lists =
            (0..self.members.len()).map(|role| Value::entities(self.situation.pattern.members_of(&self.members, role)));
        Arc::new(self.situation.board_names.iter().cloned().zip(lists).collect())
    }

    /// For an event.
    pub(super) fn roles_field(&self) -> Field {
        let listed = |((_, list), members): (&(_, Value), &solver::Members)| {
            list.items().iter().map(Value::entity).eq(members.iter().copied())
        };
        let told =
            self.told.as_ref().map(|(_, roles)| roles).filter(|roles| roles.iter().zip(&*self.members).all(listed));
        Field::Map(told.map_or_else(|| self.roles(), Arc::clone))
    }

    pub(super) fn id(&self) -> Name {
        self.told.as_ref().map_or_else(|| scene_id(self.number), |(id, _)| id.clone())
    }
}

impl SceneContext<'_> {
    /// Starts a scene with a cast that the solver has checked, and returns its number.
    pub(crate) fn begin(
        &mut self,
        situation: &Arc<Situation>,
        chosen: impl Into<Chosen>,
        priority: i64,
        given: &BTreeMap<Name, Value>,
        cause: Cause,
    ) -> u64 {
        let (situation, Chosen { mut members, newcomers }) =
            (situation.base.as_ref().unwrap_or(situation), chosen.into());
        let mut made = Vec::new();
        if let Some((world, entities)) = newcomers {
            *self.world = *world;
            let cast = members
                .iter()
                .enumerate()
                .flat_map(|(role, members)| members.iter().map(move |member| (role, *member)));
            made.extend(cast.filter(|(_, member)| entities.binary_search(member).is_ok()));
        }
        let now = self.world.now();
        self.scenes.counters.scenes += 1;
        let number = self.scenes.counters.scenes;
        situation.pair_props(self.world, &mut members, |_| 0);
        let values = situation.values(self.world, &members, given);
        self.world.open_board(number, Board { names: situation.board_names.clone(), values });

        // `each` rules are charged as each member enters.
        let charged = situation.rules.iter().filter(|rule| rule.span != PacingSpan::Running && !rule.counts_each());
        for account in charged.flat_map(|rule| rule.accounts(|role| &members[role])) {
            self.scenes.start_history.charge(account, now);
        }
        self.scenes.try_schedule.count(&situation.name, |tally| &mut tally.started);
        self.record_start(situation);

        let next_join = now.next_multiple(situation.every);
        let progress = SceneProgress {
            priority,
            started: now,
            phase_began: now,
            next_join,
            made,
            due: Time::NEVER,
            ..SceneProgress::default()
        };
        let nobody = vec![Default::default(); members.len()];
        let mut scene = Scene { number, situation: situation.clone(), members: nobody.into(), progress, told: None };
        self.set_members(&mut scene, members);
        if situation.roles.iter().any(|role| role.order.is_some()) {
            // A variable may start from a group, which is only now in order.
            let values = situation.values(self.world, &scene.members, given).into_iter().enumerate();
            values.for_each(|(place, value)| _ = self.world.set_on_board(number, place, value));
        }
        scene.told = (!situation.quiet).then(|| (scene.id(), scene.roles()));
        self.announce(&scene, "scene_started", |event| Event { cause, ..event }.with("roles", scene.roles_field()));
        self.scenes.running.put(scene);
        self.scenes.inbox.to(number);
        self.scenes.report_if_full(self.world, &situation.name);
        number
    }
}
