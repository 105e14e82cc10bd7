//! Scenes and tickets as replies show them.

use serde::Serialize;
use serde_json::Map;
use utoipa::ToSchema;
use world_model::world::scene_id;
use world_model::{EntityId, Json, Kind, Name, Value, World};

use crate::state::{Scene, SceneSummary, Scenes, Ticket, TicketEnd, TicketState};

/// A scene, running or past. Times are in seconds.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SceneView {
    pub id: Name,
    pub situation: Name,
    /// The present phase, or the last.
    pub phase: Option<Name>,
    /// The ids of each role's members.
    #[schema(value_type = std::collections::HashMap<String, Vec<String>>)]
    pub roles: Map<String, Json>,
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub variables: Map<String, Json>,
    pub tags: Vec<Name>,
    /// The first place in its cast, or else the smallest place around its first member.
    pub place: Option<Name>,
    pub priority: i64,
    pub started: f64,
    /// Null while it runs, as are the fields below.
    pub ended: Option<f64>,
    /// `completed` or `aborted`.
    pub outcome: Option<Name>,
    /// The named outcome.
    pub ending: Option<Name>,
    pub reason: Option<Name>,
    pub detail: Option<String>,
}

/// A request for a scene, and what became of it. Times are in seconds.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TicketView {
    pub id: Name,
    pub situation: Name,
    pub state: TicketState,
    #[schema(value_type = std::collections::HashMap<String, Vec<String>>)]
    pub pin: Map<String, Json>,
    /// Null for the situation's own.
    pub priority: Option<i64>,
    /// When it is first tried.
    pub from: f64,
    pub deadline: f64,
    /// The scene that it became.
    pub scene: Option<Name>,
    /// Why it expired: `impossible`, `blocked`, `out_of_budget`, `removed`, `dead` or `deleted`.
    pub reason: Option<Name>,
    pub detail: Option<String>,
    /// If it found no cast, what a preview of it says now. A long list has it only for the first few.
    pub why_not: Option<solver::WhyNot>,
}

pub fn ticket_id(number: u64) -> Name {
    format!("t{number}").into()
}

/// The reverse of `ticket_id`.
pub fn ticket_number(id: &str) -> Option<u64> {
    id.strip_prefix('t')?.parse().ok().filter(|number| ticket_id(*number).as_str() == id)
}

/// The number in a scene's id.
pub fn scene_number(id: &str) -> Option<u64> {
    id.strip_prefix('s')?.parse().ok().filter(|number| scene_id(*number).as_str() == id)
}

fn ids<'a>(world: &World, roles: impl Iterator<Item = (&'a Name, &'a [EntityId])>) -> Map<String, Json> {
    roles.map(|(role, members)| (role.to_string(), world.json(&Value::entities(members.iter().copied())))).collect()
}

impl Scene {
    pub(crate) fn summary(&self, world: &World) -> SceneSummary {
        let (situation, names) = (&self.situation, self.situation.board_names.iter().cloned());
        let values = world.board(self.number).into_iter().flat_map(|board| board.values.iter().cloned());
        let members = || self.cast().map(|(_, member)| member);
        let around = || {
            let places = world.enclosing(members().find_map(|member| world.pos(member))?).into_iter();
            places
                .filter(|place| world.kind(*place) == Kind::Place)
                .min_by(|a, b| world.profile(*a).radius.total_cmp(&world.profile(*b).radius))
        };
        SceneSummary {
            number: self.number,
            situation: situation.name.clone(),
            tags: situation.tags.clone(),
            place: members().find(|member| world.kind(*member) == Kind::Place).or_else(around),
            priority: self.progress.priority,
            phase: self.phase().map(|phase| phase.name.clone()),
            roles: names
                .clone()
                .zip((0..self.members.len()).map(|role| situation.pattern.members_of(&self.members, role)))
                .collect(),
            variables: names
                .zip(values)
                .skip(self.members.len())
                .map(|(name, value)| (name, world.present(value)))
                .collect(),
            started: self.progress.started,
            ended: None,
        }
    }
}

