//! Asking for a situation, to be cast when it can be.

use std::collections::{BTreeMap, HashMap};

use scenes::{Ended, MAX_PRIORITY, Situation, TicketSpec, TicketState, TicketView, ticket_number};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};
use world_model::{Cause, Diagnostics, Fields, Json, Name, Node, Time};

use super::Written;
use super::reading::read_instant;
use crate::requests::{Page, read, read_name};
use crate::{Outcome, Problem, Stage};

#[derive(ToSchema)]
pub struct TicketRequest {
    pub situation: Name,
    /// Ids that a role must include.
    pub pin: Option<HashMap<String, Vec<String>>>,
    /// Starting values for the scene's variables.
    #[schema(value_type = Option<Object>)]
    pub variables: Option<Json>,
    /// In place of the situation's.
    pub priority: Option<i64>,
    /// The game time of the first try, or a time of day such as `18:30`. Default: now.
    pub from: Option<Json>,
    /// Likewise for the last try.
    pub deadline: Option<Json>,
    /// Or how long to try for: seconds, or a duration such as `2h`. Default: 10 minutes.
    pub within: Option<Json>,
}

#[derive(ToSchema)]
pub struct RepinRequest {
    /// Replaces the pins of the roles that it names. An empty list leaves a role to casting.
    pub pin: HashMap<String, Vec<String>>,
}

/// Which tickets to list.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TicketsRequest {
    #[param(inline, nullable = false)]
    pub state: Option<TicketState>,
    #[param(nullable = false)]
    pub situation: Option<String>,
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

const STATES: [(&str, TicketState); 4] = [
    ("pending", TicketState::Pending),
    ("cast", TicketState::Cast),
    ("expired", TicketState::Expired),
    ("withdrawn", TicketState::Withdrawn),
];

impl Stage {
    pub fn request_ticket(&mut self, request: &Node) -> Outcome<Written<TicketView>> {
        self.once("request_ticket", request, |stage, request| {
            let situation = stage.named_situation(request)?;
            let wish = read(request, |fields, diags| stage.read_wish(fields, situation.as_deref(), diags))?;
            let number = stage.scenes.request(&stage.world, wish, Cause::Request).map_err(|why| stage.refusal(why))?;
            stage.steered();
            Ok(stage.find_ticket(&scenes::ticket_id(number))?.1)
        })
    }

    fn read_wish(&self, fields: &mut Fields, spec: Option<&Situation>, diags: &mut Diagnostics) -> Option<TicketSpec> {
        let situation = fields.require("situation").and_then(|node| node.name(diags));
        let pins = self.read_pins(fields, "pin", spec, diags);
        let variables: BTreeMap<_, _> = self.read_values(fields, "variables", diags).into_iter().collect();
        let priority = fields.get("priority").and_then(|node| node.whole(-MAX_PRIORITY, MAX_PRIORITY, diags));
        let from = fields.get("from").and_then(|node| read_instant(node, self.now(), diags)).unwrap_or(self.now());
        let deadline = match (fields.get("deadline"), fields.get("within")) {
            (None, None) => from + Time::MINUTE.times(10),
            (Some(deadline), None) => read_instant(deadline, from, diags)?,
            (None, Some(within)) => from + within.duration(diags)?,
            (Some(_), Some(within)) => {
                diags
                    .key_error(within, "contradiction", "a ticket has `deadline` or `within`, not both")
                    .hint("keep one");
                return None;
            }
        };
        Some(TicketSpec { situation: situation?, pins, variables, priority, from, deadline })
    }

    fn find_ticket(&self, id: &Name) -> Outcome<(u64, TicketView)> {
        let found = ticket_number(id).and_then(|number| Some((number, self.scenes.ticket(&self.world, number)?)));
        found.ok_or_else(|| {
            Problem::new(404, "unknown_ticket", format!("there is no ticket `{id}`, or it ended long ago"))
        })
    }

    fn find_pending(&self, id: &Name) -> Outcome<(u64, TicketView)> {
        let found = Some(self.find_ticket(id)?).filter(|(_, ticket)| ticket.state == TicketState::Pending);
        found.ok_or_else(|| Problem::new(409, "ticket_over", format!("ticket `{id}` has already ended")))
    }

    /// `{id}`
    pub fn ticket(&self, request: &Node) -> Outcome<TicketView> {
        Ok(self.find_ticket(&read_name(request, "id")?)?.1)
    }

    pub fn tickets(&self, request: &Node) -> Outcome<TicketsPage> {
        let (page, after, state, situation) = read(request, |fields, diags| {
            let page = Page::read(fields, diags);
            let after = page.after.and_then(|node| {
                node.spelling()
                    .and_then(|id| ticket_number(id))
                    .or_else(|| node.expected("a page's `next`", "t7", diags))
            });
            let state = fields.get("state").and_then(|node| node.choice("state", &STATES, diags));
            Some((page, after, state, fields.get("situation").and_then(|node| node.name(diags))))
        })?;
        let wanted = self.scenes.tickets(&self.world, after.unwrap_or(0)).filter(|ticket| {
            state.is_none_or(|state| ticket.state == state)
                && situation.as_ref().is_none_or(|name| ticket.situation == *name)
        });
        let (tickets, next) = page.take(wanted, |ticket| ticket.id.clone());
        let is_whole = after.unwrap_or(0) >= self.scenes.trimmed_up_to(Ended::Tickets);
        Ok(TicketsPage { tickets, next, complete: is_whole || state == Some(TicketState::Pending) })
    }

    /// `{id, pin}`
    pub fn repin_ticket(&mut self, request: &Node) -> Outcome<Written<TicketView>> {
        self.once("repin_ticket", request, |stage, request| {
            let (named, body) = request.split(&["id"]);
            let (number, ticket) = stage.find_pending(&read_name(&named, "id")?)?;
            let situation = stage.edition.situation_library.situation(&ticket.situation).map(|situation| &**situation);
            let pins = read(&body, |fields, diags| {
                fields.require("pin").map(|_| stage.read_pins(fields, "pin", situation, diags))
            })?;
            stage.scenes.repin(&stage.world, number, pins).map_err(|why| stage.refusal(why))?;
            stage.steered();
            stage.ticket(&named)
        })
    }

    /// `{id}`
    pub fn withdraw_ticket(&mut self, request: &Node) -> Outcome<Written<TicketView>> {
        self.once("withdraw_ticket", request, |stage, request| {
            let (number, _) = stage.find_pending(&read_name(request, "id")?)?;
            stage.scenes.withdraw(&mut stage.world, number, Cause::Request).map_err(|why| stage.refusal(why))?;
            stage.steered();
            stage.ticket(request)
        })
    }
}
