//! The game's one call, and its changes and reports without the clock.

use std::sync::Arc;

use npc_runtime::{GameMessage, GameMessageKeys, Report, ReportKeys};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::base::{job, json_number};
use world_model::document::Keys;
use world_model::document::forms::{At, Between, Duration, Flag, Position, Text, Whole, Word};
use world_model::world::AnyChange;
use world_model::{Cause, Diagnostics, Json, Kind, Name, Node, Notice, Pos, Time};

use super::tell::tell;
use crate::changes::Changes;
use crate::digest::digest;
use crate::game_client::{GameClient, KnownBodies, LastStep};
use crate::instant::{Depth, MAX_STEP};
use crate::reading::{StrictList, read_with};
use crate::step_reply::StepReply;
use crate::streaming::Circle;
use crate::{Problem, Result, Stage};

const MOST_NOTICES: usize = 1000;
const MOST_CIRCLES: usize = 256;
/// Of those with a name.
const MOST_CLIENTS: usize = 256;
const LONGEST_CLIENT_NAME: usize = 128;

type Radius = Between<0, { Pos::LIMIT as i64 }>;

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

    /// A part of the world in which a game wants NPCs to have bodies.
    pub struct InterestKeys {
        /// Its middle.
        pos!: Position,
        /// NPCs within this distance are embodied. They are released a fifth further out.
        radius!: Radius,
    }

    pub struct ClientRequest {
        /// Names one of several games that share the world. Each has its own `seq`, `interest` and replies.
        client: At<Word>,
    }

    /// Changes and reports, and then the passing of time.
    pub struct StepRequest {
        /// Refuses the step if the world has another.
        epoch: Text,
        /// The last step's `seq` plus 1. With it, a step can safely be sent again.
        seq: Whole<0>,
        /// The seconds to advance by.
        dt: At<Duration>,
        /// Or the time to advance to.
        time: At<Duration>,
        /// Whether the service plays embodied NPCs too.
        skip: Flag = false,
        /// Ends the step early, between two instants, once it has done this much work. Default: no limit.
        budget: Whole<1>,
        /// Where the service embodies NPCs for this game, until the next is given. An empty list releases them all.
        interest: At<StrictList<InterestKeys<'n>>>,
        /// Whether the reply lists all of this game's NPCs, as the first after a load does.
        resync: Flag = false,
        ..sender: ClientRequest,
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

/// What the next step goes on from.
#[derive(Debug, Serialize, ToSchema)]
pub struct StepState {
    pub epoch: Name,
    /// The last step's. 0 before the first.
    pub seq: u64,
    #[schema(value_type = f64)]
    pub time: Json,
}

/// Empty for the client without a name.
fn read_client(keys: &ClientRequest, diags: &mut Diagnostics) -> Name {
    let Some((node, name)) = &keys.client else { return Name::default() };
    if name.len() > LONGEST_CLIENT_NAME {
        let message = format!("a client's name has {LONGEST_CLIENT_NAME} bytes at most");
        diags.error(node, "out_of_range", message).hint("shorten it");
    }
    name.clone()
}

fn read_interest(keys: &StepRequest, diags: &mut Diagnostics) -> Option<Vec<Circle>> {
    let (list, nodes) = keys.interest?;
    if nodes.len() > MOST_CIRCLES {
        let message = format!("an interest has {MOST_CIRCLES} circles at most");
        diags.error(list, "out_of_range", message).hint("use fewer and larger ones");
    }
    let circle = |node| {
        let InterestKeys { pos, radius, .. } = Keys::of(node, diags);
        Some(Circle { pos: pos?, radius: radius? })
    };
    Some(nodes.iter().filter_map(circle).collect())
}

fn read_inputs<'n>(stage: &Stage, keys: &ChangesRequest<'n>, diags: &mut Diagnostics) -> GameInputs<'n> {
    let (schema, library) = (stage.world.schema(), &stage.edition.library);
    GameInputs {
        changes: Changes::read(keys.changes, schema, diags),
        reports: keys.reports.iter().filter_map(|node| Report::read(node, diags)).collect(),
        messages: keys.messages.iter().filter_map(|node| GameMessage::read(node, library, diags)).collect(),
    }
}

