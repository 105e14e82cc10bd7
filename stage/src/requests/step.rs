//! The game's one call, and its changes and reports without the clock.

use std::sync::Arc;

use npc_runtime::{Assignment, Letter, Report};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;
use world_model::base::{json_number, mix};
use world_model::document::Content;
use world_model::{Cause, Change, Diagnostics, Fields, Json, Kind, Name, Node, Notice, Time};

use super::{EventView, read};
use crate::client_sync::LastStep;
use crate::instant::Depth;
use crate::{Outcome, Problem, Stage};

/// The furthest that one step may go.
pub const MAX_STEP: Time = Time::DAY.times(366);
/// The most events in one step's reply.
const MOST_EVENTS: usize = 1000;

/// Changes, then reports, at the present time.
#[derive(ToSchema)]
pub struct ChangesRequest {
    #[schema(required = false)]
    pub changes: Vec<Change>,
    #[schema(required = false)]
    pub reports: Vec<Report>,
    /// For entities' inboxes. They are sent after the reports.
    #[schema(required = false)]
    pub messages: Vec<Letter>,
}

/// Changes and reports, and then the passing of time.
#[derive(ToSchema)]
pub struct StepRequest {
    /// Refuses the step if the world has another.
    pub epoch: Option<Name>,
    /// The world's `seq` plus 1. With it, a step can safely be sent again.
    pub seq: Option<u64>,
    /// The seconds to advance by.
    #[schema(minimum = 0)]
    pub dt: Option<f64>,
    /// Or the time to advance to.
    #[schema(minimum = 0)]
    pub time: Option<f64>,
    /// Whether the service plays embodied NPCs too.
    pub skip: Option<bool>,
    #[schema(required = false)]
    pub changes: Vec<Change>,
    #[schema(required = false)]
    pub reports: Vec<Report>,
    /// For entities' inboxes. They are sent after the reports.
    #[schema(required = false)]
    pub messages: Vec<Letter>,
}

/// What has happened since the last step's reply.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StepReply {
    pub epoch: Name,
    pub seq: u64,
    #[schema(value_type = f64)]
    pub time: Json,
    /// The embodied NPCs' assignments that have changed.
    #[schema(value_type = Vec<Assignment>)]
    pub assignments: Box<RawValue>,
    #[schema(value_type = Vec<EventView>)]
    pub events: Box<RawValue>,
    /// If there were over 1,000 events, the `after` that gives the rest.
    pub next: Option<u64>,
    pub notices: Vec<Notice>,
}

/// What came of changes and reports.
#[derive(Debug, Serialize, ToSchema)]
pub struct ChangesReply {
    pub epoch: Name,
    #[schema(value_type = f64)]
    pub time: Json,
    pub notices: Vec<Notice>,
}

/// Equal for bodies that say the same, however they are spaced, ordered or spelt.
pub(crate) fn digest(node: &Node) -> u64 {
    match &node.content {
        Content::Null => 0,
        Content::Number(number, _) => mix(1, number.to_bits()),
        Content::Bool(value, _) => mix(2, u64::from(*value)),
        Content::Text(text) => text.digest(),
        Content::List(items) => items.iter().fold(3, |all, item| mix(all, digest(item))),
        Content::Map(entries) => {
            entries.iter().fold(4, |all: u64, entry| all.wrapping_add(mix(entry.key().digest(), digest(entry))))
        }
    }
}

fn list<'n>(fields: &mut Fields<'n>, key: &'static str, diags: &mut Diagnostics) -> &'n [Node] {
    match fields.get(key) {
        Some(node) if !node.is_list() => node.expected("a list", "[{...}]", diags).unwrap_or_default(),
        node => node.map_or(&[], Node::items),
    }
}

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("replies have text keys only")
}

impl Stage {
    pub(crate) fn read_changes(&self, fields: &mut Fields, diags: &mut Diagnostics) -> ChangesRequest {
        let changes = list(fields, "changes", diags)
            .iter()
            .filter_map(|node| Change::read(node, self.world.schema(), diags))
            .collect();
        let reports = list(fields, "reports", diags).iter().filter_map(|node| Report::read(node, diags)).collect();
        let messages =
            list(fields, "messages", diags).iter().filter_map(|node| Letter::read(node, &self.edition.library, diags));
        ChangesRequest { changes, reports, messages: messages.collect() }
    }

    /// Applies them without playing the instant.
    pub(crate) fn apply_changes(&mut self, request: &ChangesRequest, cause: &Cause) -> Vec<Notice> {
        let mut notices = Vec::new();
        let mut note = |list: &str, index: usize, outcome: Result<(), Notice>| {
            notices.extend(outcome.err().map(|notice| Notice { path: format!("/{list}/{index}"), ..notice }));
        };
        for (index, change) in request.changes.iter().enumerate() {
            note("changes", index, change.apply(&mut self.world, cause));
        }
        self.notice();
        for (index, report) in request.reports.iter().enumerate() {
            note("reports", index, self.brains.report(&self.world, &self.client_sync.head.epoch, report));
        }
        for (index, letter) in request.messages.iter().enumerate() {
            note("messages", index, self.brains.send(&mut self.world, letter));
        }
        notices
    }

