//! Runs scenes: from a cast, through phases and losses, to an ending.

mod begin;
mod draws;
mod ending;
mod exits;
mod expiry;
mod history;
mod losses;
mod marks;
mod members;
mod newcomers;
mod phases;
mod sync_points;
mod tickets;
mod timeout;
mod tries;

use npc_runtime::{Brains, PartChange};
use world_model::expr::{Actor, Failure};
use world_model::{Cause, Event, Statement, World};

use crate::state::{Chain, Loss, Scene, SceneEnd, SceneInbox, Scenes};

/// The scene goes on, or ends so.
pub(crate) type SceneFlow<T = ()> = Result<T, SceneEnd>;

/// All that running a scene changes. A scene is worked on as a copy, and then put back or ended.
pub(crate) struct SceneContext<'a> {
    pub scenes: &'a mut Scenes,
    pub world: &'a mut World,
    pub brains: &'a mut Brains,
}

impl Scenes {
    pub(crate) fn context<'a>(&'a mut self, world: &'a mut World, brains: &'a mut Brains) -> SceneContext<'a> {
        self.chain.at(world.now());
        SceneContext { scenes: self, world, brains }
    }

    /// Moves on the scenes that are due or woken, and follows triggers. Returns whether there was anything to do.
    pub fn advance(&mut self, world: &mut World, brains: &mut Brains) -> bool {
        let now = world.now();
        if self.start_history.expire(now) {
            self.impossible_tries.revise();
        }
        while let Some(scene) = self.running.agenda.pop(now) {
            self.inbox.to(scene);
        }
        let mut context = self.context(world, brains);
        context.hear_from_brains();
        if context.scenes.inbox.is_empty() {
            return false;
        }
        let inbox = std::mem::take(&mut *context.scenes.inbox);
        context.unpin_removed(inbox.removed);
        inbox
            .scenes
            .into_iter()
            .for_each(|(number, inbox)| context.work_on(number, |context, scene| context.run(scene, inbox)));
        inbox.heard.iter().for_each(|heard| context.follow_triggers(heard));
        context.cast_handed_over();
        context.scenes.chain.end_round();
        true
    }

    /// Says that the world is quiet, so that whatever happens next begins a new chain.
    pub fn rest(&mut self) {
        self.chain = Chain::default();
    }
}

impl SceneContext<'_> {
    fn hear_from_brains(&mut self) {
        for notice in self.brains.take_notices() {
            let (npc, scene) = (notice.npc, notice.scene);
            if matches!(notice.news, PartChange::Left) {
                self.part_ended(scene);
            } else if self.scenes.running.contains_key(&scene) {
                let first = || SceneInbox { by_parts_alone: true, ..SceneInbox::default() };
                let inbox = self.scenes.inbox.scenes.entry(scene).or_insert_with(first);
                match notice.news {
                    PartChange::Succeeded => inbox.succeeded.push(npc),
                    PartChange::Failed(reason) => inbox.lost.push((npc, Loss::Failed, Some(reason))),
                    PartChange::Taken(_) if !self.world.exists(npc) => inbox.lost.push((npc, Loss::Removed, None)),
                    // Its role says whether the scene loses it, and that has been seen to.
                    PartChange::Taken(_) if self.world.is_dead(npc) => inbox.succeeded.push(npc),
                    PartChange::Taken(_) if self.world.is_held(npc) => inbox.lost.push((npc, Loss::Held, None)),
                    PartChange::Taken(reason) => inbox.lost.push((npc, Loss::Taken, Some(reason.to_string()))),
                    PartChange::Cue | PartChange::Left => {}
                }
            }
        }
    }

    /// Does some work on a running scene, and then puts it back or ends it.
    pub(crate) fn work_on(&mut self, number: u64, work: impl FnOnce(&mut Self, &mut Scene) -> SceneFlow) {
        let Some(mut scene) = self.scenes.running.get(&number).map(|scene| Scene::clone(scene)) else { return };
        match work(self, &mut scene) {
            Ok(()) => self.scenes.running.put(scene),
            Err(end) => self.end(scene, end),
        }
    }

    fn actor(&self, scene: &Scene) -> Actor {
        Actor { board: Some(scene.number), cause: Cause::Scene(scene.number), depth: self.scenes.chain.depth() }
    }

    /// Runs lists of statements as one batch.
    fn apply(&mut self, scene: &Scene, lists: &[&[Statement]]) -> Result<(), Failure> {
        if lists.iter().all(|list| list.is_empty()) {
            return Ok(());
        }
        let actor = self.actor(scene);
        self.world
            .atomically(|world| lists.iter().try_for_each(|list| Statement::run_all(list, world, &mut [], &actor)))
    }

    /// As `apply`, but the scene aborts if they cannot.
    fn require(&mut self, scene: &Scene, lists: &[&[Statement]]) -> SceneFlow {
        self.apply(scene, lists).map_err(|failure| SceneEnd::abort("effects_failed", failure.to_string()))
    }

    /// Emits an event about a scene, unless that is a quiet one.
    fn announce(&mut self, scene: &Scene, kind: &'static str, describe: impl FnOnce(Event) -> Event) {
        if !scene.situation.quiet || self.scenes.announce_quiet {
            let event = Event::new(kind, Cause::Scene(scene.number)).at_depth(self.scenes.chain.depth());
            self.world.emit(
                scene
                    .situation
                    .tagged(describe(event.text("scene", scene.id()).text("situation", scene.situation.name.clone()))),
            );
        }
    }
}

impl crate::Situation {
    /// An event about it, with its tags if it has any.
    fn tagged(&self, event: Event) -> Event {
        if self.tags.is_empty() { event } else { event.value("tags", self.tag_list.clone()) }
    }
}
