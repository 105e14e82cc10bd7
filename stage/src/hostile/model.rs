//! Plain models of history and of walking, made from what any client is told. The world must agree with them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use world_model::world::Detail;
use world_model::{Json, Kind, Node, Pos, Rng, Time};

use crate::Stage;
use crate::requests::assignments::assignment;

/// A label, whose tally it is, and with whom. Either id may be empty.
type CountKey = (String, String, String);

#[derive(Default)]
pub(super) struct HistoryModel {
    /// When each of its occasions is forgotten.
    counts: BTreeMap<CountKey, Vec<Time>>,
    /// All that are in a key.
    ids: BTreeSet<String>,
    /// Each situation's `forget_after`.
    spans: BTreeMap<String, Time>,
    /// When what the present event adds is forgotten.
    expiry: Time,
    /// The role and id of each member of each running scene.
    casts: BTreeMap<String, Vec<(String, String)>>,
}

fn text(json: &Json) -> String {
    json.as_str().unwrap().into()
}

fn members(roles: &Json) -> Vec<(String, String)> {
    let roles = roles.as_object().unwrap().iter();
    roles.flat_map(|(role, ids)| ids.as_array().unwrap().iter().map(|id| (role.clone(), text(id)))).collect()
}

fn ask(stage: &mut Stage, name: &str, request: Json) -> Json {
    stage.call(name, &Node::from_json(&request)).unwrap_or_else(|problem| panic!("{request}: {problem}"))
}

fn value(stage: &mut Stage, expression: &str) -> Json {
    ask(stage, "query", json!({"select": {"it": expression}}))["rows"][0]["values"]["it"].take()
}

impl HistoryModel {
    pub(super) fn new(stage: &Stage) -> Self {
        let spans = stage.situation_library().situations().map(|one| (one.name.to_string(), one.forget_after));
        Self { spans: spans.collect(), ..Self::default() }
    }

    fn count(&mut self, label: &str, who: &str, with: &str) {
        if who.is_empty() || who != with {
            self.counts.entry((label.into(), who.into(), with.into())).or_default().push(self.expiry);
            self.ids.extend([who, with].into_iter().filter(|id| !id.is_empty()).map(String::from));
        }
    }

    fn enter(&mut self, event: &Json, (role, id): (String, String)) {
        let (scene, situation) = (text(&event["scene"]), text(&event["situation"]));
        let labels = |role: &str| [situation.clone(), format!("{situation}.{role}")];
        labels(&role).iter().for_each(|label| self.count(label, &id, ""));
        for (its_role, other) in self.casts.entry(scene.clone()).or_default().clone() {
            labels(&role).iter().for_each(|label| self.count(label, &id, &other));
            labels(&its_role).iter().for_each(|label| self.count(label, &other, &id));
        }
        self.casts.entry(scene).or_default().push((role, id));
    }

    pub(super) fn hear(&mut self, event: &Json) {
        let span = event["situation"].as_str().and_then(|name| self.spans.get(name)).copied();
        self.expiry = Time::from_seconds(event["time"].as_f64().unwrap()) + span.unwrap_or_default();
        match event["kind"].as_str().unwrap() {
            "scene_started" => {
                self.count(&text(&event["situation"]), "", "");
                members(&event["roles"]).into_iter().for_each(|member| self.enter(event, member));
            }
            "scene_joined" => self.enter(event, (text(&event["role"]), text(&event["entity"]))),
            "scene_left" => {
                self.casts.get_mut(&text(&event["scene"])).unwrap().retain(|(_, id)| *id != event["entity"])
            }
            "scene_ended" => {
                self.casts.remove(&text(&event["scene"]));
                let cast: Vec<_> = members(&event["roles"]).into_iter().map(|(_, id)| id).collect();
                for outcome in [&event["outcome"], &event["ending"]].into_iter().filter_map(Json::as_str) {
                    let label = format!("{}:{outcome}", text(&event["situation"]));
                    self.count(&label, "", "");
                    for id in &cast {
                        cast.iter().map(String::as_str).chain([""]).for_each(|other| self.count(&label, id, other));
                    }
                }
            }
            _ => {}
        }
    }

