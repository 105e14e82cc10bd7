//! What NPCs should be doing, and why.

use npc_runtime::{Assignment, Mind};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};
use world_model::{EntityId, Kind, Name, Node};

use super::{Page, read, read_name};
use crate::{Outcome, Problem, Stage};

/// Which assignments to list.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AssignmentsRequest {
    /// Only these NPCs'.
    #[param(nullable = false)]
    pub npc: Option<Vec<String>>,
    /// Only those of NPCs that are embodied, or only the others'.
    #[param(nullable = false)]
    pub embodied: Option<bool>,
    /// The `cursor` of an earlier reply: only what has changed since then.
    #[param(nullable = false)]
    pub since: Option<String>,
}

/// Assignments, in the order in which their NPCs were first made.
#[derive(Serialize, ToSchema)]
pub struct AssignmentsPage {
    pub assignments: Vec<Assignment>,
    /// NPCs that have been removed since the cursor.
    pub removed: Vec<Name>,
    /// Null on the last page.
    pub next: Option<String>,
    /// The `since` of the next poll. It takes care of paging too.
    pub cursor: String,
    /// Whether `since` was too old, or from before a load or a restart, so that this starts the whole list again.
    pub resync: bool,
}

/// How far a poller has got: it has seen all up to revision `seen`, and of what changed from there to `upto`, the NPCs
/// before `from`.
#[derive(Clone, Copy)]
struct Cursor {
    seen: Option<u64>,
    upto: u64,
    from: EntityId,
}

impl Stage {
    pub fn assignments(&self, request: &Node) -> Outcome<AssignmentsPage> {
        let (page, first, ids, embodied, since) = read(request, |fields, diags| {
            let (page, ids) = (Page::read(fields, diags), fields.get("npc").map(|n| n.names(diags)));
            let (embodied, since) =
                (fields.get("embodied").and_then(|n| n.bool(diags)), fields.get("since").and_then(|n| n.text(diags)));
            let first = page.first_entity(diags);
            Some((page, first, ids, embodied, since.filter(|since| !since.is_empty())))
        })?;
        let (world, npcs) = (&self.world, self.world.of_kind(Kind::Npc));
        let known = since.as_ref().and_then(|since| self.parse_cursor(since)).and_then(|cursor| {
            Some((cursor, cursor.seen.map_or_else(|| Some(npcs.clone()), |seen| self.client_sync.changed_after(seen))?))
        });
        let resync = since.is_some() && known.is_none();
        let (cursor, mut among) =
            known.unwrap_or((Cursor { seen: None, upto: self.client_sync.head.revision, from: first }, npcs.clone()));
        if let Some(ids) = ids {
            let find = |id: &Name| world.number(id).filter(|_| since.is_some()).map_or_else(|| self.find_npc(id), Ok);
            among = among.intersection(&ids.iter().map(find).collect::<Outcome<_>>()?);
        }
        let wanted = |npc: &EntityId| {
            !npcs.contains(*npc) || embodied.is_none_or(|embodied| world.is_embodied(*npc) == embodied)
        };
        let (found, last) = page.take(among.iter_from(cursor.from.max(first)).filter(wanted), |npc| *npc);
        let (present, removed): (Vec<_>, Vec<_>) = found.into_iter().partition(|npc| npcs.contains(*npc));
        let epoch = self.epoch();
        Ok(AssignmentsPage {
            assignments: present.into_iter().map(|npc| self.assignment(npc)).collect(),
            removed: removed.into_iter().filter(|gone| !world.exists(*gone)).map(|npc| world.id(npc).clone()).collect(),
            next: last.map(|npc| npc.to_string()),
            cursor: match last {
                Some(last) => format!(
                    "{epoch}.{}.{}.{last}",
                    cursor.seen.map(|seen| seen.to_string()).unwrap_or_default(),
                    cursor.upto
                ),
                None => format!("{epoch}.{}", cursor.upto),
            },
            resync,
        })
    }

    fn parse_cursor(&self, text: &str) -> Option<Cursor> {
        let (revision, parts) = (self.client_sync.head.revision, text.strip_prefix(self.epoch())?.strip_prefix('.')?);
        match parts.split('.').collect::<Vec<_>>()[..] {
            [seen] => Some(Cursor { seen: Some(seen.parse().ok()?), upto: revision, from: EntityId::from_index(0) }),
            [seen, upto, last] => {
                let from = EntityId::from_index(last.parse::<u32>().ok()?.checked_add(1)? as usize);
                Some(Cursor { seen: seen.parse().ok(), upto: upto.parse().ok()?, from })
            }
            _ => None,
        }
    }

    pub(crate) fn assignment(&self, npc: EntityId) -> Assignment {
        self.brains.assignment(&self.world, self.epoch(), npc)
    }

    pub(crate) fn find_npc(&self, id: &Name) -> Outcome<EntityId> {
        let entity = self.find(id)?;
        match self.world.kind(entity) {
            Kind::Npc => Ok(entity),
            kind => Err(Problem::new(
                404,
                "not_an_npc",
                format!("`{id}` is of kind `{}`, and only NPCs have orders", kind.name()),
            )),
        }
    }

    /// `{id}`: why an NPC is doing what it does.
    pub fn explain(&self, request: &Node) -> Outcome<Mind> {
        Ok(self.brains.mind(&self.world, self.epoch(), self.find(&read_name(request, "id")?)?))
    }
}
