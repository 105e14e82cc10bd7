//! Asking for a situation, to be cast when it can be.

use std::collections::BTreeMap;
use std::sync::Arc;

use scenes::{Ended, MAX_PRIORITY, Situation, TicketSpec, TicketState, TicketView, ticket_number};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Many, Named, Seconds, Text, Unread, Whole, Word};
use world_model::world::Literal;
use world_model::{Cause, Diagnostics, Name, Node, Time};

use super::fields::{TimeOrClock, read_instant, read_values};
use crate::instant::Depth;
use crate::paging::PageRequest;
use crate::reading::{read_name, read_with};
use crate::requests::casts::{IdsByRole, named_situation, read_pins, refusal};
use crate::{Problem, Result, Stage};

world_model::forms! {
    pub(crate) StateName -> TicketState: "state" [
        "pending" => TicketState::Pending,
        "cast" => TicketState::Cast,
        "expired" => TicketState::Expired,
        "withdrawn" => TicketState::Withdrawn,
    ];
}

world_model::keys! {
    pub(crate) struct TicketRequest {
        /// The situation's name.
        situation!: Word,
        /// Ids that a role must include.
        pin: IdsByRole,
        /// More conditions on the cast, beside the situation's own.
        conditions as "where": Many<Unread<Text>>,
        /// Starting values for the scene's variables.
        variables: Named<Literal>,
        /// In place of the situation's.
        priority: Whole<{ -MAX_PRIORITY }, MAX_PRIORITY>,
        /// The game time of the first try, or a time of day such as `18:30`. Default: now.
        from: TimeOrClock,
        /// Likewise for the last try.
        deadline: TimeOrClock,
        /// Or how long to try for: seconds, or a duration such as `2h`. Default: 10 minutes.
        within: Seconds,
    }

    pub(crate) struct RepinRequest {
        /// Replaces the pins of the roles that it names. An empty list leaves a role to casting.
        pin!: IdsByRole,
    }

    pub(crate) struct TicketsRequest {
        /// Only those in this state.
        state: StateName,
        /// Only those for this situation.
        situation: Word,
        ..page: PageRequest,
    }
}

/// The tickets that wait and the latest thousand that have ended, oldest first.
#[derive(Debug, Serialize, ToSchema)]
pub struct TicketsPage {
    pub tickets: Vec<TicketView>,
    /// Null on the last page.
    pub next: Option<Name>,
    /// False if tickets after `after` may be missing, because they ended too long ago or before a load.
    pub complete: bool,
}

pub(crate) fn request_ticket(stage: &mut Stage, request: &Node) -> Result<TicketView> {
    let situation = named_situation(stage, request)?;
    let ticket = read_with(request, |keys, diags| read_ticket(stage, keys, situation.as_ref(), diags))?;
    let number = stage.scenes.request(&stage.world, ticket, Cause::Request).map_err(|why| refusal(stage, why))?;
    stage.finish(Depth::Choose);
    Ok(find_ticket(stage, &scenes::ticket_id(number))?.1)
}

fn read_ticket(
    stage: &Stage,
    keys: TicketRequest,
    spec: Option<&Arc<Situation>>,
    diags: &mut Diagnostics,
) -> Option<TicketSpec> {
    let TicketRequest { situation, pin, conditions, variables, priority, from, deadline, within, .. } = keys;
    let pins = read_pins(stage, pin, spec.map(Arc::as_ref), diags);
    let conditions: Vec<_> = conditions.into_iter().cloned().collect();
    spec.inspect(|spec| _ = stage.edition.situation_library.narrowed(spec, &conditions, diags));
    let conditions = conditions.iter().filter_map(Node::spelling).cloned().collect();
    let variables: BTreeMap<_, _> = read_values(stage, variables, diags).into_iter().collect();
    let from = from.and_then(|node| read_instant(node, stage.now(), diags)).unwrap_or(stage.now());
    let deadline = match (deadline, within) {
        (None, None) => from + Time::MINUTE.times(10),
        (Some(deadline), None) => read_instant(deadline, from, diags)?,
        (None, Some(within)) => from + within.duration(diags)?,
        (Some(_), Some(within)) => {
            diags.key_error(within, "contradiction", "a ticket has `deadline` or `within`, not both").hint("keep one");
            return None;
        }
    };
    Some(TicketSpec { situation: situation?, pins, variables, priority, from, deadline, conditions })
}

