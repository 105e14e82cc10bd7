//! What the game tells NPCs: reports, messages, and that it is skipping time.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::world::{Notice, read_literal};
use world_model::{Diagnostics, EntityId, Json, Name, Node, Type, World};

use super::{Brains, WakeReason};
use crate::library::Library;
use crate::state::ActionResult;

/// The id that the game knows an action by. No id of one epoch is valid in another.
pub(super) fn action_id(epoch: &str, npc: EntityId, number: u64) -> String {
    format!("{epoch}-{npc}-{number}", npc = npc.index())
}

/// The NPC and the number in an id that `action_id` gave.
fn parse_action_id(epoch: &str, id: &str) -> Option<(EntityId, u64)> {
    let (npc, number) = id.strip_prefix(epoch)?.strip_prefix('-')?.split_once('-')?;
    let (npc, number) = (EntityId::from_index(npc.parse::<u32>().ok()? as usize), number.parse().ok()?);
    (action_id(epoch, npc, number) == id).then_some((npc, number))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportStatus {
    Succeeded,
    Failed,
    Cancelled,
}

/// The game's word on an action.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Report {
    /// The action's id.
    pub action: Name,
    pub status: ReportStatus,
    /// For a `do` with `into`: a number, text, a bool, an entity's id, or a list of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
}

impl Report {
    pub fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        use ReportStatus::{Cancelled, Failed, Succeeded};
        let mut fields = node.fields(diags);
        let action = fields.require("action").and_then(|n| n.text(diags));
        let statuses = [("succeeded", Succeeded), ("failed", Failed), ("cancelled", Cancelled)];
        let status = fields.require("status").and_then(|n| n.choice("status", &statuses, diags));
        let result = fields.get("result").and_then(|n| read_literal(n, &Type::Unknown, diags));
        fields.finish(diags);
        Some(Self { action: action?, status: status?, result })
    }
}

/// A message from the game to an entity's inbox.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Letter {
    /// A name under `messages`.
    pub message: Name,
    pub to: Name,
    /// Who `sender` is. Left out, nobody.
    pub from: Option<Name>,
    /// A value for each of the message's fields.
    #[schema(value_type = Option<Object>)]
    pub with: Json,
}

impl Letter {
    pub fn read(node: &Node, library: &Library, diags: &mut Diagnostics) -> Option<Self> {
        let mut fields = node.fields(diags);
        let letter = Self::read_fields(&mut fields, library, diags);
        fields.finish(diags);
        letter
    }

    /// As `read`, for a map that has other keys too.
    pub fn read_fields(fields: &mut world_model::Fields, library: &Library, diags: &mut Diagnostics) -> Option<Self> {
        let (named, with) = (fields.require("message"), fields.entries("with", diags));
        let [to, from] = [fields.require("to"), fields.get("from")].map(|node| node?.name(diags));
        let (message, messages) = (named?.name(diags)?, &library.vocabulary.messages);
        let Some(def) = messages.get(&message) else {
            diags.unknown(named?, "message", &message, messages.keys());
            return None;
        };
        let values = def.arrange(fields.node(), with, diags, read_literal)?;
        let with = def.fields.iter().map(|(name, _)| name.to_string()).zip(values).collect();
        Some(Self { message, to: to?, from, with: Json::Object(with) })
    }
}

impl Brains {
    /// Ends an action. The first report for it wins.
    pub fn report(&mut self, world: &World, epoch: &str, report: &Report) -> Result<(), Notice> {
        let open = parse_action_id(epoch, &report.action).and_then(|(npc, number)| {
            let actions = &self.brain(npc).filter(|_| world.exists(npc))?.body.actions;
            Some((npc, actions.iter().position(|action| action.number == number && action.is_open())?))
        });
        let Some((npc, index)) = open else {
            return Err(Notice::new("action_over", format!("the action `{}` is over, or never was", report.action)));
        };
        let mut open = self.open(npc);
        let action = &mut open.brain.body.actions[index];
        action.result = report.result.clone().map(Box::new);
        action.end(match report.status {
            ReportStatus::Succeeded => ActionResult::Succeeded,
            ReportStatus::Failed => ActionResult::Failed,
            ReportStatus::Cancelled => ActionResult::Cancelled,
        });
        // The game may go on reporting with its clock stopped, and that is no endless loop. What is left keys the draws.
        open.brain.body.spent %= 1024;
        open.set_due(world, WakeReason::Turn, world.now());
        open.note_assignment(world);
        Ok(())
    }

    pub fn send(&mut self, world: &mut World, letter: &Letter) -> Result<(), Notice> {
        let gone = |id: &str| Notice::new("entity_gone", format!("there is no entity called `{id}`"));
        let to = world.find(&letter.to).ok_or_else(|| gone(&letter.to))?;
        let from = letter.from.as_ref().map(|id| world.number(id).ok_or_else(|| gone(id))).transpose()?;
        let Some(def) = self.schedule_queries.library.vocabulary.messages.get(&letter.message) else {
            return Err(Notice::new("unknown_message", format!("there is no message called `{}`", letter.message)));
        };
        let value = |(name, ty): &(Name, Type)| {
            let given = &letter.with[name.as_str()];
            world.from_json(given, ty).ok_or_else(|| gone(given.as_str().unwrap_or(name)))
        };
        let values: Vec<_> = def.fields.iter().map(value).collect::<Result<_, _>>()?;
        if self.shared.inboxes.deliver(world, to, def, from.unwrap_or_default(), &values) {
            return Ok(());
        }
        Err(Notice::new("inbox_full", format!("`{}` has no room for another `{}`", letter.to, letter.message)))
    }

    /// Says whether the service plays embodied NPCs too, from now until the next call. Every write must say.
    pub fn set_skip(&mut self, world: &mut World, skip: bool) {
        if self.shared.skip.replace(skip) == Some(skip) {
            return;
        }
        for npc in world.embodied().iter() {
            if self.brain(npc).is_some_and(|brain| brain.body.actions.iter().any(|action| action.by_game == skip)) {
                self.wake(world, npc, WakeReason::Turn);
            }
        }
    }
}
