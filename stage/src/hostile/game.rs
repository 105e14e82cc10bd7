//! A game that does everything that a game may do, at the worst moments.

use serde_json::json;
use world_model::{Change, EntityId, Json, Kind, Name, Rng, Time, World};

use super::client::{ActionReport, Client};
use crate::Stage;

/// What the game does between two steps.
#[derive(Debug, Default)]
pub(super) struct GameTurn {
    pub(super) calls: Vec<(&'static str, Json)>,
    pub(super) changes: Vec<Json>,
    pub(super) reports: Vec<ActionReport>,
    pub(super) span: Time,
    pub(super) skip: bool,
    pub(super) interest: Option<Json>,
    /// The coin that its changes bring into the world, or take out.
    pub(super) coin: f64,
}

pub(super) struct Game {
    rng: Rng,
    situations: Vec<(String, Json)>,
    /// Changes that undo its mischief some steps later, with the coin that they bring.
    later: Vec<(Vec<Json>, f64)>,
}

impl Game {
    pub(super) fn new(seed: u64, stage: &Stage) -> Self {
        let situations = stage.edition.source()["situations"].as_object().unwrap().clone().into_iter().collect();
        Self { rng: Rng::new(seed), situations, later: Vec::new() }
    }

    pub(super) fn turn(&mut self, client: &Client) -> GameTurn {
        let mut turn = GameTurn { skip: self.rng.chance(0.002), ..GameTurn::default() };
        let seconds = if turn.skip { 8 * 3600 } else { *self.rng.pick(&[1, 20, 100, 600]) };
        turn.span = Time::from_millis(self.rng.below(seconds * 1000) as i64);
        self.answer(client, &mut turn);
        if self.rng.chance(0.03) {
            let pos = client.stage.world.pos(self.victim(&client.stage.world, Kind::Place));
            let circle = pos.filter(|_| self.rng.chance(0.3)).map(|pos| json!({"pos": pos, "radius": 10}));
            turn.interest = Some(circle.into_iter().collect());
        }
        if !self.later.is_empty() && self.rng.chance(0.2) {
            let (changes, coin) = self.later.remove(0);
            turn.changes.extend(changes);
            turn.coin += coin;
        } else if self.rng.chance(0.3) {
            self.meddle(&client.stage, &mut turn);
        } else if self.rng.chance(0.1) {
            turn.calls.push(self.direct(&client.stage));
        }
        turn
    }

    fn answer(&mut self, client: &Client, turn: &mut GameTurn) {
        let world = &client.stage.world;
        for (npc, assignment) in client
            .told
            .iter()
            .filter(|(npc, _)| world.find(&npc.as_str().into()).is_some_and(|npc| world.is_embodied(npc)))
        {
            for (place, action) in assignment["actions"].as_array().unwrap().iter().enumerate() {
                let honest = if action["state"] == "cancel" { "cancelled" } else { "succeeded" };
                let statuses: &[_] = match self.rng.below(20) {
                    0..4 => &[],
                    4 => &["failed"],
                    5 => &["cancelled"],
                    6 => &[honest, "failed", honest],
                    _ => &[honest],
                };
                turn.reports.extend(statuses.iter().map(|status| (npc.clone(), place, *status)));
                let target = &action["args"]["target"];
                let goal = target
                    .as_str()
                    .map_or(serde_json::from_value(target.clone()).ok(), |id| world.pos(world.find(&id.into())?));
                if let Some(pos) = goal.filter(|_| action["name"] == "go_to" && statuses.first() == Some(&"succeeded"))
                {
                    turn.changes.push(json!({"kind": "update", "id": npc, "pos": pos}));
                }
            }
        }
    }

    /// Someone who is in a scene, if possible.
    fn victim(&mut self, world: &World, kind: Kind) -> EntityId {
        let busy = world.of_kind(kind).intersection(world.claimed());
        let among = if busy.is_empty() || self.rng.chance(0.3) { world.of_kind(kind) } else { &busy };
        *self.rng.pick(&among.iter().collect::<Vec<_>>())
    }

