//! Making a step's reply: all that one game client has yet to hear.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use world_model::base::json_number;
use world_model::{Name, Notice, Time};

use super::assignments::assignment;
use crate::Stage;
use crate::game_client::{GameClient, KnownBodies};
use crate::step_reply::{EnteredNpc, StepReply};

/// The most events in one step's reply.
const MOST_EVENTS: usize = 1000;

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("replies have text keys only")
}

pub(super) fn tell(
    stage: &Stage,
    name: &Name,
    client: &mut GameClient,
    remaining: Time,
    mut notices: Vec<Notice>,
) -> StepReply {
    let (world, log) = (&stage.world, stage.world.log());
    let bodies = stage.streaming.bodies_of(name, world);
    let known = std::mem::replace(&mut client.bodies, KnownBodies { all: bodies.clone(), ..KnownBodies::default() });
    let new = bodies.difference(&known.all);
    let entered = new.union(&known.moved.intersection(&bodies));
    // An id may have left and come back as another entity, which the game need only put in its place.
    let is_back = |id: &Name| world.find(id).is_some_and(|npc| bodies.contains(npc));
    let left = known.all.difference(&bodies);
    let untold = std::mem::take(&mut client.untold).union(&new).intersection(&bodies);

    let told = std::mem::replace(&mut client.told, log.head());
    if told < log.floor() {
        notices
            .push(Notice::new("events_dropped", "more has happened than the log keeps, so the oldest events are lost"));
    }
    let events: Vec<_> = log.after(told).take(MOST_EVENTS).map(|event| event.shown(world)).collect();
    StepReply {
        epoch: stage.client_sync.head.epoch.clone(),
        seq: client.seq,
        time: json_number(stage.now().seconds()),
        remaining: remaining.seconds(),
        entered: entered.iter().map(|npc| EnteredNpc { npc: world.id(npc).clone(), pos: world.pos(npc) }).collect(),
        left: left.iter().map(|npc| world.id(npc)).filter(|id| !is_back(id)).cloned().collect(),
        assignments: raw(&untold.iter().map(|npc| assignment(stage, npc)).collect::<Vec<_>>()),
        next: Some(told.max(log.floor()) + events.len() as u64).filter(|last| *last < log.head()),
        cursor: log.head(),
        events: raw(&events),
        notices,
    }
}
