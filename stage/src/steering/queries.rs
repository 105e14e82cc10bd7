//! Questions about the world. None changes it.

use director::{Query, QueryAnswer, Sifted};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};
use world_model::{EntityId, Json, Name, Node, Pos};

use super::reading::read_instant;
use crate::requests::{Page, read};
use crate::{Outcome, Stage};

/// A pattern in the casting language, and what to return of each match.
#[derive(ToSchema)]
pub struct QueryRequest {
    /// As in a situation. With none there is one match, for evaluating expressions.
    #[schema(value_type = Option<Object>)]
    pub roles: Option<Json>,
    #[schema(rename = "where", required = false)]
    pub conditions: Vec<String>,
    pub score: Option<String>,
    /// A name and an expression for each value wanted.
    #[schema(value_type = Option<Object>)]
    pub select: Option<Json>,
    /// A number for each match; the lowest come first.
    pub order_by: Option<String>,
    /// Ids that a role must include.
    #[schema(value_type = Option<Object>)]
    pub pin: Option<Json>,
    /// `all` (default), `count`, `any` or `best`.
    pub mode: Option<String>,
    #[schema(minimum = 1, maximum = 1000, default = 100)]
    pub limit: Option<u32>,
    /// In units of work.
    pub budget: Option<u64>,
    pub seed: Option<u64>,
}

#[derive(ToSchema)]
pub struct SiftRequest {
    /// The name of one of the world's `stories`, or a story written out.
    pub story: Json,
    /// Only events after this cursor.
    pub after: Option<u64>,
    #[schema(minimum = 1, default = 1000)]
    pub limit: Option<u32>,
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

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WhereaboutsRequest {
    /// A game time, or a time of day such as `18:30` for the next such. Default: now.
    #[param(nullable = false)]
    pub at: Option<String>,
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

impl Stage {
    pub fn query(&self, request: &Node) -> Outcome<QueryAnswer> {
        Ok(read(request, |fields, diags| Some(Query::read(fields, &self.world, diags)))?.answer(&self.world))
    }

    /// Looks for a story in the events that the log still has.
    pub fn sift(&self, request: &Node) -> Outcome<Sifted> {
        let schema = self.world.schema();
        let (story, after, limit) = read(request, |fields, diags| {
            let page = Page::read(fields, diags);
            let story = fields.require("story").and_then(|node| {
                let stored = |name| schema.definitions.get("stories", &name);
                if node.is_map() {
                    Some(node)
                } else {
                    schema.reference(node, "stories", "story", diags).and_then(stored)
                }
            });
            Some((director::Story::read(story?, schema, diags), page.after_number(diags), page.limit))
        })?;
        let after = after.filter(|after| *after > 0).map_or(Ok(0), |after| self.check_cursor(after))?;
        Ok(story.sift(&self.world, after, limit))
    }

    /// `{id}`: who believes a fact, or knows where an entity was.
    pub fn believers(&self, request: &Node) -> Outcome<BelieversPage> {
        let (page, first, id) = read(request, |fields, diags| {
            let page = Page::read(fields, diags);
            let first = page.first_entity(diags);
            Some((page, first, fields.require("id")?.name(diags)?))
        })?;
        let (world, about) = (&self.world, self.find(&id)?);
        let all = world.believers(about).iter().filter(|believer| **believer >= first);
        let (found, next) = page.take(all, ToString::to_string);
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

    /// `{id, at}`
    pub fn whereabouts(&self, request: &Node) -> Outcome<Whereabouts> {
        let (id, at) = read(request, |fields, diags| {
            let at = fields.get("at").and_then(|node| read_instant(node, self.now(), diags));
            Some((fields.require("id")?.name(diags)?, at.unwrap_or(self.now())))
        })?;
        let (world, npc) = (&self.world, self.find_npc(&id)?);
        let place = self.brains.place_at(world, npc, at);
        let pos = place.and_then(|place| world.pos(place));
        Ok(Whereabouts { npc: id, time: at.seconds(), place: place.map(|place| world.id(place).clone()), pos })
    }
}
