//! Says what stands in the way of a live cast, and who is busy with what.

use npc_runtime::ProtectionReason;
use solver::{Blocker, Obstacle};
use world_model::world::{Holder, scene_id};
use world_model::{EntityId, Name, Time};

use super::capacity::StartBar;
use super::live_rules::{LiveRules, Objection};
use crate::spec::{PacingRule, PacingSpan};
use crate::state::{PacingKey, Scene};

impl LiveRules<'_> {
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

    pub(super) fn explain_bar(&self, bar: &StartBar) -> Blocker {
        match bar {
            StartBar::When(condition) => Blocker::new("when", format!("`{}` does not hold", condition.text)),
            StartBar::Full(reached) => Blocker::new("limit_reached", *reached),
            StartBar::Rule(rule) => self.explain_rule(rule, &[]),
            StartBar::Disabled(control) => {
                held_by(Blocker::new("disabled", format!("the control `{control}` has turned it off")), control)
            }
            StartBar::Capped(control) => {
                held_by(Blocker::new("capped", format!("the control `{control}` allows no more at once")), control)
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
                let busy = self.busy_in(self.scenes.running.with_member(entity).find(overlays)?, entity);
                Blocker { message: format!("{}, and can play only one overlay at a time", busy.message), ..busy }
            }
            Objection::Gone => Blocker::new("lost", format!("{id} has already left this scene")),
            Objection::Guard(guard) => {
                held_by(Blocker::new("guard", format!("the guard `{guard}` keeps {id} out of it")), guard)
            }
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
            Some(Holder::User(user)) => {
                held_by(Blocker::new("reserved", format!("{id} is in use by {}", world.id(user))), world.id(user))
            }
            None => self.explain_protection(entity),
        }
    }

    fn explain_protection(&self, npc: EntityId) -> Blocker {
        let id = self.world.id(npc);
        match self.brains.and_then(|brains| brains.protector(self.world, npc)) {
            Some(ProtectionReason::LowDetail) => {
                Blocker::new("dormant", format!("{id} is at low detail, and plays no scene"))
            }
            Some(ProtectionReason::SubBrain(name)) => held_by(
                Blocker::new("brain", format!("{id} is run by the sub-brain `{name}`, which is above scenes")),
                &name,
            ),
            Some(ProtectionReason::Schedule(name, end)) => {
                let demand = match self.world.protection(npc) {
                    i64::MAX => "no scene may interrupt".into(),
                    lowest => format!("needs priority {lowest}, and this has {}", self.priority),
                };
                let blocker =
                    Blocker::new("schedule", format!("{id} is on an entry of the schedule `{name}` that {demand}"));
                Blocker { until: (end != Time::NEVER).then(|| end.seconds()), ..held_by(blocker, &name) }
            }
            None => Blocker::new("unavailable", format!("{id} is not available")),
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

    fn explain_rule(&self, rule: &PacingRule, members: &[EntityId]) -> Blocker {
        let ids: Vec<_> = members.iter().map(|member| self.world.id(*member).as_str()).collect();
        let whom = if ids.is_empty() { String::new() } else { format!(" for {}", ids.join(" and ")) };
        let starts = self.scenes.start_history.starts(&PacingKey(rule.id, members.into()));
        let until = match (rule.span, starts.len().checked_sub(rule.times).and_then(|index| starts.get(index))) {
            (PacingSpan::Within(window), Some(start)) if window != Time::NEVER => Some((*start + window).seconds()),
            _ => None,
        };
        let blocker = Blocker { until, ..Blocker::new(rule.key, format!("{}{whom}", rule.describe())) };
        let account = PacingKey(rule.id, members.into());
        let counts = |scene: &&Scene| rule.accounts(|role| scene.members_as(self.situation, role)).contains(&account);
        let mut running = self.scenes.running.of_situation(&self.situation.name).filter(counts);
        match (rule.span == PacingSpan::Running).then(|| running.next()).flatten() {
            Some(scene) => {
                let message = format!("{}, and {} is running", blocker.message, scene_id(scene.number));
                in_scene(Blocker { message, ..blocker }, scene)
            }
            None => blocker,
        }
    }
}

fn held_by(blocker: Blocker, holder: &Name) -> Blocker {
    Blocker { holder: Some(holder.clone()), ..blocker }
}

fn in_scene(blocker: Blocker, scene: &Scene) -> Blocker {
    Blocker { scene: Some(scene_id(scene.number)), situation: Some(scene.situation.name.clone()), ..blocker }
}
