//! What a game would do during a rehearsal.

use stage::{Result, Stage};
use world_model::document::forms::{Many, Or, Seconds, Text, Unread};
use world_model::world::AnyChange;
use world_model::{Diagnostics, Node, Time};

use crate::moment::Moment;

world_model::keys! {
    pub(crate) struct GameEventKeys {
        /// The next time of day after the entry before, such as `19:30`, or a span from the start, such as `2d`.
        at!: Unread<Or<Seconds, Text>>,
        /// As in a step.
        changes!: Unread<Many<AnyChange>>,
    }
}

pub(super) struct GameEvent {
    pub(super) time: Time,
    request: Node,
}

impl GameEvent {
    /// In order of time.
    pub(super) fn read_all(all: &[GameEventKeys], stage: &Stage, duration: Time, diags: &mut Diagnostics) -> Vec<Self> {
        let mut events: Vec<Self> = Vec::new();
        for (keys, at, changes) in all.iter().filter_map(|keys| Some((keys, keys.at?, keys.changes?))) {
            let time = match Moment::read(at, diags) {
                Some(clock @ Moment::Clock(_)) => clock.from(events.last().map_or(stage.now(), |last| last.time)),
                span => span.map_or(stage.now(), |span| span.from(stage.now())),
            };
            if time > stage.now() + duration {
                diags
                    .error(at, "out_of_range", format!("{} is after the rehearsal's end", time.clock()))
                    .hint("play for longer");
            }
            events.push(Self { time, request: keys.node.with_map([changes.clone()]) });
        }
        events.sort_by_key(|event| event.time);
        events
    }

    /// Gives what could not apply, in words.
    pub(super) fn send(&self, stage: &mut Stage) -> Result<Vec<String>> {
        let reply = stage.call("post_changes", &self.request)?;
        let messages =
            reply["notices"].as_array().into_iter().flatten().filter_map(|notice| notice["message"].as_str());
        Ok(messages
            .map(|message| format!("The game's change at {} did not apply: {message}", self.time.clock()))
            .collect())
    }
}
