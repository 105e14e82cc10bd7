//! Scenes as records, and back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use world_model::{Damaged, EntityId, Name, Records, World};

use super::ledger::PageId;
use super::page::Page;
use super::{Counters, Inbox, Members, Progress, Rows, Scene, Scenes, Ticket};
use crate::spec::Playbook;

const STATE: &str = "scenes";
const SCENE: &str = "scene";
const PARTS: &str = "scene-parts";
const PAST: &str = "log-scene";
const STANDING: &str = "situation-standing";
const LEDGER: &str = "situation-starts";
const RETIRED_RULE: &str = "situation-retired-rule";
const TRIMMED: &str = "log-trimmed";
const LAST_CAST: &str = "last-cast";
const TICKET: &str = "ticket";
const TICKET_CAUSE: &str = "log-ticket-cause";
const TICKET_FATE: &str = "log-ticket";
const CONTROL: &str = "control";
const GUARD: &str = "guard";

#[derive(Serialize, Deserialize)]
struct StoredScene<'a> {
    edition: Name,
    situation: Name,
    roles: BTreeMap<Name, Cow<'a, [EntityId]>>,
    progress: Cow<'a, Progress>,
}

impl<'a> StoredScene<'a> {
    fn of(scene: &'a Scene) -> Self {
        let situation = &scene.situation;
        Self {
            edition: situation.edition.clone(),
            situation: situation.name.clone(),
            roles: situation
                .board_names
                .iter()
                .cloned()
                .zip(scene.members.iter().map(|members| members[..].into()))
                .collect(),
            progress: Cow::Borrowed(&scene.progress),
        }
    }

    /// `None` unless it fits its situation and the world.
    fn into_scene(mut self, number: u64, world: &World, editions: &BTreeMap<Name, Arc<Playbook>>) -> Option<Scene> {
        let situation = editions.get(&self.edition)?.situation(&self.situation)?.clone();
        let roles = situation.pattern.roles().iter();
        let members = roles
            .map(|role| self.roles.remove(&role.name).map(|members| members[..].into()))
            .collect::<Option<Members>>()?;
        let scene = Scene { number, situation, members, progress: self.progress.into_owned(), told: None };
        let paired = |(role, members): (&crate::spec::Role, &solver::Members)| {
            role.holder.is_none_or(|holder| scene.members[holder].len() == members.len())
        };
        let sound = (scene.phase().is_some() || scene.situation.phases.is_empty())
            && scene.cast().all(|(_, member)| member.index() < world.numbered())
            && scene.situation.roles.iter().zip(&scene.members).all(paired)
            && world.board(number).is_some_and(|board| board.values.len() == scene.situation.board_names.len());
        sound.then_some(scene)
    }
}

impl Scenes {
    /// Writes every record.
    pub fn store(&self, _world: &World, records: &mut Records) {
        self.write(Rows::All, records);
        for (entity, time) in self.last_cast.iter() {
            time.iter().for_each(|time| records.put(LAST_CAST, entity.index(), time));
        }
    }

    /// Writes the records that have changed since the last flush.
    pub fn flush(&mut self, _world: &World, records: &mut Records) {
        self.write(Rows::Dirty, records);
        self.newly_cast.iter().for_each(|entity| records.set(LAST_CAST, entity.index(), self.last_cast(entity)));
        self.mark_clean();
    }

    fn write(&self, rows: Rows, records: &mut Records) {
        // These two have no record while they are as in a new world.
        let blank = (Counters::default(), Inbox::default());
        let (counters, inbox) = if rows == Rows::All { &blank } else { &self.flushed };
        if self.counters != *counters {
            records.put(STATE, "counters", &self.counters);
        }
        if self.inbox != *inbox {
            records.set(STATE, "inbox", Some(&self.inbox).filter(|inbox| !inbox.is_empty()));
        }
        self.running.scenes.write(rows, SCENE, records, |scene| StoredScene::of(scene));
        self.parts.write(rows, PARTS, records, |row| row);
        self.past.write(rows, PAST, records, |row| row);
        self.rota.standings.write(rows, STANDING, records, |row| row);
        self.ledger.pages.write(rows, LEDGER, records, |row| row);
        self.ledger.retired.write(rows, RETIRED_RULE, records, |row| row);
        self.trimmed.write(rows, TRIMMED, records, |row| row);
        self.tickets.pending.write(rows, TICKET, records, |row| row);
        self.tickets.causes.write(rows, TICKET_CAUSE, records, |row| row);
        self.tickets.finished.write(rows, TICKET_FATE, records, |row| row);
        self.controls.write(rows, CONTROL, records, |row| row);
        self.guards.named.write(rows, GUARD, records, |row| row);
    }

