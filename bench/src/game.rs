//! A stand-in for a game. At every step it moves each embodied NPC, and reports the actions that have run their time.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::json;
use stage::{Json, Time};
use world_model::Rng;

use crate::local::{Door, items};
use crate::timing::timed;
use crate::town::{Pos, Town, number};

/// Ten steps a second, and a game minute a second.
pub const STEP: f64 = 6.0;
/// The seconds that any walk takes.
const WALK: f64 = 40.0;

#[derive(Clone)]
struct Playing {
    id: String,
    ends: f64,
    cancelled: bool,
    destination: Option<Pos>,
}

#[derive(Clone)]
pub struct Game<'t> {
    town: &'t Town,
    durations: BTreeMap<String, f64>,
    rng: Rng,
    pub now: f64,
    /// For each embodied NPC, the spot that it mills about and its actions.
    npcs: Vec<(Pos, Vec<Playing>)>,
    pub scenes_started: usize,
}

impl<'t> Game<'t> {
    pub fn new(town: &'t Town, world: &mut impl Door, now: Time) -> Result<Self> {
        let content = world.ask("get_content", &json!({}))?;
        let duration =
            |(name, action): (&String, &Json)| Some((name.clone(), Time::parse_seconds(action["duration"].as_str()?)?));
        Ok(Self {
            town,
            durations: content["actions"].as_object().into_iter().flatten().filter_map(duration).collect(),
            rng: Rng::new(0),
            now: now.seconds(),
            npcs: town.npcs[..town.embodied].iter().map(|npc| (npc.pos, Vec::new())).collect(),
            scenes_started: 0,
        })
    }

    /// The body of the next step.
    pub fn request(&mut self, dt: f64) -> String {
        let (mut changes, mut reports) = (Vec::new(), Vec::new());
        for (number, (spot, actions)) in self.npcs.iter_mut().enumerate() {
            for action in actions.extract_if(.., |action| action.cancelled || action.ends <= self.now) {
                *spot = action.destination.filter(|_| !action.cancelled).unwrap_or(*spot);
                reports.push(
                    json!({"action": action.id, "status": if action.cancelled { "cancelled" } else { "succeeded" }}),
                );
            }
            let pos = spot.map(|middle| (middle * 100 - 200 + self.rng.below(401) as i64) as f64 / 100.0);
            changes.push(json!({"kind": "update", "id": format!("n{number}"), "pos": pos}));
        }
        self.now = ((self.now + dt) * 1000.0).round() / 1000.0;
        json!({"time": self.now, "changes": changes, "reports": reports}).to_string()
    }

    /// Takes up the orders in a step's reply. Gives the cursor of the events that it had no room for, or null.
    pub fn hear(&mut self, reply: &[u8]) -> Result<Json> {
        let mut reply: Json = serde_json::from_slice(reply)?;
        self.count_scenes(&reply);
        for assignment in items(&reply["assignments"]) {
            let npc = assignment["npc"].as_str().and_then(number).context("an assignment names no NPC")?;
            let actions = items(&assignment["actions"]).iter().map(|action| self.take_up(npc, action));
            self.npcs[npc].1 = actions.collect::<Option<_>>().context("an action lacks its id or its name")?;
        }
        Ok(reply["next"].take())
    }

    fn count_scenes(&mut self, page: &Json) {
        self.scenes_started += items(&page["events"]).iter().filter(|event| event["kind"] == "scene_started").count();
    }

    fn take_up(&self, npc: usize, action: &Json) -> Option<Playing> {
        let (id, name) = (action["id"].as_str()?, action["name"].as_str()?);
        let begun = self.npcs[npc].1.iter().find(|playing| playing.id == id);
        let place = action["args"]["target"].as_str().filter(|target| target.starts_with('p')).and_then(number);
        Some(Playing {
            id: id.into(),
            ends: begun.map_or(self.now + self.durations.get(name).unwrap_or(&WALK), |playing| playing.ends),
            cancelled: action["state"] == "cancel",
            destination: place.map(|place| self.town.places[place].pos),
        })
    }

    /// Takes one step in process, and gives the time from the request's text to the reply's.
    pub fn step(&mut self, world: &mut impl Door, dt: f64) -> Result<f64> {
        let request = self.request(dt);
        let (reply, seconds) = timed(|| world.call("step", &request))?;
        let mut after = self.hear(reply.as_bytes())?;
        while !after.is_null() {
            let mut page =
                world.ask("list_events", &json!({"after": after, "kind": "scene_started", "limit": 1000}))?;
            self.count_scenes(&page);
            after = page["next"].take();
        }
        Ok(seconds)
    }

    pub fn play_until(&mut self, world: &mut impl Door, end: Time) -> Result<()> {
        while self.now < end.seconds() {
            self.step(world, STEP)?;
        }
        Ok(())
    }
}
