//! The game's one call, and its changes and reports without the clock.

use std::sync::Arc;

use npc_runtime::{GameMessage, GameMessageKeys, Report, ReportKeys};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;
use world_model::base::{job, json_number};
use world_model::document::forms::{At, Duration, Flag, Text, Whole};
use world_model::world::AnyChange;
use world_model::{Cause, Diagnostics, Json, Kind, Name, Node, Notice, Time};

use super::assignments::assignment;
use crate::changes::Changes;
use crate::client_sync::LastStep;
use crate::digest::digest;
use crate::instant::{Depth, MAX_STEP};
use crate::reading::{StrictList, read_with};
use crate::step_reply::StepReply;
use crate::{Problem, Result, Stage};

/// The most events in one step's reply.
const MOST_EVENTS: usize = 1000;
const MOST_NOTICES: usize = 1000;

world_model::keys! {
    /// Changes, then reports, at the present time.
    pub struct ChangesRequest {
        /// They apply in order.
        changes: StrictList<AnyChange>,
        /// How actions have ended.
        reports: StrictList<ReportKeys<'n>>,
        /// For entities' inboxes. They are sent after the reports.
        messages: StrictList<GameMessageKeys<'n>>,
    }

    /// Changes and reports, and then the passing of time.
    pub struct StepRequest {
        /// Refuses the step if the world has another.
        epoch: Text,
        /// The world's `seq` plus 1. With it, a step can safely be sent again.
        seq: Whole<0>,
        /// The seconds to advance by.
        dt: At<Duration>,
        /// Or the time to advance to.
        time: At<Duration>,
        /// Whether the service plays embodied NPCs too.
        skip: Flag = false,
        /// Ends the step early, between two instants, once it has done this much work. Default: no limit.
        budget: Whole<1>,
        ..inputs: ChangesRequest,
    }
}

/// A `ChangesRequest`, read whole.
struct GameInputs<'n> {
    changes: Changes<'n>,
    reports: Vec<Report>,
    messages: Vec<GameMessage>,
}

/// What came of changes and reports.
#[derive(Debug, Serialize, ToSchema)]
pub struct ChangesReply {
    pub epoch: Name,
    #[schema(value_type = f64)]
    pub time: Json,
    pub notices: Vec<Notice>,
}

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("replies have text keys only")
}

fn read_inputs<'n>(stage: &Stage, keys: &ChangesRequest<'n>, diags: &mut Diagnostics) -> GameInputs<'n> {
    let (schema, library) = (stage.world.schema(), &stage.edition.library);
    GameInputs {
        changes: Changes::read(keys.changes, schema, diags),
        reports: keys.reports.iter().filter_map(|node| Report::read(node, diags)).collect(),
        messages: keys.messages.iter().filter_map(|node| GameMessage::read(node, library, diags)).collect(),
    }
}

/// Applies them without playing the instant.
fn apply_changes(stage: &mut Stage, request: GameInputs, cause: &Cause) -> Vec<Notice> {
    let (mut notices, mut unlisted) = (Vec::new(), 0);
    let mut note = |list: &str, index: usize, outcome: Result<(), Notice>| match outcome {
        Ok(()) => job::checkpoint(),
        Err(_) if notices.len() == MOST_NOTICES => unlisted += 1,
        Err(notice) => notices.push(Notice { path: format!("/{list}/{index}"), ..notice }),
    };
    for (index, outcome) in request.changes.apply(&mut stage.world, cause).enumerate() {
        note("changes", index, outcome);
    }
    stage.notice();
    for (index, report) in request.reports.iter().enumerate() {
        note("reports", index, stage.brains.report(&stage.world, &stage.client_sync.head.epoch, report));
    }
    for (index, message) in request.messages.iter().enumerate() {
        note("messages", index, stage.brains.send(&mut stage.world, message));
    }
    notices.extend((unlisted > 0).then(|| Notice::new("too_many_notices", format!("{unlisted} more are not listed"))));
    notices
}

pub(crate) fn post_changes(stage: &mut Stage, request: &Node) -> Result<ChangesReply> {
    let request = read_with(request, |keys, diags| Some(read_inputs(stage, &keys, diags)))?;
    let notices = apply_changes(stage, request, &Cause::Request);
    stage.finish(Depth::Choose);
    Ok(ChangesReply { epoch: stage.client_sync.head.epoch.clone(), time: json_number(stage.now().seconds()), notices })
}

