//! What clients have been told. It is stored, so that a restart goes unnoticed, but it is not simulated state.

use std::collections::VecDeque;
use std::sync::Arc;

use npc_runtime::EndedActions;
use serde::{Deserialize, Serialize};
use world_model::base::mix;
use world_model::{Damaged, EntitySet, Name, Records, Single, Table, World};

use crate::ended_log::EndedLog;
use crate::game_client::{GameClient, KnownBodies, LastStep};

/// How many writes' worth of changed assignments a poller may fall behind before it is given them all again.
const RECENT: u64 = 600;
/// Of all but the latest so many writes, ten share a set, so a poller who is that far behind may be given a few too many.
const EXACT: usize = 100;
/// A poller who has missed more removals than this may be given all assignments again, too.
const REMOVALS: usize = 10_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SyncHead {
    pub(crate) epoch: Name,
    pub(crate) seq: u64,
    /// The last event that a step's reply has covered.
    pub(crate) told: u64,
    /// Cursors below this are from before a load.
    pub(crate) loaded: u64,
    /// Counts the writes that changed an assignment.
    pub(crate) revision: u64,
}

/// The game client without a name has a record for each part, so that a step writes only those that it changes.
#[derive(Clone, Default)]
pub(crate) struct ClientSync {
    pub(crate) head: Single<SyncHead>,
    last_step: Single<Option<Arc<LastStep>>>,
    untold: Single<EntitySet>,
    bodies: Single<KnownBodies>,
    pub(crate) named: Table<Name, GameClient>,
    pub(crate) ended: EndedLog,
    /// The latest revisions in runs: the first of each, and whose assignments changed in it. A restart forgets it.
    recent: Arc<VecDeque<(u64, EntitySet)>>,
}

world_model::stored! { ClientSync:
    "log-told/" => head, "log-step/" => last_step, "log-untold/" => untold, "log-bodies/" => bodies,
    "log-client" => named,
}

fn epoch(nonce: u64, before: &str) -> Name {
    format!("{:012x}", mix(nonce, Name::digest_of(before)) >> 16).into()
}

impl ClientSync {
    pub(crate) fn new(nonce: u64) -> Self {
        Self { head: Single::new(SyncHead { epoch: epoch(nonce, ""), ..SyncHead::default() }), ..Self::default() }
    }

    /// For a world whose state has been replaced: a new epoch, in which the game knows nothing yet.
    pub(crate) fn anew(&self, nonce: u64, world: &World) -> Self {
        let head = SyncHead { epoch: epoch(nonce, &self.head.epoch), told: world.log().head(), ..*self.head };
        let mut named = self.named.clone();
        for (name, old) in self.named.iter() {
            let client = GameClient { seq: old.seq, told: head.told, until: world.now(), ..GameClient::default() };
            named.insert(name.clone(), client);
        }
        let (untold, bodies) = (Single::new(world.embodied().clone()), Single::new(KnownBodies::default()));
        Self { head: Single::new(head), last_step: Single::new(None), untold, bodies, named, ..Self::default() }
    }

    /// One that has not stepped yet hears of the events from now on.
    pub(crate) fn client(&self, name: &Name, world: &World) -> GameClient {
        let new = GameClient { told: world.log().head(), ..GameClient::default() };
        if !name.is_empty() {
            return self.named.get(name).cloned().unwrap_or(new);
        }
        let (last_step, untold, bodies) = ((*self.last_step).clone(), (*self.untold).clone(), (*self.bodies).clone());
        GameClient { seq: self.head.seq, told: self.head.told, last_step, untold, bodies, ..new }
    }

    pub(crate) fn put_client(&mut self, name: &Name, client: GameClient) {
        if !name.is_empty() {
            return self.named.set(name, Some(client));
        }
        (self.head.seq, self.head.told) = (client.seq, client.told);
        (*self.last_step, *self.untold, *self.bodies) = (client.last_step, client.untold, client.bodies);
    }

    fn edit_named(&mut self, edit: impl Fn(&mut GameClient)) {
        for (name, old) in self.named.clone().iter() {
            let mut client = old.clone();
            edit(&mut client);
            self.named.set(name, Some(client));
        }
    }