impl SceneSummary {
    fn view(&self, world: &World) -> SceneView {
        let end = self.ended.as_ref().map(|(_, end)| end);
        SceneView {
            id: scene_id(self.number),
            situation: self.situation.clone(),
            phase: self.phase.clone(),
            roles: ids(world, self.roles.iter().map(|(role, members)| (role, &members[..]))),
            variables: self.variables.iter().map(|(name, value)| (name.to_string(), world.json(value))).collect(),
            tags: self.tags.clone(),
            place: self.place.map(|place| world.id(place).clone()),
            priority: self.priority,
            started: self.started.seconds(),
            ended: self.ended.as_ref().map(|(time, _)| time.seconds()),
            outcome: end.map(|end| end.outcome().into()),
            ending: end.and_then(|end| end.ending.clone()),
            reason: end.map(|end| end.reason.clone()),
            detail: end.and_then(|end| end.detail.clone()),
        }
    }
}

impl Ticket {
    fn view(&self, number: u64, end: Option<&TicketEnd>, world: &World) -> TicketView {
        let end = end.cloned().unwrap_or(TicketEnd::new(TicketState::Pending));
        TicketView {
            id: ticket_id(number),
            situation: self.situation.clone(),
            state: end.state,
            pin: ids(world, self.pins.iter().map(|(role, pinned)| (role, &pinned[..]))),
            priority: self.priority,
            from: self.from.seconds(),
            deadline: self.deadline.seconds().min(f64::MAX),
            scene: end.scene.map(scene_id),
            reason: end.reason,
            detail: end.detail,
            why_not: None,
        }
    }
}

impl Scenes {
    /// The running scenes whose numbers are above `after`, in order. The first scene of a world has number 1.
    pub fn running<'a>(&'a self, world: &'a World, after: u64) -> impl Iterator<Item = SceneView> + 'a {
        self.running.after(after).map(|scene| scene.summary(world).view(world))
    }

    /// The same for the latest thousand scenes that have ended, but for quiet ones.
    pub fn past<'a>(&'a self, world: &'a World, after: u64) -> impl Iterator<Item = SceneView> + 'a {
        let mut past: Vec<_> = self.past.values().filter(|summary| summary.number > after).collect();
        past.sort_unstable_by_key(|summary| summary.number);
        past.into_iter().map(|summary| summary.view(world))
    }

    /// A scene that is running, or among the past ones.
    pub fn scene(&self, world: &World, number: u64) -> Option<SceneView> {
        match self.running.get(&number) {
            Some(scene) => Some(scene.summary(world).view(world)),
            None => {
                self.past.values().rev().find(|summary| summary.number == number).map(|summary| summary.view(world))
            }
        }
    }

    /// The pending tickets and the latest thousand finished ones whose numbers are above `after`, in order.
    pub fn tickets<'a>(&'a self, world: &'a World, after: u64) -> impl Iterator<Item = TicketView> + 'a {
        let finished = self.tickets.finished.values().map(|(number, ticket, end)| (*number, ticket, Some(end)));
        let mut finished: Vec<_> = finished.filter(|(number, ..)| *number > after).collect();
        finished.sort_unstable_by_key(|(number, ..)| std::cmp::Reverse(*number));
        let pending = self.tickets.pending.range(after.saturating_add(1)..);
        let mut pending = pending.map(|(number, ticket)| (*number, ticket, None)).peekable();
        let all = std::iter::from_fn(move || {
            pending.next_if(|next| finished.last().is_none_or(|ended| next.0 < ended.0)).or_else(|| finished.pop())
        });
        all.map(|(number, ticket, end)| ticket.view(number, end, world))
    }

    pub fn ticket(&self, world: &World, number: u64) -> Option<TicketView> {
        let finished = || self.tickets.finished.values().rev().find(|(other, ..)| *other == number);
        match self.tickets.pending.get(&number) {
            Some(ticket) => Some(ticket.view(number, None, world)),
            None => finished().map(|(_, ticket, end)| ticket.view(number, Some(end), world)),
        }
    }
}