    fn meddle(&mut self, stage: &Stage, turn: &mut GameTurn) {
        let world = &stage.world;
        let [npc, object, place] = [Kind::Npc, Kind::Object, Kind::Place].map(|kind| self.victim(world, kind));
        let update = |key: &str, value: Json| json!({"kind": "update", "id": world.id(npc), key: value});
        let emit = |name: &str, args: Json| json!({"kind": "emit", "name": name, "args": args});
        let name = self.rng.pick(&self.situations).0.clone();
        let (now, undo) = match self.rng.below(46) {
            0..14 => (update("embodied", true.into()), Some(update("embodied", false.into()))),
            14..20 => (update("held", true.into()), Some(update("held", world.is_held(npc).into()))),
            20..22 => (update("detail", "low".into()), Some(update("detail", "full".into()))),
            22..24 => return self.remove(world, npc, turn),
            24 => return self.remove(world, object, turn),
            25..28 => (json!({"kind": "update", "id": "player", "pos": world.pos(place)}), None),
            28..31 => (update("attrs", json!({"drunk": 1})), None),
            31 => {
                (emit("fire", json!({"at": world.id(place)})), Some(emit("fire_out", json!({"at": world.id(place)}))))
            }
            32 => (
                emit(
                    ["theft", "festival", "player_pays"][self.rng.below(3)],
                    json!({"by": world.id(npc), "what": world.id(object), "to": "bram"}),
                ),
                None,
            ),
            33..36 => return turn.calls.push(("start_scene", json!({"situation": name}))),
            36 => return turn.calls.push(("delete_situation", json!({"name": name}))),
            37..39 => (update("dead", true.into()), Some(update("dead", world.is_dead(npc).into()))),
            39..43 => (update("detail", "steered".into()), Some(update("detail", "full".into()))),
            _ => return self.replace(stage, turn),
        };
        turn.changes.push(now);
        self.later.extend(undo.map(|change| (vec![change], 0.0)));
    }

    /// One of a director's requests. It may be refused.
    fn direct(&mut self, stage: &Stage) -> (&'static str, Json) {
        let (world, situation) = (&stage.world, self.rng.pick(&self.situations).0.clone());
        let npc = world.id(self.victim(world, Kind::Npc));
        let mut one_of = |names: Vec<Name>| json!(names.get(self.rng.below(names.len().max(1))));
        let [deck, plot] = ["decks", "plots"]
            .map(|section| one_of(world.schema().definitions.section(section).map(|(name, _)| name.clone()).collect()));
        let scene = one_of(stage.scenes.running(world, 0).map(|scene| scene.id).collect());
        let waiting = stage.scenes.tickets(world, 0).filter(|ticket| ticket.state == scenes::TicketState::Pending);
        let ticket = one_of(waiting.map(|ticket| ticket.id).collect());
        match self.rng.below(14) {
            0..3 => ("request_ticket", json!({"situation": situation, "within": "1h", "priority": 30})),
            3 => ("withdraw_ticket", json!({"id": ticket})),
            4 => ("cancel_scene", json!({"id": scene})),
            5 => ("recast_scene", json!({"id": scene, "replace": npc})),
            6..8 => ("draw_scene", json!({"name": deck})),
            8 => ("put_control", json!({"name": "pace", "decks": deck, "rate": 0.25 + 3.0 * self.rng.unit()})),
            9 => (
                "put_guard",
                json!({"name": "safe", "tagged": self.rng.pick(&["child", "farmer"]), "never": {"tags": "violent"}}),
            ),
            10 => ("stop_scenes", json!({"tags": "calm"})),
            11 => ("start_plot", json!({"name": plot, "run": "extra"})),
            12 => ("stop_plot", json!({"name": plot, "run": "extra"})),
            _ => ("edit", json!({"effects": format!("tag(entity('{npc}'), 'gambler', 2h)")})),
        }
    }

    /// Removes an entity, and brings it back later with its links.
    fn remove(&mut self, world: &World, entity: EntityId, turn: &mut GameTurn) {
        let spec = world.describe(entity);
        let coin = spec.attrs[&"coin".into()].as_f64().unwrap();
        turn.changes.push(json!({"kind": "remove", "id": spec.id}));
        turn.coin -= coin;
        let mut changes = vec![json!({"kind": "put", "entity": spec})];
        for (id, _) in world.schema().link_types() {
            let sources = world
                .backlinks(entity, id)
                .iter()
                .filter_map(|&source| Some((source, world.edge(source, id, entity)?)));
            let links = world.edges(entity, id).map(|edge| (entity, edge)).chain(sources);
            changes.extend(links.map(|(from, edge)| json!(Change::Link(world.describe_link(from, id, edge)))));
        }
        self.later.push((changes, coin));
    }

    /// Posts another version of a situation that is being played, and those that it has deleted.
    fn replace(&mut self, stage: &Stage, turn: &mut GameTurn) {
        let playing: Vec<_> = stage.scenes.running(&stage.world, 0).map(|scene| scene.situation).collect();
        let source = stage.edition.source();
        let wanted =
            |name: &str| playing.iter().any(|other| other.as_str() == name) || source["situations"].get(name).is_none();
        let mut situations: serde_json::Map<_, _> =
            self.situations.iter().filter(|(name, _)| wanted(name)).cloned().collect();
        for spec in situations.values_mut() {
            spec["timeout"] = (60 + self.rng.below(7200)).into();
        }
        turn.calls.push(("post_content", json!({"situations": situations})));
    }
}
