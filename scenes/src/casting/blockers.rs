//! Says what stands in the way of a live cast, and who is busy with what.

use solver::{Blocker, Obstacle};
use world_model::world::{Holder, scene_id};
use world_model::{EntityId, Time};

use super::live::{Live, Objection};
use super::room::Closure;
use crate::spec::{Rule, Span};
use crate::state::{Account, Scene};

impl Live<'_> {
    pub(super) fn explain(&self, obstacle: Obstacle<'_>) -> Option<Blocker> {
        match obstacle {
            Obstacle::Entity { role, entity } => {
                let blocker = self.explain_objection(self.objection(role, entity)?, entity)?;
                let (role, entity) = (self.situation.role_name(role).clone(), self.world.id(entity).clone());
                Some(Blocker { role: Some(role), entity: Some(entity), ..blocker })
            }
            Obstacle::Cooldown { index, members } => Some(self.explain_rule(self.cooldown_rule(index), members)),
            Obstacle::Cast(cast) => {
                Some(in_scene(Blocker::new("running", "this cast is playing it already"), self.twin(cast)?))
            }
        }
    }

    pub(super) fn explain_closure(&self, closure: &Closure) -> Blocker {
        match closure {
            Closure::When(condition) => Blocker::new("when", format!("`{}` does not hold", condition.text)),
            Closure::Rule(rule) => self.explain_rule(rule, &[]),
            Closure::Disabled(control) => {
                Blocker::new("disabled", format!("the control `{control}` has turned it off"))
            }
            Closure::Capped(control) => {
                Blocker::new("capped", format!("the control `{control}` allows no more at once"))
            }
        }
    }

    fn explain_objection(&self, objection: Objection, entity: EntityId) -> Option<Blocker> {
        let id = self.world.id(entity);
        Some(match objection {
            Objection::Unavailable => self.explain_unavailable(entity),
            Objection::Overlaid => {
                let overlays = |scene: &&Scene| {
                    scene.position(entity).is_some_and(|(role, _)| scene.situation.roles[role].overlay)
                };
                self.busy_in(self.scenes.running.with_member(entity).find(overlays)?, entity)
            }
            Objection::Gone => Blocker::new("lost", format!("{id} has already left this scene")),
            Objection::Guard(guard) => Blocker::new("guard", format!("the guard `{guard}` keeps {id} out of it")),
            Objection::Rule(rule) => self.explain_rule(rule, &[entity]),
        })
    }

    fn explain_unavailable(&self, entity: EntityId) -> Blocker {
        let (world, id) = (self.world, self.world.id(entity));
        if world.is_held(entity) {
            return Blocker::new("held", format!("{id} is held by the game"));
        }
        match world.claim_on(entity).filter(|claim| claim.priority >= self.priority).map(|claim| claim.holder) {
            Some(Holder::Scene(number)) => match self.scenes.running.get(&number) {
                Some(scene) => self.busy_in(scene, entity),
                None => Blocker::new("reserved", format!("{id} is reserved")),
            },
            Some(Holder::User(user)) if user == entity => {
                Blocker::new("reserved", format!("{id} is busy with something more urgent"))
            }
            Some(Holder::User(user)) => Blocker::new("reserved", format!("{id} is in use by {}", world.id(user))),
            None => Blocker::new(
                "schedule",
                match world.protection(entity) {
                    i64::MAX => format!("{id} is on a schedule entry that no scene may interrupt"),
                    lowest => format!(
                        "{id} is on a schedule entry that needs priority {lowest}, and this has {}",
                        self.priority
                    ),
                },
            ),
        }
    }

    fn busy_in(&self, scene: &Scene, entity: EntityId) -> Blocker {
        let (situation, id) = (&scene.situation, self.world.id(entity));
        let role = scene.position(entity).map_or("a role", |(role, _)| situation.role_name(role));
        let (name, number, priority) = (&situation.name, scene_id(scene.number), scene.progress.priority);
        in_scene(
            Blocker::new("reserved", format!("{id} is playing {role} in {name} ({number}, priority {priority})")),
            scene,
        )
    }

    fn explain_rule(&self, rule: &Rule, members: &[EntityId]) -> Blocker {
        let ids: Vec<_> = members.iter().map(|member| self.world.id(*member).as_str()).collect();
        let whom = if ids.is_empty() { String::new() } else { format!(" for {}", ids.join(" and ")) };
        let starts = self.scenes.ledger.starts(&Account(rule.id, members.into()));
        let until = match (rule.span, starts.len().checked_sub(rule.times).and_then(|index| starts.get(index))) {
            (Span::Within(window), Some(start)) if window != Time::NEVER => Some((*start + window).seconds()),
            _ => None,
        };
        Blocker { until, ..Blocker::new(rule.key, format!("{}{whom}", rule.describe())) }
    }
}

fn in_scene(blocker: Blocker, scene: &Scene) -> Blocker {
    Blocker { scene: Some(scene_id(scene.number)), situation: Some(scene.situation.name.clone()), ..blocker }
}