    pub fn changes(&mut self, request: &Node) -> Outcome<ChangesReply> {
        let request = read(request, |fields, diags| Some(self.read_changes(fields, diags)))?;
        let notices = self.apply_changes(&request, &Cause::Request);
        self.finish(Depth::Choose);
        Ok(ChangesReply {
            epoch: self.client_sync.head.epoch.clone(),
            time: json_number(self.now().seconds()),
            notices,
        })
    }

    /// Advances the clock for a keeper of time that is not the game. `seq` stays, and the next step tells what happened.
    pub fn advance(&mut self, by: Time, skip: bool) {
        self.brains.set_skip(&mut self.world, skip);
        self.play_until((self.now() + by.clamp(Time::ZERO, MAX_STEP)).min(Time::LAST));
        self.gather_changes();
    }

    pub fn step(&mut self, request: &Node) -> Outcome<StepReply> {
        // These come first: a step that is sent again may no longer be valid, as when its `time` has passed.
        let mut ignored = Diagnostics::default();
        let named = |key| request.get(key).filter(|node| !node.is_null());
        self.check_epoch(named("epoch").and_then(Node::spelling))?;
        let seq =
            named("seq").and_then(|n| n.whole(0, i64::MAX, &mut ignored)).map(|seq| (seq as u64, digest(request)));
        if let Some((seq, digest)) = seq.filter(|(seq, _)| *seq != self.seq() + 1) {
            return self.repeat(seq, digest);
        }
        let (by, skip, inputs) = read(request, |fields, diags| {
            fields.get("epoch").map(|n| n.text(diags));
            fields.get("seq").map(|n| n.whole(0, i64::MAX, diags));
            let (by, skip) =
                (self.read_span(fields, diags), fields.get("skip").and_then(|n| n.bool(diags)).unwrap_or(false));
            let inputs = self.read_changes(fields, diags);
            Some((by?, skip, inputs))
        })?;
        let mut notices = self.apply_changes(&inputs, &Cause::Game);
        self.advance(by, skip);
        self.client_sync.head.seq += 1;
        if self.client_sync.head.told < self.world.log().floor() {
            notices.push(Notice::new(
                "events_dropped",
                "more has happened than the log keeps, so the oldest events are lost",
            ));
        }
        let reply = self.tell(notices);
        *self.client_sync.last_step = seq.map(|(_, digest)| Arc::new(LastStep { digest, reply: reply.clone() }));
        Ok(reply)
    }

    pub(crate) fn check_epoch(&self, named: Option<&Name>) -> Outcome<()> {
        let Some(epoch) = named.filter(|epoch| epoch.as_str() != self.epoch()) else { return Ok(()) };
        let detail = format!("the world's epoch is `{}`, not `{epoch}`: a save has been loaded since", self.epoch());
        Err(Problem::new(409, "wrong_epoch", detail))
    }

    fn repeat(&self, seq: u64, digest: u64) -> Outcome<StepReply> {
        let detail = match self.client_sync.last_step.as_deref().filter(|_| seq == self.seq()) {
            Some(last) if last.digest == digest => return Ok(last.reply.clone()),
            Some(_) => format!("step {seq} has been taken with another body; the next is {}", seq + 1),
            None => format!("the next step is {}, not {seq}", self.seq() + 1),
        };
        Err(Problem::new(409, "wrong_seq", detail))
    }

    fn read_span(&self, fields: &mut Fields, diags: &mut Diagnostics) -> Option<Time> {
        let (node, by) = match (fields.get("dt"), fields.get("time")) {
            (None, None) => return Some(Time::ZERO),
            (Some(dt), None) => (dt, dt.duration(diags)?),
            (None, Some(time)) => (time, time.duration(diags)? - self.now()),
            (Some(_), Some(time)) => {
                diags.key_error(time, "contradiction", "a step has `dt` or `time`, not both").hint("keep one");
                return None;
            }
        };
        if by < Time::ZERO {
            let message = format!("the world's time is already {}", self.now().seconds());
            diags.error(node, "out_of_range", message).hint("time only goes forward; to go back, load a save");
        } else if by > MAX_STEP {
            diags
                .error(node, "out_of_range", format!("one step may advance by {MAX_STEP} at most"))
                .hint("take several steps");
        } else if self.now() + by > Time::LAST {
            let message = format!("a world's time ends at {}", Time::LAST.seconds());
            diags.error(node, "out_of_range", message).hint("load an earlier save");
        }
        Some(by)
    }

    fn tell(&mut self, notices: Vec<Notice>) -> StepReply {
        let (world, log) = (&self.world, self.world.log());
        let untold = std::mem::take(&mut *self.client_sync.untold);
        let embodied = untold.iter().filter(|npc| world.is_embodied(*npc) && world.kind(*npc) == Kind::Npc);
        let assignments: Vec<_> = embodied.map(|npc| self.assignment(npc)).collect();
        let told = std::mem::replace(&mut self.client_sync.head.told, log.head());
        let events: Vec<_> = log.after(told).take(MOST_EVENTS).map(|event| event.shown(world)).collect();
        StepReply {
            epoch: self.client_sync.head.epoch.clone(),
            seq: self.seq(),
            time: json_number(self.now().seconds()),
            assignments: raw(&assignments),
            next: Some(told.max(log.floor()) + events.len() as u64).filter(|last| *last < log.head()),
            events: raw(&events),
            notices,
        }
    }
}