pub(crate) fn step(stage: &mut Stage, request: &Node) -> Result<StepReply> {
    // These come first: a step that is sent again may no longer be valid, as when its `time` has passed.
    let mut ignored = Diagnostics::default();
    let named = |key| request.get(key).filter(|node| !node.is_null());
    check_epoch(stage, named("epoch").and_then(Node::spelling))?;
    let seq = named("seq").and_then(|n| n.whole(0, i64::MAX, &mut ignored)).map(|seq| (seq as u64, digest(request)));
    if let Some((seq, digest)) = seq.filter(|(seq, _)| *seq != stage.seq() + 1) {
        return repeat(stage, seq, digest);
    }
    let (by, skip, budget, inputs) = read_with(request, |keys: StepRequest, diags| {
        let (by, inputs) = (read_span(stage, &keys, diags), read_inputs(stage, &keys.inputs, diags));
        Some((by?, keys.skip, keys.budget, inputs))
    })?;
    let mut notices = apply_changes(stage, inputs, &Cause::Game);
    let remaining = stage.advance_within(by, skip, &|work| budget.is_some_and(|budget| work >= budget as u64));
    stage.client_sync.head.seq += 1;
    if stage.client_sync.head.told < stage.world.log().floor() {
        notices
            .push(Notice::new("events_dropped", "more has happened than the log keeps, so the oldest events are lost"));
    }
    let reply = tell(stage, remaining, notices);
    *stage.client_sync.last_step = seq.map(|(_, digest)| Arc::new(LastStep { digest, reply: reply.clone() }));
    Ok(reply)
}

pub(crate) fn check_epoch(stage: &Stage, named: Option<&Name>) -> Result<()> {
    let Some(epoch) = named.filter(|epoch| epoch.as_str() != stage.epoch()) else { return Ok(()) };
    let detail = format!("the world's epoch is `{}`, not `{epoch}`: a save has been loaded since", stage.epoch());
    Err(Problem::new(409, "wrong_epoch", detail))
}

fn repeat(stage: &Stage, seq: u64, digest: u64) -> Result<StepReply> {
    let detail = match stage.client_sync.last_step.as_deref().filter(|_| seq == stage.seq()) {
        Some(last) if last.digest == digest => return Ok(last.reply.clone()),
        Some(_) => format!("step {seq} has been taken with another body; the next is {}", seq + 1),
        None => format!("the next step is {}, not {seq}", stage.seq() + 1),
    };
    Err(Problem::new(409, "wrong_seq", detail))
}

fn read_span(stage: &Stage, keys: &StepRequest, diags: &mut Diagnostics) -> Option<Time> {
    let (node, by) = match (keys.dt, keys.time) {
        (None, None) => return Some(Time::ZERO),
        (Some(dt), None) => dt,
        (None, Some((node, time))) => (node, time - stage.now()),
        (Some(_), Some((time, _))) => {
            diags.key_error(time, "contradiction", "a step has `dt` or `time`, not both").hint("keep one");
            return None;
        }
    };
    if by < Time::ZERO {
        let message = format!("the world's time is already {}", stage.now().seconds());
        diags.error(node, "out_of_range", message).hint("time only goes forward; to go back, load a save");
    } else if by > MAX_STEP {
        diags
            .error(node, "out_of_range", format!("one step may advance by {MAX_STEP} at most"))
            .hint("take several steps");
    } else if stage.now() + by > Time::LAST {
        let message = format!("a world's time ends at {}", Time::LAST.seconds());
        diags.error(node, "out_of_range", message).hint("load an earlier save");
    }
    Some(by)
}

fn tell(stage: &mut Stage, remaining: Time, notices: Vec<Notice>) -> StepReply {
    let (world, log) = (&stage.world, stage.world.log());
    let untold = std::mem::take(&mut *stage.client_sync.untold);
    let embodied = untold.iter().filter(|npc| world.is_embodied(*npc) && world.kind(*npc) == Kind::Npc);
    let assignments: Vec<_> = embodied.map(|npc| assignment(stage, npc)).collect();
    let told = std::mem::replace(&mut stage.client_sync.head.told, log.head());
    let events: Vec<_> = log.after(told).take(MOST_EVENTS).map(|event| event.shown(world)).collect();
    StepReply {
        epoch: stage.client_sync.head.epoch.clone(),
        seq: stage.seq(),
        time: json_number(stage.now().seconds()),
        remaining: remaining.seconds(),
        assignments: raw(&assignments),
        next: Some(told.max(log.floor()) + events.len() as u64).filter(|last| *last < log.head()),
        events: raw(&events),
        notices,
    }
}