    /// Drops all that concerns those who are gone.
    pub(super) fn prune(&mut self, stage: &Stage) {
        let gone: Vec<_> = self.ids.extract_if(.., |id| stage.world.find(&id.as_str().into()).is_none()).collect();
        if !gone.is_empty() {
            self.counts.retain(|(_, who, with), _| !gone.contains(who) && !gone.contains(with));
        }
    }

    /// Compares every count. Returns how many there are.
    pub(super) fn check(&self, stage: &Stage, at: &str) -> u64 {
        let world = &stage.world;
        for ((label, who, with), expiries) in &self.counts {
            let count = expiries.iter().filter(|expiry| **expiry > stage.now()).count() as u64;
            let (label, [who, with]) = (label.as_str().into(), [who, with].map(|id| world.find(&id.as_str().into())));
            let tally = match (who, with) {
                (Some(who), Some(with)) => world.tally_with(who, &label, with),
                (Some(who), None) => world.tally_for(who, &label),
                _ => world.tally(&label),
            };
            let ids = [who, with].map(|entity| world.id(entity.unwrap_or_default()));
            assert_eq!(
                tally.map(|tally| tally.times),
                Some(count).filter(|count| *count > 0),
                "{at}: {label} of {ids:?}"
            );
        }
        self.counts.len() as u64
    }
}

/// Lets a copy of the world run on for a moment. Whoever the service walks must cover just what his speed allows, and
/// every reader must find him there. Returns how many did walk.
pub(super) fn check_walkers(stage: &Stage, rng: &mut Rng, at: &str) -> u64 {
    const MOMENT: Time = Time::from_millis(400);
    let (mut later, mut walked) = (stage.clone(), 0);
    ask(&mut later, "step", json!({"dt": MOMENT.seconds()}));
    let world = &stage.world;
    let pos = |stage: &mut Stage, id: &str| {
        serde_json::from_value::<Option<Pos>>(ask(stage, "get_entity", json!({"id": id}))["pos"].take()).unwrap()
    };
    for npc in world.of_kind(Kind::Npc).difference(world.embodied()).iter() {
        let (id, [orders, then]) = (world.id(npc), [stage, &later].map(|stage| assignment(stage, npc).actions));
        let goes_on = orders.iter().map(|action| &action.id).eq(then.iter().map(|action| &action.id));
        let walk = orders.iter().rfind(|action| action.name == "go_to");
        let Some(walk) = walk.filter(|_| goes_on && world.profile(npc).detail != Detail::Steered) else { continue };
        let speed = walk.args["speed"].as_f64().filter(|speed| *speed > 0.0).unwrap_or(world.profile(npc).speed);
        let (before, after) = (pos(&mut stage.clone(), id).unwrap(), pos(&mut later, id).unwrap());
        let (covered, allowed) = (before.dist(after), speed * MOMENT.seconds());
        // He may turn a corner, but he neither stands nor jumps.
        assert!(covered > 0.0 && covered < allowed * 1.02, "{at}: {id} covered {covered}, where {allowed} is his pace");
        walked += u64::from(covered > allowed * 0.98);

        let (radius, everyone) = (rng.unit() * 40.0, later.world.everyone().clone());
        let others: Vec<_> =
            everyone.iter().map(|other| later.world.id(other).clone()).filter(|other| other != id).collect();
        let near: Vec<_> =
            others.iter().filter(|other| pos(&mut later, other).is_some_and(|pos| pos.dist(after) <= radius)).collect();
        assert_eq!(value(&mut later, &format!("near(entity('{id}'), {radius})")), json!(near), "{at}: near {id}");
    }
    walked
}
