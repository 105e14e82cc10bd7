//! Scenes as records, and back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::Key;
use world_model::{Damaged, EntityId, Name, Records, Stored, World};

use super::running::KIND as SCENE;
use super::{CastMembers, Scene, SceneProgress, Scenes};
use crate::spec::SituationLibrary;

world_model::stored! { Scenes:
    "scenes/counters" => counters,
    "scenes/inbox" => inbox,
    "scene-parts" => parts,
    "log-scene" => past,
    "log-trimmed" => trimmed,
    "situation-standing" => try_schedule.states,
    "situation-starts" => start_history.pages,
    "situation-retired-rule" => start_history.retired,
    "ticket" => tickets.pending,
    "log-ticket-cause" => tickets.causes,
    "log-ticket" => tickets.finished,
    "deck" => decks.states,
    "control" => controls,
    "guard" => guards.named,
    ..running,
    ..last_cast,
}

#[derive(Serialize, Deserialize)]
struct StoredScene<'a> {
    edition: Name,
    situation: Name,
    roles: BTreeMap<Name, Cow<'a, [EntityId]>>,
    progress: Cow<'a, SceneProgress>,
}

impl Serialize for Scene {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let members = self.members.iter().map(|members| members[..].into());
        let stored = StoredScene {
            edition: self.situation.edition.clone(),
            situation: self.situation.name.clone(),
            roles: self.situation.board_names.iter().cloned().zip(members).collect(),
            progress: Cow::Borrowed(&self.progress),
        };
        stored.serialize(serializer)
    }
}

impl StoredScene<'_> {
    /// `None` unless it fits its situation and the world.
    fn into_scene(
        mut self,
        number: u64,
        world: &World,
        editions: &BTreeMap<Name, Arc<SituationLibrary>>,
    ) -> Option<Scene> {
        let situation = editions.get(&self.edition)?.situation(&self.situation)?.clone();
        let roles = situation.pattern.roles().iter();
        let members = roles
            .map(|role| self.roles.remove(&role.name).map(|members| members[..].into()))
            .collect::<Option<CastMembers>>()?;
        let scene =
            Scene { number, situation, members: members.into(), progress: self.progress.into_owned(), told: None };
        let paired = |(role, members): (&crate::spec::RoleSpec, &solver::Members)| {
            role.holder.is_none_or(|holder| scene.members[holder].len() == members.len())
        };
        let sound = (scene.phase().is_some() || scene.situation.phases.is_empty())
            && scene.cast().all(|(_, member)| member.index() < world.numbered())
            && scene.situation.roles.iter().zip(&*scene.members).all(paired)
            && world.board(number).is_some_and(|board| board.values.len() == scene.situation.board_names.len());
        sound.then_some(scene)
    }
}

impl Scenes {
    /// `editions` must have all that `editions()` named.
    pub fn restore(
        records: &Records,
        world: &World,
        editions: &BTreeMap<Name, Arc<SituationLibrary>>,
        current: Arc<SituationLibrary>,
    ) -> Result<Self, Damaged> {
        let mut scenes = Self { situation_library: current.clone(), ..Self::default() };
        scenes.read_tables(records)?;
        scenes.last_cast.read(records, world)?;
        scenes.running.install(current.clone());
        for record in records.all::<u64, StoredScene>(SCENE) {
            let (number, stored) = record?;
            let scene = stored.into_scene(number, world, editions).filter(|_| number <= scenes.counters.scenes);
            scenes.running.put(scene.ok_or_else(|| Damaged::misfit(SCENE, number))?);
        }
        scenes.check_restored(world)?;

        scenes.tickets.index_all();
        scenes.guards.named.clone().iter().for_each(|(name, guard)| _ = scenes.guards.set(name, Some(guard.clone())));
        scenes.start_history.review(&current.windows);
        scenes.try_schedule.plan(&current, scenes.counters.tried);
        scenes.mark_clean();
        Ok(scenes)
    }

    fn check_restored(&self, world: &World) -> Result<(), Damaged> {
        // No world comes near this, and below it the counters cannot overflow.
        if self.counters.scenes.max(self.counters.tickets) > 1 << 62 {
            return Err(Damaged::misfit("scenes", "counters"));
        }
        let is_known = |entity: &EntityId| entity.index() < world.numbered();
        for (number, ticket) in self.tickets.pending.iter() {
            if *number > self.counters.tickets || !ticket.pins.values().flatten().all(is_known) {
                return Err(Damaged::misfit("ticket", number));
            }
        }
        for (id, page) in self.start_history.pages.iter() {
            if !page.starts().all(|(time, whom)| time <= world.now() && whom.iter().all(is_known)) {
                return Err(Damaged::misfit("situation-starts", Key::from(id)));
            }
        }
        for situation in self.situation_library.situations() {
            let state = self.try_schedule.states.get(&situation.name);
            if !state.is_some_and(|state| state.round.as_ref().is_none_or(|round| round.fits(world))) {
                return Err(Damaged::misfit("situation-standing", &situation.name));
            }
        }
        Ok(())
    }
}
