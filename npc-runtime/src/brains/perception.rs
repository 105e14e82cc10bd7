//! Seeing and hearing. Whoever notices something learns of it, and one event for each sense names them all.

use world_model::expr::Actor;
use world_model::world::Detail;
use world_model::{Cause, EntityId, Event, Kind, Limit, Pos, Statement, Type, Value, World};

use super::Brains;
use crate::library::Sense;

/// Something that may be noticed.
struct Stimulus<'a> {
    sense: &'a Sense,
    pos: Pos,
    /// Who makes it, and so does not notice it.
    source: EntityId,
    /// One for each of the sense's `shown`.
    things: Vec<EntityId>,
    actor: Actor,
}

impl Stimulus<'_> {
    /// Those who see it and those who only hear it, the nearest first.
    fn witnesses(&self, world: &World) -> [Vec<EntityId>; 2] {
        let (sense, [sight, hearing]) = (self.sense, world.keenest_senses());
        let mut near = Vec::new();
        world.each_within(self.pos, (sense.loudness * hearing).max(if sense.visible { sight } else { 0.0 }), |npc| {
            let heeds = sense.noticed_by.is_empty() || sense.noticed_by.iter().any(|tag| world.has_tag(npc, tag));
            if world.of_kind(Kind::Npc).contains(npc)
                && npc != self.source
                && heeds
                && (world.profile(npc).detail != Detail::Low || world.is_embodied(npc))
            {
                near.push((world.pos(npc).map_or(0, |pos| pos.dist(self.pos).to_bits()), npc));
            }
        });
        near.sort_unstable();
        let (seers, mut others): (Vec<_>, Vec<_>) =
            near.into_iter().map(|(_, npc)| npc).partition(|npc| sense.visible && world.sees(*npc, self.pos));
        others.retain(|npc| world.hears(*npc, self.pos, sense.loudness));
        [seers, others]
    }

    fn learnt(&self, saw: bool) -> impl Iterator<Item = EntityId> + Clone {
        self.things
            .iter()
            .zip(&self.sense.shown)
            .map(move |(thing, (_, heard))| if saw || *heard { *thing } else { EntityId::NOBODY })
    }

    fn teach(&self, world: &mut World, npc: EntityId, saw: bool) {
        for thing in self.learnt(saw) {
            if world.exists(thing) && thing != npc && world.room_for_belief(npc, thing).is_ok() {
                let in_sight = world.pos(thing).filter(|pos| saw && thing != self.source && world.sees(npc, *pos));
                world.learn(npc, thing, npc, 1.0, in_sight.or(Some(self.pos)));
                self.learnt(saw)
                    .filter(|other| world.exists(*other))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|other| world.associate(npc, thing, other, World::ASSOCIATION_STEP));
            }
        }
    }

    fn announce(&self, world: &mut World, witnesses: &[EntityId], saw: bool) {
        let (Some(nearest), pos) = (witnesses.first(), Value::position(Some(self.pos))) else { return };
        for npc in witnesses.iter().take_while(|_| !self.sense.effects.is_empty()) {
            let mut frame: Vec<_> = [Value::Entity(*npc), pos.clone(), Value::Bool(saw)]
                .into_iter()
                .chain(self.learnt(saw).map(Value::Entity))
                .collect();
            if let Err(failure) = Statement::run_all(&self.sense.effects, world, &mut frame, &self.actor) {
                let event =
                    Event::new("effects_failed", self.actor.cause.clone()).text("sense", self.sense.name.clone());
                world.emit(event.text("detail", failure.to_string()));
            }
        }
        let own = [
            ("witness", Value::Entity(*nearest)),
            ("witnesses", Value::entities(witnesses.iter().copied())),
            ("pos", pos),
        ];
        let things = self.sense.shown.iter().zip(self.learnt(saw)).filter(|(_, thing)| *thing != EntityId::NOBODY);
        let args = own
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .chain(things.map(|((name, _), thing)| (name.clone(), Value::Entity(thing))));
        let name = self.sense.events[usize::from(!saw)].clone();
        world.emit(Event::emitted(name, args.collect(), self.actor.cause.clone()).at_depth(self.actor.depth));
    }
}

