//! Entering and leaving a scene: claims, parts, history and the board.

use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Part, Tree};
use smallvec::SmallVec;
use world_model::world::{Claim, Holder};
use world_model::{EntityId, Eval, Kind, Time, Value};

use super::SceneContext;
use crate::spec::Arrangement;
use crate::state::{CastMembers, Loss, Scene, missing_by_role, missing_from};

impl Scene {
    /// The tree that a role plays in this phase.
    pub(super) fn tree(&self, role: usize) -> Option<&Arc<Tree>> {
        self.phase()?.trees[role].as_ref()
    }

    fn awaits(&self, role: usize) -> bool {
        self.phase().is_some_and(|phase| phase.awaits(role))
    }

    /// A member's own props.
    pub(super) fn props(&self, role: usize, index: usize) -> Vec<Value> {
        let props = self.situation.roles[role].props.iter();
        props.map(|prop| self.members[*prop].get(index).copied().map(Value::Entity).unwrap_or_default()).collect()
    }
}

impl SceneContext<'_> {
    /// Gives a running scene other members. `losses` says why those who are no longer among them have gone.
    pub(crate) fn change_members(&mut self, scene: &mut Scene, members: CastMembers, losses: &[(EntityId, Loss)]) {
        let (before, now) = (scene.members.clone(), self.world.now());
        scene.progress.gone.retain(|(_, until)| *until >= now);
        let reasons: BTreeMap<_, _> = losses.iter().rev().copied().collect();
        for (role, member) in missing_by_role(&before, &members) {
            self.let_go(scene, role, member);
            let loss = reasons.get(&member).copied();
            match loss {
                Some(Loss::Failed | Loss::Replaced) => scene.progress.gone.push((member, Time::NEVER)),
                Some(Loss::Left) => scene.progress.gone.push((member, now)),
                // With no loss it is a prop that is only put down, and may serve the next newcomer.
                Some(Loss::Removed | Loss::Held | Loss::Taken | Loss::Died) | None => {}
            }
            self.announce_member(scene, "scene_left", role, member, loss.or(Some(Loss::Left)));
        }
        self.set_members(scene, members);
        // Those who come and go by the scene's own rules could keep it waiting for ever.
        let are_late = scene.progress.extended.is_some() && losses.iter().all(|(_, loss)| *loss == Loss::Left);
        for (role, member) in missing_by_role(&scene.members, &before) {
            scene.progress.late.extend(are_late.then_some(member));
            self.announce_member(scene, "scene_joined", role, member, None);
        }
        // Whoever is cast next in this round must see the change.
        self.scenes.running.put(scene.clone());
    }

    fn announce_member(
        &mut self,
        scene: &Scene,
        kind: &'static str,
        role: usize,
        member: EntityId,
        loss: Option<Loss>,
    ) {
        self.announce(scene, kind, |event| {
            let event =
                event.text("role", scene.situation.role_name(role).clone()).value("entity", Value::Entity(member));
            loss.into_iter().fold(event, |event, loss| event.text("reason", loss.wording().0))
        });
    }

    /// Puts the members in order and on the board, takes in the new ones, and restarts those who have a new prop.
    pub(super) fn set_members(&mut self, scene: &mut Scene, members: CastMembers) {
        let before = Scene { members: std::mem::replace(&mut scene.members, members.into()), ..scene.clone() };
        self.show_members(scene);
        if self.sort(scene, &before.members) {
            self.show_members(scene);
        }
        let mut newcomers = SmallVec::<[_; 16]>::new();
        for (role, members) in scene.members.clone().iter().enumerate() {
            let mut entering = missing_from(members, &before.members[role]).into_iter().peekable();
            let has_props = !scene.situation.roles[role].props.is_empty();
            let holders: BTreeMap<_, _> = before.members[role].iter().take_while(|_| has_props).zip(0..).collect();
            for (index, member) in members.iter().enumerate() {
                if entering.next_if_eq(member).is_some() {
                    self.take_in(scene, role, index);
                    newcomers.push(*member);
                } else if holders.get(member).is_some_and(|was| before.props(role, *was) != scene.props(role, index)) {
                    self.start_phase_tree(scene, role, index);
                }
            }
        }
        self.give_marks(scene);
        newcomers.sort_unstable();
        self.record_entry(scene, &newcomers);
        self.scenes.impossible_tries.revise();
    }

    pub(super) fn show_members(&mut self, scene: &Scene) {
        let pattern = &scene.situation.pattern;
        for role in 0..scene.members.len() {
            let mut value = pattern.value(&scene.members, role);
            if let Some(order) =
                scene.situation.roles[role].order.as_ref().filter(|_| !pattern.roles()[role].inner.is_empty())
            {
                let key =
                    |member: &Value| Eval::new(self.world, std::slice::from_ref(member)).on(scene.number).score(order);
                let mut ranked: Vec<_> = value.items().iter().map(|member| (key(member), member.clone())).collect();
                ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
                value = Value::list(ranked.into_iter().map(|(_, member)| member));
            }
            self.world.set_on_board(scene.number, role, value);
        }
    }

    /// Sorts the groups that have an `order` or that queue, and their props with them. Returns whether there are any.
    fn sort(&self, scene: &mut Scene, before: &[solver::Members]) -> bool {
        let mut any = false;
        for (role, spec) in scene.situation.roles.iter().enumerate() {
            let mut marks = scene.situation.phases.iter().filter_map(|phase| phase.marks[role].as_ref());
            let line = marks.find(|mark| mark.arrangement == Arrangement::Line);
            if spec.order.is_none() && line.is_none() {
                continue;
            }
            let places: BTreeMap<_, _> = before[role].iter().take_while(|_| spec.order.is_none()).zip(0..).collect();
            let key = |(place, member): (usize, &EntityId)| {
                let frame: SmallVec<[_; 2]> =
                    [Value::Entity(*member)].into_iter().chain(scene.props(role, place)).collect();
                let mut eval = Eval::new(self.world, &frame).on(scene.number);
                let gap = line
                    .and_then(|line| Some(eval.value_or_nobody(&line.anchor).pos()?.dist(self.world.pos(*member)?)));
                (
                    places.get(member).copied().unwrap_or(usize::MAX),
                    spec.order.as_ref().map_or(gap.unwrap_or(f64::MAX), |order| eval.score(order)),
                )
            };
            let mut ranked: Vec<_> = scene.members[role].iter().enumerate().map(key).enumerate().collect();
            ranked.sort_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            for list in spec.props.iter().copied().chain([role]) {
                let list = &mut Arc::make_mut(&mut scene.members)[list];
                *list = ranked.iter().filter_map(|(was, _)| list.get(*was).copied()).collect();
            }
            any = true;
        }
        any
    }

    fn take_in(&mut self, scene: &mut Scene, role: usize, index: usize) {
        let (situation, member, now) = (scene.situation.clone(), scene.members[role][index], self.world.now());
        let (spec, priority) = (&situation.roles[role], scene.progress.priority);
        if spec.claims
            && let Some(Claim { holder: Holder::Scene(other), .. }) =
                self.world.claim(member, Claim { holder: Holder::Scene(scene.number), priority })
        {
            self.scenes.inbox.to(other).lost.push((member, Loss::Taken, Some(situation.name.to_string())));
        }
        if self.acts(scene, role, member) {
            let part = Part {
                scene: scene.number,
                situation: situation.name.clone(),
                role: situation.role_name(role).clone(),
                depth: self.scenes.chain.depth(),
                tree: scene.tree(role).cloned(),
                cleanup: spec.cleanup.clone(),
                args: scene.props(role, index),
                overlay: spec.overlay,
                mark: None,
            };
            scene.progress.playing.extend(scene.awaits(role).then_some(member));
            self.brains.assign(self.world, member, part);
            let parts = self.scenes.parts.get(&scene.number).copied().unwrap_or(0);
            self.scenes.parts.insert(scene.number, parts.saturating_add(1));
        }
        self.scenes.charge_member(&situation, role, member, now);
        self.scenes.last_cast.set(member, now);
    }

    fn acts(&self, scene: &Scene, role: usize, member: EntityId) -> bool {
        scene.situation.roles[role].acts && self.world.kind(member) == Kind::Npc && !self.world.is_dead(member)
    }

    /// Has a member start the present phase's tree, in place of any that it still plays.
    pub(super) fn start_phase_tree(&mut self, scene: &mut Scene, role: usize, index: usize) {
        let member = scene.members[role][index];
        if self.acts(scene, role, member) {
            let tree = scene.tree(role).cloned();
            scene.progress.playing.remove(&member);
            scene.progress.playing.extend(scene.awaits(role).then_some(member));
            self.brains.play(self.world, member, scene.number, tree, scene.props(role, index));
        }
    }

    pub(super) fn let_go(&mut self, scene: &mut Scene, role: usize, member: EntityId) {
        let spec = &scene.situation.roles[role];
        if spec.claims {
            self.world.release(member, Holder::Scene(scene.number));
        }
        if spec.acts {
            self.brains.dismiss(self.world, member, scene.number);
        }
        scene.progress.late.remove(&member);
        scene.progress.playing.remove(&member);
    }

    /// An NPC has finished its cleanup.
    pub(super) fn part_ended(&mut self, scene: u64) {
        match self.scenes.parts.edit(&scene) {
            Some(parts @ 2..) => *parts -= 1,
            _ => {
                self.scenes.parts.remove(&scene);
                self.close_board_if_unused(scene);
            }
        }
    }

    pub(super) fn close_board_if_unused(&mut self, scene: u64) {
        if !self.scenes.running.contains_key(&scene) && !self.scenes.parts.contains_key(&scene) {
            self.world.close_board(scene);
        }
    }
}