    pub(crate) fn bodies_moved(&mut self, moved: &EntitySet) {
        if !moved.is_empty() {
            self.bodies.note_moved(moved);
            self.edit_named(|client| client.bodies.note_moved(moved));
        }
    }

    /// After `assignments_changed` for the same write.
    pub(crate) fn actions_ended(&mut self, ended: EndedActions, world: &World) {
        let (revision, most) = (self.head.revision, world.schema().settings.event_retention);
        self.ended.add(revision, ended, most, self.oldest_cursor());
    }

    /// The earliest revision from which a poller can go on.
    fn oldest_cursor(&self) -> u64 {
        self.recent.front().map_or(self.head.revision, |(first, _)| first - 1)
    }

    /// Adds those whose ids a step's reply or a poll may yet show.
    pub(crate) fn add_shown(&self, shown: &mut EntitySet) {
        let known = self.named.values().map(|client| &client.bodies).chain([&*self.bodies]);
        known.for_each(|bodies| *shown = shown.union(&bodies.all));
        self.ended.between(self.oldest_cursor(), u64::MAX).for_each(|action| action.add_shown(shown));
    }

    pub(crate) fn assignments_changed(&mut self, changed: EntitySet, world: &World) {
        if changed.is_empty() {
            return;
        }
        *self.untold = self.untold.union(&changed.intersection(world.embodied()));
        self.edit_named(|client| client.untold = client.untold.union(&changed.intersection(&client.bodies.all)));
        self.head.revision += 1;
        let recent = Arc::make_mut(&mut self.recent);
        recent.push_back((self.head.revision, changed));
        if let Some(run) = recent.len().checked_sub(EXACT + 2)
            && recent[run + 1].0 - recent[run].0 < 10
            && let Some((_, next)) = recent.remove(run + 1)
        {
            recent[run].1 = recent[run].1.union(&next);
        }
        if recent.get(1).is_some_and(|(first, _)| first + RECENT <= self.head.revision) {
            recent.pop_front();
        }
    }

    /// Whose assignments have changed after a revision, if that is still known.
    pub(crate) fn changed_after(&self, revision: u64) -> Option<EntitySet> {
        let (mut all, mut known_after) = (EntitySet::default(), self.head.revision);
        for (first, changed) in self.recent.iter().rev() {
            if known_after <= revision {
                break;
            }
            (all, known_after) = (if all.is_empty() { changed.clone() } else { all.union(changed) }, first - 1);
        }
        (known_after..=self.head.revision).contains(&revision).then_some(all)
    }

    /// Those who have gone for good, and of whom a poller may yet be told.
    pub(crate) fn recent_departures(&mut self, world: &World) -> EntitySet {
        let (mut departed, mut kept) = (EntitySet::default(), 0);
        for (_, changed) in self.recent.iter().rev() {
            let more = departed.union(&changed.difference(world.known()));
            if kept > 0 && more.len() > REMOVALS {
                break;
            }
            (departed, kept) = (more, kept + 1);
        }
        let lapsed = self.recent.len() - kept;
        Arc::make_mut(&mut self.recent).drain(..lapsed);
        departed
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        restored.read_tables(records).map(|()| restored)
    }
}

#[cfg(test)]
mod tests {
    use world_model::EntityId;

    use super::*;

    #[test]
    fn a_poller_misses_no_change_however_far_behind_it_is() {
        let (mut client_sync, world) = (ClientSync::new(0), World::new(0));
        (1..=2000)
            .for_each(|n| client_sync.assignments_changed([EntityId::from_index(n)].into_iter().collect(), &world));
        for seen in 2000 - RECENT as usize..=2000 {
            let told: Vec<_> = client_sync.changed_after(seen as u64).unwrap().iter().map(EntityId::index).collect();
            let spare = if seen + EXACT >= 2000 { 0 } else { 9 };
            assert!(told.ends_with(&Vec::from_iter(seen + 1..=2000)) && told.len() <= 2000 - seen + spare, "{seen}");
        }
        assert!(client_sync.changed_after(1000).is_none() && client_sync.changed_after(2001).is_none());
    }
}