    /// Takes every record as flushed, as after a snapshot.
    pub fn mark_clean(&mut self) {
        self.flushed = (self.counters, self.inbox.clone());
        if !self.newly_cast.is_empty() {
            self.newly_cast = Default::default();
        }
        self.running.scenes.mark_clean();
        self.parts.mark_clean();
        self.past.mark_clean();
        self.rota.standings.mark_clean();
        self.ledger.pages.mark_clean();
        self.ledger.retired.mark_clean();
        self.trimmed.mark_clean();
        self.tickets.pending.mark_clean();
        self.tickets.causes.mark_clean();
        self.tickets.finished.mark_clean();
        self.controls.mark_clean();
        self.guards.named.mark_clean();
    }

    /// The reverse of `store`. `editions` must have all that `editions()` named.
    pub fn restore(
        records: &Records,
        world: &World,
        editions: &BTreeMap<Name, Arc<Playbook>>,
        current: Arc<Playbook>,
    ) -> Result<Self, Damaged> {
        let mut scenes = Self {
            counters: records.get(STATE, "counters")?.unwrap_or_default(),
            inbox: records.get(STATE, "inbox")?.unwrap_or_default(),
            playbook: current.clone(),
            ..Self::default()
        };
        // No world comes near this, and below it the counters cannot overflow.
        if scenes.counters.scenes.max(scenes.counters.tickets) > 1 << 62 {
            return Err(damaged(STATE, "counters"));
        }
        for (number, stored) in numbered::<StoredScene>(records, SCENE)? {
            let scene = stored.into_scene(number, world, editions).filter(|_| number <= scenes.counters.scenes);
            scenes.running.put(scene.ok_or_else(|| damaged(SCENE, number))?);
        }
        for (number, ticket) in numbered::<Ticket>(records, TICKET)? {
            if number > scenes.counters.tickets
                || ticket.pins.values().flatten().any(|pin| pin.index() >= world.numbered())
            {
                return Err(damaged(TICKET, number));
            }
            scenes.tickets.put(number, ticket);
        }
        for (name, page) in records.all::<Page>(LEDGER)? {
            let is_known = |entity: &EntityId| entity.index() < world.numbered();
            let known = page.starts().all(|(time, whom)| time <= world.now() && whom.iter().all(is_known));
            let id = PageId::parse(name).filter(|_| known).ok_or_else(|| damaged(LEDGER, name))?;
            scenes.ledger.pages.insert(id, page);
        }
        numbered(records, RETIRED_RULE)?.into_iter().for_each(|(key, row)| _ = scenes.ledger.retired.insert(key, row));
        records.all(TRIMMED)?.into_iter().for_each(|(name, row)| _ = scenes.trimmed.insert(name.into(), row));
        scenes.ledger.review(&current.windows);
        for (name, time) in records.all(LAST_CAST)? {
            scenes.mark_cast(world.stored_entity(name)?, time);
        }
        numbered(records, PARTS)?.into_iter().for_each(|(key, row)| _ = scenes.parts.insert(key, row));
        numbered(records, PAST)?.into_iter().for_each(|(key, row)| _ = scenes.past.insert(key, row));
        numbered(records, TICKET_CAUSE)?.into_iter().for_each(|(key, row)| _ = scenes.tickets.causes.insert(key, row));
        numbered(records, TICKET_FATE)?.into_iter().for_each(|(key, row)| _ = scenes.tickets.finished.insert(key, row));
        records.all(STANDING)?.into_iter().for_each(|(name, row)| _ = scenes.rota.standings.insert(name.into(), row));
        records.all(CONTROL)?.into_iter().for_each(|(name, row)| _ = scenes.controls.insert(name.into(), row));
        records.all(GUARD)?.into_iter().for_each(|(name, row)| _ = scenes.guards.set(&name.into(), Some(row)));
        for situation in current.situations() {
            let most = crate::casting::most_districts(situation.every);
            scenes
                .rota
                .standings
                .get(&situation.name)
                .filter(|standing| standing.slots() as usize <= most)
                .ok_or_else(|| damaged(STANDING, &situation.name))?;
        }
        scenes.rota.plan(&current, scenes.counters.tried);
        scenes.mark_clean();
        Ok(scenes)
    }
}

fn damaged(kind: &str, name: impl std::fmt::Display) -> Damaged {
    Damaged(format!("record \"{kind}/{name}\" is missing or does not fit the rest of the world"))
}

fn numbered<T: DeserializeOwned>(records: &Records, kind: &str) -> Result<Vec<(u64, T)>, Damaged> {
    records
        .all(kind)?
        .into_iter()
        .map(|(name, row)| Ok((name.parse().map_err(|_| damaged(kind, name))?, row)))
        .collect()
}