fn find_ticket(stage: &Stage, id: &Name) -> Result<(u64, TicketView)> {
    let found = ticket_number(id).and_then(|number| Some((number, stage.scenes.ticket(&stage.world, number)?)));
    found.ok_or_else(|| Problem::new(404, "unknown_ticket", format!("there is no ticket `{id}`, or it ended long ago")))
}

fn find_pending(stage: &Stage, id: &Name) -> Result<(u64, TicketView)> {
    let found = Some(find_ticket(stage, id)?).filter(|(_, ticket)| ticket.state == TicketState::Pending);
    found.ok_or_else(|| Problem::new(409, "ticket_over", format!("ticket `{id}` has already ended")))
}

pub(crate) fn get_ticket(stage: &Stage, request: &Node) -> Result<TicketView> {
    let (_, mut ticket) = find_ticket(stage, &read_name(request, "id")?)?;
    explain(stage, std::slice::from_mut(&mut ticket));
    Ok(ticket)
}

/// Gives the expired ones their `why_not`, until that has cost as much as one hard case does.
fn explain(stage: &Stage, tickets: &mut [TicketView]) {
    let mut work = 0;
    for ticket in tickets.iter_mut().filter(|ticket| ticket.state == TicketState::Expired) {
        let explain = |number| stage.scenes.explain_ticket(&stage.world, &stage.brains, number);
        let Some(preview) = ticket_number(&ticket.id).and_then(explain) else { continue };
        (ticket.why_not, work) = (preview.why_not, work + preview.work);
        if work > stage.world.schema().settings.casting_budget {
            break;
        }
    }
}

pub(crate) fn list_tickets(stage: &Stage, request: &Node) -> Result<TicketsPage> {
    let (after, TicketsRequest { state, situation, page, .. }) = read_with(request, |keys: TicketsRequest, diags| {
        Some((keys.page.after_parsed(ticket_number, "t7", diags), keys))
    })?;
    let wanted = stage.scenes.tickets(&stage.world, after.unwrap_or(0)).filter(|ticket| {
        state.is_none_or(|state| ticket.state == state)
            && situation.as_ref().is_none_or(|name| ticket.situation == *name)
    });
    let (mut tickets, next) = page.cut(wanted, |ticket| ticket.id.clone());
    explain(stage, &mut tickets);
    let is_whole = after.unwrap_or(0) >= stage.scenes.trimmed_up_to(Ended::Tickets);
    Ok(TicketsPage { tickets, next, complete: is_whole || state == Some(TicketState::Pending) })
}

pub(crate) fn repin_ticket(stage: &mut Stage, request: &Node) -> Result<TicketView> {
    let (named, body) = request.split(&["id"]);
    let (number, ticket) = find_pending(stage, &read_name(&named, "id")?)?;
    let situation = stage.edition.situation_library.situation(&ticket.situation).map(|situation| &**situation);
    let pins = read_with(&body, |keys: RepinRequest, diags| Some(read_pins(stage, keys.pin, situation, diags)))?;
    stage.scenes.repin(&stage.world, number, pins).map_err(|why| refusal(stage, why))?;
    stage.finish(Depth::Choose);
    get_ticket(stage, &named)
}

pub(crate) fn withdraw_ticket(stage: &mut Stage, request: &Node) -> Result<TicketView> {
    let (number, _) = find_pending(stage, &read_name(request, "id")?)?;
    stage.scenes.withdraw(&mut stage.world, number, Cause::Request).map_err(|why| refusal(stage, why))?;
    stage.finish(Depth::Choose);
    get_ticket(stage, request)
}
