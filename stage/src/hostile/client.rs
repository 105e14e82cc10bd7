//! One world as a game sees it: through step replies alone.

use std::collections::BTreeMap;

use serde_json::json;
use world_model::{Json, Kind, Node, Records, Rng};

use super::differences;
use crate::requests::assignments::assignment;
use crate::{Result, Stage};

/// An NPC, the place of an action in its assignment, and a status.
pub(super) type ActionReport = (String, usize, &'static str);

pub(super) struct Client {
    pub(super) stage: Stage,
    /// The assignments that it has been told.
    pub(super) told: BTreeMap<String, Json>,
    /// What a database would hold, for the world that is treated roughly.
    disk: Option<Records>,
    last_step: Option<(Json, Json)>,
}

/// An assignment without what changes with time alone.
fn timeless(mut assignment: Json) -> Json {
    assignment["actions"].as_array_mut().unwrap().iter_mut().for_each(|action| action["elapsed"] = Json::Null);
    assignment
}

impl Client {
    pub(super) fn new(mut stage: Stage, rough: bool) -> Self {
        let disk = rough.then(|| stage.snapshot());
        stage.take_batch();
        Self { stage, told: BTreeMap::new(), disk, last_step: None }
    }

    pub(super) fn call(&mut self, name: &str, request: Json) -> Result<Json> {
        let reply = self.stage.call(name, &Node::from_json(&request));
        for event in reply.iter().filter_map(|reply| reply["events"].as_array()).flatten() {
            assert!(crate::EventView::is_listed(event), "the API document does not describe {event}");
        }
        match &mut self.disk {
            Some(disk) => disk.apply(self.stage.take_batch()),
            None => self.stage.discard_batch(),
        }
        reply
    }

    /// Takes a step, and gives all its events.
    pub(super) fn step(&mut self, mut body: Json, rng: &mut Rng) -> Vec<Json> {
        (body["epoch"], body["seq"]) = (self.stage.epoch().into(), (self.stage.seq() + 1).into());
        let reply = self.call("step", body.clone()).unwrap();
        for assignment in reply["assignments"].as_array().unwrap() {
            self.told.insert(assignment["npc"].as_str().unwrap().into(), assignment.clone());
        }
        let (mut events, mut next) = (reply["events"].as_array().unwrap().clone(), reply["next"].clone());
        while !next.is_null() {
            let page = self.call("list_events", json!({"after": next})).unwrap();
            events.extend(page["events"].as_array().unwrap().clone());
            next = page["next"].clone();
        }
        self.last_step = Some((body, reply));
        if self.disk.is_some() && rng.chance(0.1) {
            self.repeat();
        }
        events
    }

    /// Sends the last step again, as if its reply had been lost.
    fn repeat(&mut self) {
        if let Some((body, reply)) = self.last_step.clone() {
            assert_eq!(self.call("step", body).unwrap(), reply);
        }
    }

    /// Action ids differ between the two worlds, so the game names an action by its place in the assignment.
    pub(super) fn reports(&self, verdicts: &[ActionReport]) -> Vec<Json> {
        let report = |(npc, place, status): &ActionReport| json!({"action": self.told[npc]["actions"][place]["id"], "status": status});
        verdicts.iter().map(report).collect()
    }

    pub(super) fn check(&self, at: &str) {
        let (stage, world) = (&self.stage, &self.stage.world);
        let faults = [stage.scenes.audit(world), stage.brains.audit(world)].concat();
        assert!(faults.is_empty(), "{at}: {faults:#?}");
        assert!(stage.next_due() > stage.now(), "{at}: something is overdue");
        for npc in world.embodied().intersection(world.of_kind(Kind::Npc)).iter() {
            let [told, present] =
                [self.told[world.id(npc).as_str()].clone(), json!(assignment(stage, npc))].map(timeless);
            assert_eq!(told, present, "{at}: the game was not told");
        }
    }

    /// Restarts from the disk, or saves and loads. Says which.
    pub(super) fn upset(&mut self, rng: &mut Rng, at: &str) -> &'static str {
        let (disk, snapshot) = (self.disk.clone().unwrap(), self.stage.snapshot());
        assert!(
            disk == snapshot,
            "{at}: the batches have missed a change:\n{}",
            differences(&disk, &snapshot, |_| true)
        );
        if rng.chance(0.5) {
            self.stage = Stage::restore("village", &disk).unwrap();
            self.repeat();
            return "restarts";
        }
        let skip = self.last_step.as_ref().map(|(body, _)| body["skip"].clone());
        self.stage.load(&self.stage.save(), rng.bits()).unwrap();
        *self = Self::new(self.stage.clone(), true);
        self.step(json!({"skip": skip}), rng);
        "loads"
    }
}