/// Applies them without playing the instant. `bodies` are those of the game that sent them in a step.
fn apply_changes(stage: &mut Stage, request: GameInputs, bodies: Option<&mut KnownBodies>) -> Vec<Notice> {
    let (cause, before) =
        (if bodies.is_some() { &Cause::Game } else { &Cause::Request }, stage.world.embodied().clone());
    stage.streaming.pin(|| request.changes.embodied(&stage.world));
    let (mut notices, mut unlisted) = (Vec::new(), 0);
    let mut note = |list: &str, index: usize, outcome: Result<(), Notice>| match outcome {
        Ok(()) => job::checkpoint(),
        Err(_) if notices.len() == MOST_NOTICES => unlisted += 1,
        Err(notice) => notices.push(Notice { path: format!("/{list}/{index}"), ..notice }),
    };
    for (index, outcome) in request.changes.apply(&mut stage.world, cause).enumerate() {
        note("changes", index, outcome);
    }
    if let Some(bodies) = bodies {
        // A game need not be told of what it has done itself.
        stage.world.take_moved_bodies();
        let after = stage.world.embodied();
        let came = after.difference(&before).intersection(stage.world.of_kind(Kind::Npc));
        bodies.all = bodies.all.difference(&before.difference(after)).union(&came);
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
    let notices = apply_changes(stage, request, None);
    stage.finish(Depth::Choose);
    Ok(ChangesReply { epoch: stage.client_sync.head.epoch.clone(), time: json_number(stage.now().seconds()), notices })
}

pub(crate) fn get_step(stage: &Stage, request: &Node) -> Result<StepState> {
    let name = read_with(request, |keys, diags| Some(read_client(&keys, diags)))?;
    let seq = stage.client_sync.client(&name, &stage.world).seq;
    Ok(StepState { epoch: stage.client_sync.head.epoch.clone(), seq, time: json_number(stage.now().seconds()) })
}

/// `clock_runs` says that a server's own clock drives the world, so that no game may set its time.
pub fn take_step(stage: &mut Stage, request: &Node, clock_runs: bool) -> Result<StepReply> {
    // These come first: a step that is sent again may no longer be valid, as when its `time` has passed.
    let mut ignored = Diagnostics::default();
    let named = |key| request.get(key).filter(|node| !node.is_null());
    check_epoch(stage, named("epoch").and_then(Node::spelling))?;
    let name = named("client").and_then(|node| node.name(&mut ignored)).unwrap_or_default();
    let mut client = stage.client_sync.client(&name, &stage.world);
    let seq = named("seq").and_then(|n| n.whole(0, i64::MAX, &mut ignored)).map(|seq| (seq as u64, digest(request)));
    if let Some((seq, digest)) = seq.filter(|(seq, _)| *seq != client.seq + 1) {
        return repeat(&client, seq, digest);
    }
    let (by, interest, mut inputs, keys) = read_with(request, |keys: StepRequest, diags| {
        read_client(&keys.sender, diags);
        let (by, interest) = (read_span(stage, &keys, diags), read_interest(&keys, diags));
        let inputs = read_inputs(stage, &keys.inputs, diags);
        Some((by?, interest, inputs, keys))
    })?;
    check_time(stage, by, clock_runs && keys.time.is_some())?;
    make_room_for(stage, &name)?;

    let has_lapsed = client.had_interest && interest.is_none() && !stage.streaming.has_interest(&name);
    let released = client.bodies.all.difference(&stage.streaming.bodies_of(&name, &stage.world));
    inputs.changes.moved_meanwhile = client.bodies.moved.union(&released);
    let mut notices = apply_changes(stage, inputs, Some(&mut client.bodies));
    if has_lapsed {
        notices
            .push(Notice::new("interest_lapsed", "this client took no step for too long; give its `interest` again"));
    }
    if keys.resync {
        client.bodies = KnownBodies::default();
    }
    stage.client_sync.put_client(&name, client);
    match interest {
        Some(circles) => stage.streaming.set_interest(&name, circles),
        None => stage.streaming.keep_until(&name, Time::NEVER),
    }
    let budget = keys.budget;
    let remaining = stage.advance_within(by, keys.skip, &|work| budget.is_some_and(|budget| work >= budget as u64));

    let mut client = stage.client_sync.client(&name, &stage.world);
    if !name.is_empty() {
        client.until = stage.now() + stage.world.schema().settings.action_timeout;
        client.had_interest = stage.streaming.has_interest(&name);
        stage.streaming.keep_until(&name, client.until);
    }
    client.seq += 1;
    let reply = tell(stage, &name, &mut client, remaining, notices);
    client.last_step = seq.map(|(_, digest)| Arc::new(LastStep { digest, reply: reply.clone() }));
    stage.client_sync.put_client(&name, client);
    Ok(reply)
}

fn check_time(stage: &Stage, by: Time, contests_the_clock: bool) -> Result<()> {
    if contests_the_clock {
        let detail = "the server's clock drives this world, so a step cannot set its `time`; leave that out and follow \
            the replies' time, or stop the clock with `PUT /clock {\"rate\": 0}`";
        return Err(Problem::new(409, "clock_running", detail));
    }
    if by < Time::ZERO {
        let detail = format!(
            "the world's time is already {}; send the step again without `time`, and go on from its reply's",
            stage.now().seconds()
        );
        return Err(Problem::new(422, "time_passed", detail));
    }
    Ok(())
}

/// A new client may take the place of the one that has been gone for longest.
fn make_room_for(stage: &mut Stage, name: &Name) -> Result<()> {
    let clients = &stage.client_sync.named;
    if name.is_empty() || clients.len() < MOST_CLIENTS || clients.contains_key(name) {
        return Ok(());
    }
    let gone =
        clients.iter().filter(|(name, client)| client.until <= stage.now() && !stage.streaming.has_interest(name));
    let gone = gone.min_by_key(|(_, client)| client.until).map(|(name, _)| name.clone());
    let full = || Problem::new(409, "limit_reached", format!("{MOST_CLIENTS} clients are stepping this world already"));
    stage.client_sync.named.remove(&gone.ok_or_else(full)?);
    Ok(())
}

pub(crate) fn check_epoch(stage: &Stage, named: Option<&Name>) -> Result<()> {
    let Some(epoch) = named.filter(|epoch| epoch.as_str() != stage.epoch()) else { return Ok(()) };
    let detail = format!("the world's epoch is `{}`, not `{epoch}`: a save has been loaded since", stage.epoch());
    Err(Problem::new(409, "wrong_epoch", detail))
}

fn repeat(client: &GameClient, seq: u64, digest: u64) -> Result<StepReply> {
    let detail = match client.last_step.as_deref().filter(|_| seq == client.seq) {
        Some(last) if last.digest == digest => return Ok(last.reply.clone()),
        Some(_) => format!("step {seq} has been taken with another body; the next is {}", seq + 1),
        None => format!("the next step is {}, not {seq}", client.seq + 1),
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
    if by > MAX_STEP {
        diags
            .error(node, "out_of_range", format!("one step may advance by {MAX_STEP} at most"))
            .hint("take several steps");
    } else if stage.now() + by > Time::LAST {
        let message = format!("a world's time ends at {}", Time::LAST.seconds());
        diags.error(node, "out_of_range", message).hint("load an earlier save");
    }
    Some(by)
}
