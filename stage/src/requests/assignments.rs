//! What NPCs should be doing, and why.

use std::collections::HashSet;

use director::LearntView;
use npc_runtime::{Assignment, EndedActionView, Mind};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{At, Flag, Many, Text, Word};
use world_model::{EntityId, EntitySet, Kind, Name, Node};

use super::contests::{BoutView, bouts};
use super::entities::find_entity;
use crate::paging::PageRequest;
use crate::reading::{read_name, read_with};
use crate::{Problem, Result, Stage};

world_model::keys! {
    pub(crate) struct AssignmentsRequest {
        /// Only these NPCs'.
        npc: At<Many<Word>>,
        /// Only those of NPCs that are embodied, or only the others'.
        embodied: Flag,
        /// The `cursor` of an earlier reply: only what has changed since then.
        since: Text,
        ..page: PageRequest,
    }
}

/// Assignments, in the order in which their NPCs were first made.
#[derive(Serialize, ToSchema)]
pub struct AssignmentsPage {
    pub assignments: Vec<Assignment>,
    /// The actions of these NPCs, and of the removed ones, that have ended since the cursor, oldest first.
    pub ended: Vec<EndedActionView>,
    /// False if `ended` lacks some: with `resync`, or when more have ended than `event_retention`.
    pub complete: bool,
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

pub fn list_assignments(stage: &Stage, request: &Node) -> Result<AssignmentsPage> {
    let (first, AssignmentsRequest { npc, embodied, since, page, .. }) =
        read_with(request, |keys: AssignmentsRequest, diags| Some((keys.page.first_entity(diags), keys)))?;
    let since = since.filter(|since| !since.is_empty());
    let (world, npcs) = (&stage.world, stage.world.of_kind(Kind::Npc));
    let known = since.as_ref().and_then(|since| parse_cursor(stage, since)).and_then(|cursor| {
        Some((cursor, cursor.seen.map_or_else(|| Some(npcs.clone()), |seen| stage.client_sync.changed_after(seen))?))
    });
    let resync = since.is_some() && known.is_none();
    let (cursor, mut among) =
        known.unwrap_or((Cursor { seen: None, upto: stage.client_sync.head.revision, from: first }, npcs.clone()));
    if let Some((_, ids)) = npc {
        let mut listed = EntitySet::default();
        for id in &ids {
            // An NPC that has been removed is no mistake in a poll, even once its id is forgotten.
            let numbers = if since.is_some() { world.numbers_of(id).collect() } else { vec![find_npc(stage, id)?] };
            numbers.into_iter().for_each(|npc| _ = listed.insert(npc));
        }
        among = among.intersection(&listed);
    }
    let wanted =
        |npc: &EntityId| !npcs.contains(*npc) || embodied.is_none_or(|embodied| world.is_embodied(*npc) == embodied);
    let (found, last) = page.cut(among.iter_from(cursor.from.max(first)).filter(wanted), |npc| *npc);
    let (log, listed): (_, EntitySet) = (&stage.client_sync.ended, found.iter().copied().collect());
    let ended = cursor.seen.into_iter().flat_map(|seen| log.between(seen, cursor.upto));
    let ended = ended.filter(|action| listed.contains(action.npc));
    let (present, removed): (Vec<_>, Vec<_>) = found.into_iter().partition(|npc| npcs.contains(*npc));
    let (removed, mut seen, epoch) = (removed.iter().map(|npc| world.id(*npc)), HashSet::new(), stage.epoch());
    Ok(AssignmentsPage {
        assignments: present.into_iter().map(|npc| assignment(stage, npc)).collect(),
        ended: ended.map(|action| action.view(world, epoch)).collect(),
        complete: !resync && cursor.seen.is_none_or(|seen| log.is_complete_after(seen)),
        removed: removed.filter(|id| world.find(id).is_none() && seen.insert(*id)).cloned().collect(),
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

fn parse_cursor(stage: &Stage, text: &str) -> Option<Cursor> {
    let (revision, parts) = (stage.client_sync.head.revision, text.strip_prefix(stage.epoch())?.strip_prefix('.')?);
    match parts.split('.').collect::<Vec<_>>()[..] {
        [seen] => Some(Cursor { seen: Some(seen.parse().ok()?), upto: revision, from: EntityId::from_index(0) }),
        [seen, upto, last] => {
            let from = EntityId::from_index(last.parse::<u32>().ok()?.checked_add(1)? as usize);
            Some(Cursor { seen: seen.parse().ok(), upto: upto.parse().ok()?, from })
        }
        _ => None,
    }
}

pub(crate) fn assignment(stage: &Stage, npc: EntityId) -> Assignment {
    let mut assignment = stage.brains.assignment(&stage.world, stage.epoch(), npc);
    let scene = assignment.scene.as_ref().and_then(|id| scenes::scene_number(id));
    assignment.phase = scene.and_then(|scene| stage.scenes.phase_name(scene)).cloned();
    assignment
}

pub(crate) fn find_npc(stage: &Stage, id: &Name) -> Result<EntityId> {
    let entity = find_entity(stage, id)?;
    match stage.world.kind(entity) {
        Kind::Npc => Ok(entity),
        kind => Err(Problem::new(
            404,
            "not_an_npc",
            format!("`{id}` is of kind `{}`, and only NPCs have orders", kind.name()),
        )),
    }
}

/// Why an NPC is doing what it does.
#[derive(Serialize, ToSchema)]
pub struct Explanation {
    #[serde(flatten)]
    pub mind: Mind,
    /// The contests that it is playing.
    pub bouts: Vec<BoutView>,
    /// What it has learnt about the rules of its goals.
    pub learnt: Vec<LearntView>,
    pub associations: Vec<AssociationView>,
}

/// One thing that brings another to an NPC's mind.
#[derive(Serialize, ToSchema)]
pub struct AssociationView {
    pub cue: Name,
    pub thing: Name,
    /// From 0 to 1.
    pub strength: f64,
}

pub(crate) fn explain_entity(stage: &Stage, request: &Node) -> Result<Explanation> {
    let (entity, world) = (find_entity(stage, &read_name(request, "id")?)?, &stage.world);
    let associations = world.associations(entity).map(|one| AssociationView {
        cue: world.id(one.cue).clone(),
        thing: world.id(one.thing).clone(),
        strength: one.strength,
    });
    Ok(Explanation {
        mind: Mind { assignment: assignment(stage, entity), ..stage.brains.mind(world, stage.epoch(), entity) },
        bouts: bouts(stage, Some(entity)).bouts,
        learnt: stage.director.learnt(world, entity),
        associations: associations.collect(),
    })
}
