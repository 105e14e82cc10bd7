//! Embodying the NPCs that game clients have an interest in, and releasing those that none has.
//!
//! Positions are looked at when an interest is given, and otherwise at whole seconds, so step sizes change nothing.

use serde::{Deserialize, Serialize};
use world_model::{Damaged, EntitySet, Journal, Kind, Name, Pos, Records, Single, Table, Time, World};

use crate::Stage;

/// An NPC is released only beyond so many radii, so that one who stands at the rim does not come and go.
const RELEASE_BEYOND: f64 = 1.2;
const LOOK_EVERY: Time = Time::SECOND;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Circle {
    pub(crate) pos: Pos,
    pub(crate) radius: f64,
}

/// One client's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Interest {
    circles: Vec<Circle>,
    /// The NPCs who were there at the last look.
    near: EntitySet,
    /// With those who play a scene with them, and those whom the game holds.
    bodies: EntitySet,
    /// When it lapses, unless its client steps again.
    until: Time,
}

#[derive(Clone, Default)]
pub(crate) struct Streaming {
    /// By the client's name.
    interests: Table<Name, Interest>,
    /// Those who are embodied for an interest's sake alone. No others are released.
    streamed: Single<EntitySet>,
    /// Positions are not looked at during a skip, and no interest lapses.
    is_skipping: bool,
    /// Whether an interest has been given in this instant.
    must_look: bool,
    /// Whether another look would find the same. A cache.
    has_looked: bool,
    /// The scenes' `members_revision` for which every `bodies` holds. A cache.
    grouped_at: Option<u64>,
}

world_model::stored!(Streaming: "interest" => interests, "streamed/" => streamed,);

impl Interest {
    fn look(&self, world: &World) -> EntitySet {
        let mut near = EntitySet::default();
        for &Circle { pos, radius } in &self.circles {
            world.each_within(pos, radius * RELEASE_BEYOND, |entity| {
                if self.bodies.contains(entity) || world.is_within(entity, pos, radius) {
                    near.insert(entity);
                }
            });
        }
        near
    }
}

impl Streaming {
    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        restored.read_tables(records)?;
        let mut circles = restored.interests.values().flat_map(|interest| &interest.circles);
        let is_sound = circles.all(|circle| (0.0..=Pos::LIMIT).contains(&circle.radius));
        drop(circles);
        if is_sound { Ok(restored) } else { Err(Damaged("an interest's radius is out of range".into())) }
    }

    pub(crate) fn has_interest(&self, client: &Name) -> bool {
        self.interests.contains_key(client)
    }

    pub(crate) fn set_interest(&mut self, client: &Name, circles: Vec<Circle>) {
        let (near, bodies) =
            self.interests.get(client).map(|old| (old.near.clone(), old.bodies.clone())).unwrap_or_default();
        let interest = (!circles.is_empty()).then_some(Interest { circles, near, bodies, until: Time::NEVER });
        self.interests.set(client, interest);
        self.must_look = true;
    }

    pub(crate) fn keep_until(&mut self, client: &Name, until: Time) {
        let kept = self.interests.get(client).map(|interest| Interest { until, ..interest.clone() });
        self.interests.set(client, kept);
    }

    /// For those whom a change has embodied in so many words: they stay when the interests move on.
    pub(crate) fn pin(&mut self, npcs: impl FnOnce() -> EntitySet) {
        if !self.streamed.is_empty() {
            *self.streamed = self.streamed.difference(&npcs());
        }
    }

    /// The NPCs that a client plays: those of its interest, and those who are embodied for every client.
    pub(crate) fn bodies_of(&self, client: &Name, world: &World) -> EntitySet {
        let own = self.interests.get(client).map(|interest| interest.bodies.clone()).unwrap_or_default();
        world.embodied().difference(&self.streamed.difference(&own)).intersection(world.of_kind(Kind::Npc))
    }

    pub(crate) fn notice(&mut self, journal: &Journal) {
        self.has_looked = false;
        if !journal.lives.is_empty() {
            self.grouped_at = None;
        }
    }

    pub(crate) fn set_skip(&mut self, skip: bool) {
        self.is_skipping = skip;
    }

    /// Time that was skipped does not count against a client.
    pub(crate) fn after_skip(&mut self, span: Time) {
        for client in self.interests.keys_where(|_, interest| interest.until != Time::NEVER) {
            self.keep_until(&client, self.interests[&client].until + span);
        }
    }

    pub(crate) fn next_due(&self, now: Time) -> Time {
        if self.is_skipping || self.interests.is_empty() {
            return Time::NEVER;
        }
        let look = if self.has_looked { Time::NEVER } else { now.next_multiple(LOOK_EVERY) };
        self.interests.values().fold(look, |due, interest| due.min(interest.until))
    }

    fn drop_lapsed(&mut self, now: Time) {
        for client in self.interests.keys_where(|_, interest| !self.is_skipping && interest.until <= now) {
            self.interests.remove(&client);
            self.grouped_at = None;
        }
    }

    /// Embodies all whom an interest wants, and releases those whom none does any more.
    fn embody(&mut self, world: &mut World) {
        let wanted = self.interests.values().fold(EntitySet::default(), |all, interest| all.union(&interest.bodies));
        let entering = wanted.difference(world.embodied());
        self.streamed.difference(&wanted).iter().for_each(|npc| world.set_embodied(npc, false));
        entering.iter().for_each(|npc| world.set_embodied(npc, true));
        *self.streamed = self.streamed.intersection(&wanted).union(&entering);
    }
}

impl Stage {
    /// For an instant in which nothing else is left to do. Returns whether anything changed.
    pub(crate) fn stream(&mut self) -> bool {
        let Self { streaming, world, scenes, .. } = self;
        if streaming.interests.is_empty() && streaming.streamed.is_empty() {
            streaming.must_look = false;
            return false;
        }
        streaming.drop_lapsed(world.now());
        let is_due = !streaming.is_skipping && !streaming.has_looked && world.now().millis() % LOOK_EVERY.millis() == 0;
        let (looks, revision) = (streaming.must_look || is_due, Some(scenes.members_revision()));
        if !looks && streaming.grouped_at == revision {
            return false;
        }
        let (npcs, mut changed) = (world.of_kind(Kind::Npc), false);
        for (client, old) in streaming.interests.clone().iter() {
            let near = if looks { old.look(world) } else { old.near.clone() }.intersection(npcs);
            let held: EntitySet = old.bodies.iter().filter(|npc| world.is_held(*npc)).collect();
            let bodies = near.union(&scenes.players_with(&near)).union(&held).intersection(npcs);
            if near != old.near || bodies != old.bodies {
                streaming.interests.insert(client.clone(), Interest { near, bodies, ..old.clone() });
                changed = true;
            }
        }
        streaming.embody(world);
        changed |= world.has_news();
        streaming.has_looked = !changed && if looks { !world.anyone_walks() } else { streaming.has_looked };
        (streaming.must_look, streaming.grouped_at) = (streaming.must_look && changed, revision);
        changed
    }
}
