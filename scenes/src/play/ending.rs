//! The end of a scene: effects, release, the record of it, and hand-overs.

use std::sync::Arc;

use world_model::{Cause, EntityId, Eval, Event, Name, Type, Value};

use super::SceneContext;
use crate::spec::{HandOver, SceneOutcome};
use crate::state::{Ended, KEPT, Scene, SceneEnd, SceneSummary, Ticket};

impl SceneContext<'_> {
    pub(super) fn end(&mut self, mut scene: Scene, mut end: SceneEnd) {
        let situation = scene.situation.clone();
        let (none, mut outcomes) = (SceneOutcome::default(), Vec::new());
        let named = |name: &Name| situation.outcomes.get(name).unwrap_or(&none);
        if end.completed {
            outcomes =
                vec![named(&end.ending.clone().unwrap_or_else(|| Name::fixed("completed"))), &situation.completion];
            if let Err(abort) = self.require(&scene, &[&outcomes[0].effects, &outcomes[1].effects]) {
                end = abort;
            }
        }
        if !end.completed {
            outcomes = vec![named(&Name::fixed("aborted"))];
            self.hide_removed(&scene);
            if let Err(failure) = self.apply(&scene, &[&outcomes[0].effects]) {
                self.report_failed_effects(&situation.name, &failure.to_string(), Cause::Scene(scene.number));
            }
        }
        for (role, member) in scene.cast().collect::<Vec<_>>() {
            self.let_go(&mut scene, role, member);
        }
        self.scenes.note_trimmed(Ended::Scenes, 0);
        self.scenes.running.remove(scene.number);
        self.scenes.impossible_tries.revise();
        self.record_end(&scene, end);
        outcomes.iter().flat_map(|outcome| &outcome.then).for_each(|hand_over| self.hand_over(&scene, hand_over));
        self.remove_newcomers(&scene);
        self.close_board_if_unused(scene.number);
    }

    /// Removes those who were made for a scene and do not stay, even if they have left it.
    fn remove_newcomers(&mut self, scene: &Scene) {
        let goes = |(role, one): &&(usize, EntityId)| {
            let stays = |stay| Eval::new(self.world, &[Value::Entity(*one)]).on(scene.number).holds(stay);
            self.world.exists(*one)
                && !scene.situation.roles.get(*role).and_then(|role| role.stay.as_ref()).is_some_and(stays)
        };
        for (_, one) in scene.progress.made.iter().filter(goes).collect::<Vec<_>>() {
            self.world.remove(*one);
            self.world.emit(Event::new("despawned", Cause::Scene(scene.number)).value("entity", Value::Entity(*one)));
        }
    }

    /// Takes removed entities out of the groups on the board, so that a loop over the others can still apply.
    fn hide_removed(&mut self, scene: &Scene) {
        for role in (0..scene.members.len()).filter(|role| scene.situation.pattern.roles()[*role].ty() != Type::Entity)
        {
            let listed = self.world.board(scene.number).map_or(&[][..], |board| board.values[role].items());
            let present = Value::list(listed.iter().filter(|member| self.world.exists(member.entity())).cloned());
            self.world.set_on_board(scene.number, role, present);
        }
    }

    pub(super) fn report_failed_effects(&mut self, situation: &Name, detail: &str, cause: Cause) {
        self.world
            .emit(Event::new("effects_failed", cause).text("situation", situation.clone()).text("detail", detail));
    }

    fn record_end(&mut self, scene: &Scene, end: SceneEnd) {
        let name = &scene.situation.name;
        self.scenes
            .try_schedule
            .count(name, |tally| if end.completed { &mut tally.completed } else { &mut tally.aborted });
        self.announce(scene, "scene_ended", |event| {
            let text = |text: Option<Name>| text.map(Value::Text).unwrap_or_default();
            let event = event.text("outcome", Name::fixed(end.outcome())).value("ending", text(end.ending.clone()));
            let event =
                event.text("reason", end.reason.clone()).value("detail", text(end.detail.as_deref().map(Name::new)));
            event.with("roles", scene.roles_field())
        });
        if scene.situation.quiet {
            return;
        }
        [end.outcome()]
            .into_iter()
            .chain(end.ending.as_deref())
            .for_each(|outcome| self.record_outcome(scene, outcome));
        let summary = SceneSummary { ended: Some((self.world.now(), end)), ..scene.summary(self.world) };
        if let Some(dropped) = self.scenes.past.push_bounded(Arc::new(summary), KEPT) {
            self.scenes.note_trimmed(Ended::Scenes, dropped.number);
        }
    }

    fn hand_over(&mut self, scene: &Scene, hand_over: &HandOver) {
        let world = &*self.world;
        let mut eval = Eval::new(world, &[]).on(scene.number);
        if hand_over.condition.as_ref().is_some_and(|condition| !eval.holds(condition)) {
            return;
        }
        let mut ticket = Ticket::new(&hand_over.situation, hand_over.timing.window(world.now()));
        ticket.handed_over = true;
        for (key, formula) in &hand_over.pins {
            // A pin that reads a missing entity is a missing member, which the ticket then deals with.
            let named = eval.evaluate(formula).ok().and_then(|value| world.coerce(&value, &Type::list(Type::Entity)));
            let pinned = named.unwrap_or_else(|| Value::list([Value::default()]));
            ticket.pins.insert(key.key(), pinned.items().iter().map(Value::entity).collect());
        }
        let values =
            hand_over.variables.iter().filter_map(|(key, formula)| Some((key.key(), eval.evaluate(formula).ok()?)));
        ticket.variables = values.collect();
        let at_once = ticket.from == world.now();
        if let Some(number) = self.file_ticket(ticket, Cause::Scene(scene.number)).filter(|_| at_once) {
            self.scenes.chain.handed_over.push(number);
        }
    }
}