impl Brains {
    pub(super) fn perceive(&mut self, world: &mut World, event: &Event) {
        let library = &self.schedule_queries.library;
        let Some(sense) = library.senses.iter().find(|sense| sense.name == event.name() && sense.tags.is_empty())
        else {
            return;
        };
        let entity = |name: &str| {
            event
                .arg(name)
                .and_then(|value| world.coerce(value, &Type::Entity))
                .map(|value| value.entity())
                .unwrap_or_default()
        };
        let Some(&pos) = event.place.as_deref() else { return };
        let actor = Actor { board: None, cause: Cause::Event(event.cursor), depth: event.depth.saturating_add(1) };
        let stimulus = Stimulus {
            sense,
            pos,
            source: entity(&sense.at),
            things: sense.shown.iter().map(|(name, _)| entity(name)).collect(),
            actor,
        };
        // A scream that makes its hearers scream would never end.
        if matches!(event.cause, Cause::Event(_)) {
            let (at, count) = &mut self.shared.perceived;
            (*count, *at) = (if *at == world.now() { *count + 1 } else { 0 }, world.now());
            if let Err(reached) = Limit::PERCEPTIONS.check(*count, world) {
                return Limit::PERCEPTIONS
                    .check(*count - 1, world)
                    .iter()
                    .for_each(|()| reached.report(world, ("sense", &sense.name)));
            }
        }
        for (mut witnesses, saw) in stimulus.witnesses(world).into_iter().zip([true, false]) {
            witnesses.iter().for_each(|npc| stimulus.teach(world, *npc, saw));
            // A thief does not report himself.
            witnesses.retain(|npc| !stimulus.things.contains(npc));
            stimulus.announce(world, &witnesses, saw);
        }
    }

    /// A sense that watches for tags has a time only while somebody has the first of them.
    pub(super) fn plan_looks(&mut self, world: &World) {
        let (senses, looks) = (&self.schedule_queries.library.senses, &mut self.shared.tables.looks);
        for sense in senses.iter().filter(|sense| sense.tags.first().is_some_and(|tag| !world.tagged(tag).is_empty())) {
            let next = world.now().next_multiple(sense.every);
            if looks.get(&sense.name).is_none_or(|due| *due > next) {
                looks.insert(sense.name.clone(), next);
            }
        }
    }

    /// Returns whether any sense was due.
    pub(super) fn look_around(&mut self, world: &mut World) -> bool {
        if self.shared.tables.looks.values().all(|due| *due > world.now()) {
            return false;
        }
        let (library, now) = (self.schedule_queries.library.clone(), world.now());
        for name in self.shared.tables.looks.keys_where(|_, due| *due <= now) {
            self.shared.tables.looks.remove(&name);
            let Some((sense, tag)) = library
                .senses
                .iter()
                .find(|sense| sense.name == name)
                .and_then(|sense| Some((sense, sense.tags.first()?)))
            else {
                continue;
            };
            for source in world.tagged(tag).clone().iter() {
                let Some(pos) = world.pos(source).filter(|_| sense.tags.iter().all(|tag| world.has_tag(source, tag)))
                else {
                    continue;
                };
                let actor = Actor { cause: Cause::Entity(source), ..Actor::default() };
                let stimulus = Stimulus { sense, pos, source, things: vec![source], actor };
                let [seers, _] = stimulus.witnesses(world);
                // One who saw it at the last look only learns where it is now.
                let had_it_in_sight = |npc: &EntityId| {
                    world
                        .belief(*npc, source)
                        .is_some_and(|belief| belief.source == *npc && belief.time + sense.every >= now)
                };
                let new: Vec<_> = seers.iter().copied().filter(|npc| !had_it_in_sight(npc)).collect();
                seers.iter().for_each(|npc| stimulus.teach(world, *npc, true));
                stimulus.announce(world, &new, true);
            }
        }
        self.plan_looks(world);
        true
    }
}
