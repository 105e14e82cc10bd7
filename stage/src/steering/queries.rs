//! Questions about the world. None changes it.

use director::{Query, QueryAnswer, Sifted};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Or, Text, Unread, Whole, Word};
use world_model::{EntityId, Name, Node, Pos};

use super::fields::read_instant;
use crate::paging::{LARGEST_PAGE, PageRequest};
use crate::reading::{read_fields, read_with, split_name};
use crate::requests::assignments::find_npc;
use crate::requests::definitions::Document;
use crate::requests::entities::find_entity;
use crate::requests::events::check_cursor;
use crate::{Result, Stage};

world_model::keys! {
    pub(crate) struct SiftRequest {
        /// The name of one of the world's `stories`, or a story written out.
        story!: Or<Word, Document>,
        /// Only events after this cursor.
        after: Whole<0> = 0,
        /// The most matches. Default 1,000, which is also the most that are given.
        limit: Whole<1> = LARGEST_PAGE,
    }

    pub(crate) struct WhereaboutsRequest {
        /// A game time, or a time of day such as `18:30` for the next such. Default: now.
        at: Unread<Text>,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Believer {
    pub id: Name,
    /// As it is now, from 0 to 1.
    pub confidence: f64,
    /// Who told it; the believer's own id if it saw.
    pub source: Option<Name>,
    /// When it was learnt.
    pub time: f64,
    /// Where the thing is believed to be.
    pub pos: Option<Pos>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct BelieversPage {
    pub believers: Vec<Believer>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// Where an NPC's schedules put it. Scenes, and the game, may have other ideas.
#[derive(Debug, Serialize, ToSchema)]
pub struct Whereabouts {
    pub npc: Name,
    pub time: f64,
    /// Null if no entry that counts then names a place.
    pub place: Option<Name>,
    /// That of the place.
    pub pos: Option<Pos>,
}

pub(crate) fn query(stage: &Stage, request: &Node) -> Result<QueryAnswer> {
    Ok(read_fields(request, |fields, diags| Some(Query::read(fields, &stage.world, diags)))?.answer(&stage.world))
}

/// Looks for a story in the events that the log still has.
pub(crate) fn sift(stage: &Stage, request: &Node) -> Result<Sifted> {
    let schema = stage.world.schema();
    let (story, after, limit) = read_with(request, |SiftRequest { story, after, limit, .. }, diags| {
        let mut story = story?;
        if !story.is_map() {
            story = schema.definitions.get("stories", &schema.reference(story, "stories", "story", diags)?)?;
        }
        Some((director::Story::read(story, schema, diags), after as u64, limit.min(LARGEST_PAGE) as usize))
    })?;
    let after = if after > 0 { check_cursor(stage, after)? } else { 0 };
    Ok(story.sift(&stage.world, after, limit))
}

/// Who believes a fact, or knows where an entity was.
pub(crate) fn list_believers(stage: &Stage, request: &Node) -> Result<BelieversPage> {
    let (id, query) = split_name(request, "id")?;
    let (first, page) = read_with(&query, |page: PageRequest, diags| Some((page.first_entity(diags), page)))?;
    let (world, about) = (&stage.world, find_entity(stage, &id)?);
    let all = world.believers(about).iter().filter(|believer| **believer >= first);
    let (found, next) = page.cut(all, ToString::to_string);
    let view = |believer: &EntityId| {
        world.belief(*believer, about).map(|belief| Believer {
            id: world.id(*believer).clone(),
            confidence: belief.confidence_at(world.now()),
            source: (belief.source != EntityId::NOBODY).then(|| world.id(belief.source).clone()),
            time: belief.time.seconds(),
            pos: belief.pos,
        })
    };
    Ok(BelieversPage { believers: found.into_iter().filter_map(view).collect(), next })
}

pub(crate) fn get_whereabouts(stage: &Stage, request: &Node) -> Result<Whereabouts> {
    let (id, query) = split_name(request, "id")?;
    let at = read_with(&query, |WhereaboutsRequest { at, .. }, diags| {
        at.map_or(Some(stage.now()), |at| read_instant(at, stage.now(), diags))
    })?;
    let (world, npc) = (&stage.world, find_npc(stage, &id)?);
    let place = stage.brains.place_at(world, npc, at);
    let pos = place.and_then(|place| world.pos(place));
    Ok(Whereabouts { npc: id, time: at.seconds(), place: place.map(|place| world.id(place).clone()), pos })
}
